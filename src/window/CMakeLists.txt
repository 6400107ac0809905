texferry_add_module(window
    SOURCES caption.c cpu_presenter.c gl_presenter.c glfw_window.c vulkan_presenter.c window.c
    LINUX_SOURCES native_linux.c shm_surface_linux.c
    WIN32_SOURCES native_win32.c shm_surface_win32.c
    DEPENDS winsys)
target_link_libraries(texferry-window-module PUBLIC PkgConfig::glfw3 PkgConfig::glew m)
# stb_easy_font.h is complete in itself, so stb's library is not linked.
target_include_directories(texferry-window-module SYSTEM PRIVATE ${stb_INCLUDE_DIRS})
texferry_add_library(window texferry-window DESCRIPTION "A window that shows texferry's images"
    OBJECTS texferry-window-module
    ARCHIVES texferry-winsys-module texferry-format-module texferry-os-module texferry-util-module
    SYSTEM ${glfw3_LIBRARIES} ${glew_LIBRARIES} ${pixman-1_LIBRARIES} ${xcb_LIBRARIES} ${xlib_LIBRARIES} m
    SYSTEM_DIRS ${glfw3_LIBRARY_DIRS} ${glew_LIBRARY_DIRS})
# The library installs an Xlib error handler, which must outlive any plugin that loaded it.
target_link_options(texferry-window PRIVATE "$<$<PLATFORM_ID:Linux>:-Wl,-z,nodelete>")
