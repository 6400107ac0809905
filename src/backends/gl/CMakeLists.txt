texferry_add_module(gl
    SOURCES adopt.c backend.c buffer.c caps.c commands.c device.c features.c fence.c formats.c
        image.c job.c kernels.c negotiate.c state.c task_state.c wrap.c
    LINUX_SOURCES egl_linux.c glx_linux.c headless_linux.c platform_linux.c
    WIN32_SOURCES headless_win32.c wgl_win32.c
    DEPENDS gpu)
target_include_directories(texferry-gl-module SYSTEM PUBLIC ${EGL_HEADERS} ${GL_HEADERS})
texferry_use_shaders(texferry-gl-module)
