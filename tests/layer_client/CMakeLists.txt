add_executable(texferry-layer-client main.c readback.c renderer.c)
target_compile_definitions(texferry-layer-client PRIVATE VK_USE_PLATFORM_XCB_KHR VK_USE_PLATFORM_XLIB_KHR)
target_link_libraries(texferry-layer-client PRIVATE PkgConfig::vulkan PkgConfig::x11layer)
