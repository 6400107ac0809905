add_executable(two-gpus two_gpus.c)
target_link_libraries(two-gpus PRIVATE texferry PkgConfig::glfw3 PkgConfig::glew m)

add_executable(demo-sprites sprites/main.c sprites/scenes.c ${TEXFERRY_PROGRAM_RESOURCES})
target_link_libraries(demo-sprites PRIVATE texferry-window texferry-atlas PkgConfig::glfw3
                                           PkgConfig::libpng m)

if(sdl2_FOUND)
    add_executable(sdl-guest sdl_guest.c)
    target_link_libraries(sdl-guest PRIVATE texferry-atlas PkgConfig::sdl2 PkgConfig::libpng OpenGL m)
endif()

add_executable(coral coral/main.c)
target_link_libraries(coral PRIVATE texferry-window m)
if(TEXFERRY_WITH_CUDA)
    target_sources(coral PRIVATE coral/kernels.cu)
    target_compile_definitions(coral PRIVATE WITH_CUDA)
    target_link_libraries(coral PRIVATE CUDA::cudart_static)
endif()
