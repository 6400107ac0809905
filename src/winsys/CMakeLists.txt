if(NOT WIN32)
    pkg_check_modules(xlib REQUIRED IMPORTED_TARGET GLOBAL x11>=1.7)
endif()
texferry_add_module(winsys
    SOURCES pixman_image.c
    LINUX_SOURCES x11_connection.c xlib_display.c
    WIN32_SOURCES monitors_win32.c
    DEPENDS format os)
target_link_libraries(texferry-winsys-module PUBLIC PkgConfig::pixman-1
    $<TARGET_NAME_IF_EXISTS:PkgConfig::xcb> $<TARGET_NAME_IF_EXISTS:PkgConfig::xlib>)
