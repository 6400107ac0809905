add_library(texferry-layer MODULE
    device.c dispatch.c instance.c object_map.c present.c queue.c surface.c surface_publisher.c
    swapchain.c swapchain_handles.c vk_util.c x11_window.c)
target_compile_definitions(texferry-layer PRIVATE
    VK_NO_PROTOTYPES VK_USE_PLATFORM_XCB_KHR VK_USE_PLATFORM_XLIB_KHR)
target_link_libraries(texferry-layer PRIVATE texferry-run-module PkgConfig::x11layer)
# The loader would unload the layer with each instance, but its destructor must run only at exit.
target_link_options(texferry-layer PRIVATE -Wl,-z,nodelete
    "LINKER:--version-script=${TEXFERRY_CMAKE_DIR}/exports.map")
add_dependencies(texferry-cli texferry-layer)

# The manifest has the same path relative to bin in the build tree as in an installation.
set(manifest_directory share/vulkan/implicit_layer.d)
set(library_directory ../../../lib)
configure_file(manifest.json.in "${PROJECT_BINARY_DIR}/${manifest_directory}/texferry.json" @ONLY)
if(TEXFERRY_INSTALL)
    file(RELATIVE_PATH library_directory "${CMAKE_INSTALL_PREFIX}/${manifest_directory}"
         "${CMAKE_INSTALL_FULL_LIBDIR}")
    configure_file(manifest.json.in installed/texferry.json @ONLY)
    set_target_properties(texferry-layer PROPERTIES INSTALL_RPATH "$ORIGIN")
    install(TARGETS texferry-layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/installed/texferry.json" DESTINATION ${manifest_directory})
endif()
