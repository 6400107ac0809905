/* WGL entry points and hidden windows. The core library does not link opengl32.dll. */
#ifndef TXF_BACKENDS_GL_WGL_WIN32_H
#define TXF_BACKENDS_GL_WGL_WIN32_H

#include "backends/gl/device.h"
#include "os/library.h"

/* From WGL_ARB_create_context and WGL_ARB_pixel_format. Only their types are used. */
HGLRC WINAPI wglCreateContextAttribsARB(HDC dc, HGLRC share_context, const int *attributes);
BOOL WINAPI wglChoosePixelFormatARB(HDC dc, const int *integer_attributes,
                                    const FLOAT *float_attributes, UINT capacity, int *formats,
                                    UINT *format_count);

constexpr int TXF_WGL_CONTEXT_MAJOR_VERSION = 0x2091;
constexpr int TXF_WGL_CONTEXT_MINOR_VERSION = 0x2092;
constexpr int TXF_WGL_CONTEXT_RESET_NOTIFICATION_STRATEGY = 0x8256;

/* Returns the GL or WGL function `name`, or null. An extension needs a current context. */
txf_function txf_wgl_get_function(const char *name);
#define WGL(name) ((typeof(wgl##name) *)txf_wgl_get_function("wgl" #name))

/* Opens a window with `pixel_format`, or with a default format if that is 0. Close it on the same
 * thread; closing is safe after a failure too. */
[[nodiscard]] bool txf_wgl_window_open(wgl_window *window, int pixel_format);
void txf_wgl_window_close(wgl_window *window);

#endif
