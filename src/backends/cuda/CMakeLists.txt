if(NOT TEXFERRY_WITH_CUDA)
    texferry_add_module(cuda SOURCES stubs.c DEPENDS gpu)
    return()
endif()

texferry_add_module(cuda
    SOURCES adopt.c backend.c buffer.c commands.c context.c device.c image.c job.c wrap.c
    DEPENDS gpu)
target_include_directories(texferry-cuda-module SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

# The code that needs the real CUDA runtime is a separate target, so that tests can use a fake one.
add_library(texferry-cuda-runtime STATIC runtime/context.c runtime/kernels.cu)
# Without these options the kernels would need the C++ runtime library.
target_compile_options(texferry-cuda-runtime PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions,-fno-threadsafe-statics>)
target_link_libraries(texferry-cuda-runtime PUBLIC texferry-os-module CUDA::cudart_static)
