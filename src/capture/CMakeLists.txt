texferry_add_module(capture
    SOURCES buffer.c capture.c source.c
    LINUX_SOURCES select_backend_linux.c x11/cursor.c x11/host_reader.c x11/monitor.c x11/paint_probe.c x11/region.c
        x11/source.c x11/texture.c x11/window_pixmap.c x11/window_properties.c x11/window_search.c
        x11/window_tree.c
    WIN32_SOURCES select_backend_win32.c dxgi/cursor.c dxgi/duplication.c dxgi/duplicator.c dxgi/output.c
                  dxgi/source.c dxgi/texture.c gdi/source.c
    DEPENDS winsys)
if(WIN32)
    set(system_libraries d3d11 dxgi dxguid gdi32)
    target_link_libraries(texferry-capture-module PUBLIC ${system_libraries})
    texferry_use_shaders(texferry-capture-module)
else()
    set(system_libraries ${x11capture_LIBRARIES} ${xcb_LIBRARIES} pthread)
    target_link_libraries(texferry-capture-module PUBLIC PkgConfig::x11capture)
    if(TEXFERRY_WITH_PORTAL)
        target_sources(texferry-capture-module PRIVATE
            portal/pipewire_buffer.c portal/pipewire_frame.c portal/pipewire_memory.c
            portal/pipewire_stream.c portal/session.c portal/source.c)
        target_link_libraries(texferry-capture-module PUBLIC PkgConfig::portal)
        list(APPEND system_libraries ${portal_LIBRARIES})
    else()
        target_sources(texferry-capture-module PRIVATE portal/stubs.c)
    endif()
endif()

texferry_add_library(capture texferry-capture DESCRIPTION "Screen capture for texferry"
    OBJECTS texferry-capture-module
    ARCHIVES texferry-winsys-module texferry-format-module texferry-os-module texferry-util-module
    SYSTEM ${system_libraries} ${pixman-1_LIBRARIES}
    SYSTEM_DIRS ${x11capture_LIBRARY_DIRS} ${portal_LIBRARY_DIRS} ${pixman-1_LIBRARY_DIRS})
# The library installs an Xlib error handler, which must outlive any plugin that loaded it.
target_link_options(texferry-capture PRIVATE "$<$<PLATFORM_ID:Linux>:-Wl,-z,nodelete>")
