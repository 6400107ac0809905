pkg_check_modules(libplacebo IMPORTED_TARGET libplacebo)
if(NOT libplacebo_FOUND OR NOT sdl2_FOUND)
    message(STATUS "Not building texferry-bench, which requires libplacebo and SDL2")
    return()
endif()

add_executable(texferry-bench
    child_process.c clip.c devices.c fatal.c gpu_load.c helper_process.c json_output.c main.c
    measure.c measure_paced.c method_libplacebo.c method_map_memcpy.c method_process.c method_run.c
    method_texferry.c options.c placebo_device.c relay.c render.c sprites.c sprites_sdl.c sweep.c
    sweep_command.c sweep_overhead.c sweep_state.c sweep_streaming.c timing.c transfer.c
    transfer_options.c transfer_report.c workload.c x11_fixture.c
    # A clip has the same frames, in the same order, as the command's directory source.
    ../src/cli/errors.c ../src/cli/file_system_linux.c ../src/cli/image/image_list.c
    ../src/cli/image/natural_order.c)
target_link_libraries(texferry-bench PRIVATE
    texferry texferry-atlas texferry-image-module texferry-winsys-module PkgConfig::libcjson
    PkgConfig::libplacebo PkgConfig::sdl2 PkgConfig::x11capture OpenGL vulkan m pthread)
if(TEXFERRY_WITH_CUDA)
    target_sources(texferry-bench PRIVATE method_map_copy_unmap.c)
    target_compile_definitions(texferry-bench PRIVATE WITH_CUDA)
    target_link_libraries(texferry-bench PRIVATE CUDA::cudart_static)
    find_package(nvcomp 5.1 CONFIG QUIET)
endif()
if(nvcomp_FOUND)
    target_sources(texferry-bench PRIVATE bitcomp_codec.cu method_nvcomp.c)
    target_compile_definitions(texferry-bench PRIVATE WITH_NVCOMP)
    # Without these options the kernels would need the C++ runtime library.
    target_compile_options(texferry-bench PRIVATE
        $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions,-fno-threadsafe-statics>)
    target_link_libraries(texferry-bench PRIVATE nvcomp::nvcomp)
endif()
