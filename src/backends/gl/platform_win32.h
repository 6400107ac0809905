/* The WGL state of a device, whose `display` is an HDC. Include platform.h, not this file. */
#ifndef TXF_BACKENDS_GL_PLATFORM_WIN32_H
#define TXF_BACKENDS_GL_PLATFORM_WIN32_H

#include <windows.h>

#define TXF_GL_PLATFORM_NAMES "WGL"

/* WGL can make a context current only on a window. */
typedef struct wgl_window {
    HWND handle;
    HDC dc;
} wgl_window;

typedef struct gl_platform_data {
    wgl_window headless_window, fence_window;
    typeof(&wglGetCurrentContext) get_current_context; /* Cached because every task calls it. */
} gl_platform_data;

#endif
