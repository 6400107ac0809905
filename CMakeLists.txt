cmake_minimum_required(VERSION 3.21)
project(texferry VERSION 0.1.0 DESCRIPTION "Exact textures from one GPU to another" LANGUAGES C)

option(TEXFERRY_TOOLS "Build the window and capture libraries, the command and the demos"
       ${PROJECT_IS_TOP_LEVEL})
option(TEXFERRY_TESTS "Build the tests and the benchmark, where their libraries are found"
       ${TEXFERRY_TOOLS})
option(TEXFERRY_CUDA "Build the CUDA back end, where the toolkit is found" ON)
option(TEXFERRY_INSTALL "Have rules to install it" ${PROJECT_IS_TOP_LEVEL})
option(TEXFERRY_WERROR "Treat warnings as errors" OFF)
set(TEXFERRY_GODOT "" CACHE FILEPATH "Godot 4.4 or later, to build the extension in demos/godot for")
set(TEXFERRY_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize")

include(GNUInstallDirs)
if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
    set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
    set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
    set(CMAKE_INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# src/linux and src/windows mirror src, and hold what each platform does in its own way.
if(WIN32)
    enable_language(RC)
    set(platform windows)
    set(TEXFERRY_CUDA OFF)
    set(CMAKE_SHARED_LIBRARY_PREFIX "")
    add_compile_definitions(WIN32_LEAN_AND_MEAN NOMINMAX __USE_MINGW_ANSI_STDIO=1)
else()
    set(platform linux)
    add_compile_definitions(_GNU_SOURCE)
endif()
set(warnings -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes
             -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings};$<$<BOOL:${TEXFERRY_WERROR}>:-Werror>>")
if(TEXFERRY_SANITIZE)
    add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fsanitize=${TEXFERRY_SANITIZE};-fno-sanitize-recover=all;-g>")
    add_link_options(-fsanitize=${TEXFERRY_SANITIZE})
    add_library(sanitize-drivers INTERFACE)
    target_sources(sanitize-drivers INTERFACE
        "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${PROJECT_SOURCE_DIR}/tests/sanitize/drivers.c>")
    link_libraries($<BUILD_INTERFACE:sanitize-drivers>)
endif()

find_path(VULKAN_HEADERS vulkan/vulkan_core.h REQUIRED)
find_path(GL_HEADERS GL/glcorearb.h REQUIRED)
include(cmake/Shaders.cmake)
include(cmake/Cuda.cmake)

include(cmake/Package.cmake)

function(texferry_sources variable)
    set(mirrored ${ARGN})
    list(TRANSFORM mirrored REPLACE "^(src|tests)(.*)" "\\1/${platform}\\2")
    list(APPEND ARGN ${mirrored})
    list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
    list(TRANSFORM ARGN APPEND "/*.c")
    file(GLOB found CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${found} PARENT_SCOPE)
endfunction()

# The core as objects, so that tests can reach inside. It loads every driver at run time.
set(cuda src/backends/no_cuda)
if(TEXFERRY_WITH_CUDA)
    set(cuda src/backends/cuda)
endif()
if(WIN32)
    set(own src/backends/d3d11 src/no_share)
    set(system synchronization gdi32 user32 dxguid uuid)
else()
    find_path(EGL_HEADERS EGL/egl.h REQUIRED)
    set(own src/backends/no_d3d11 src/share)
    set(system pthread ${CMAKE_DL_LIBS} rt m)
endif()
texferry_sources(core src/base src/backends src/backends/cpu src/backends/gl src/backends/vulkan
                      ${cuda} ${own} src/routes src/core src/sprites)
add_library(texferry-objects OBJECT ${core} ${TEXFERRY_SHADER_HEADERS})
target_include_directories(texferry-objects PUBLIC include src src/${platform} shaders)
target_include_directories(texferry-objects SYSTEM PRIVATE "${TEXFERRY_GENERATED}"
                           ${VULKAN_HEADERS} ${EGL_HEADERS} ${GL_HEADERS})
target_compile_definitions(texferry-objects PRIVATE VK_NO_PROTOTYPES
                                                    TXF_VERSION="${PROJECT_VERSION}")
target_link_libraries(texferry-objects PUBLIC ${system})

# What ties the core to the real CUDA runtime. It is apart so that a test can stand in for it.
add_library(texferry-cuda-runtime INTERFACE)
if(TEXFERRY_WITH_CUDA)
    target_include_directories(texferry-objects SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
    add_library(texferry-cuda-kernels STATIC src/backends/cuda/runtime/kernels.cu
                                             src/backends/cuda/runtime/context.c)
    # So that it needs no C++ library.
    target_compile_options(texferry-cuda-kernels PRIVATE
                           $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions,-fno-threadsafe-statics>)
    target_include_directories(texferry-cuda-kernels PRIVATE include src src/linux shaders)
    target_link_libraries(texferry-cuda-kernels PUBLIC CUDA::cudart_static)
    target_link_libraries(texferry-cuda-runtime INTERFACE texferry-cuda-kernels)
endif()

if(TEXFERRY_WITH_CUDA)
    set(cuda_archives texferry-cuda-kernels CUDA::cudart_static)
endif()
texferry_library(texferry texferry DESCRIPTION "${PROJECT_DESCRIPTION}" OBJECTS texferry-objects
                 ARCHIVES ${cuda_archives} SYSTEM ${system})

if(TEXFERRY_TOOLS)
    include(cmake/Tools.cmake)
endif()
if(TEXFERRY_GODOT)
    add_subdirectory(demos/godot)
endif()
if(TEXFERRY_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

if(TEXFERRY_INSTALL)
    texferry_install()
endif()
