/* The EGL and GLX state of a device. Include platform.h, not this file. */
#ifndef TXF_BACKENDS_GL_PLATFORM_LINUX_H
#define TXF_BACKENDS_GL_PLATFORM_LINUX_H

#define EGL_NO_X11
#define EGL_EGL_PROTOTYPES 0
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <texferry/gl.h>

#define TXF_GL_PLATFORM_NAMES "GLX or EGL"

/* clang-format off */
#define TXF_EGL_FUNCTIONS(X)                                                                       \
    X(BindAPI, BINDAPI) X(ChooseConfig, CHOOSECONFIG) X(ClientWaitSyncKHR, CLIENTWAITSYNCKHR)      \
    X(CreateContext, CREATECONTEXT) X(CreatePbufferSurface, CREATEPBUFFERSURFACE)                  \
    X(CreateSyncKHR, CREATESYNCKHR) X(DestroyContext, DESTROYCONTEXT)                              \
    X(DestroySurface, DESTROYSURFACE) X(DestroySyncKHR, DESTROYSYNCKHR)                            \
    X(GetCurrentContext, GETCURRENTCONTEXT) X(GetCurrentDisplay, GETCURRENTDISPLAY)                \
    X(GetDisplay, GETDISPLAY) X(GetPlatformDisplayEXT, GETPLATFORMDISPLAYEXT)                      \
    X(Initialize, INITIALIZE) X(MakeCurrent, MAKECURRENT)                                          \
    X(QueryDeviceStringEXT, QUERYDEVICESTRINGEXT) X(QueryDevicesEXT, QUERYDEVICESEXT)              \
    X(QueryContext, QUERYCONTEXT) X(QueryString, QUERYSTRING) X(ReleaseThread, RELEASETHREAD)
/* clang-format on */

typedef struct egl_functions {
    txf_gl_loader load;
#define TXF_DECLARE(name, upper) PFNEGL##upper##PROC name;
    TXF_EGL_FUNCTIONS(TXF_DECLARE)
#undef TXF_DECLARE
} egl_functions;

typedef struct gl_platform_data {
    egl_functions egl;
    void *glx_library;
    /* This is cached because every task calls it. It has a generic type so that only glx_linux.c
     * includes Xlib's headers. */
    txf_gl_function glx_get_current_context;
} gl_platform_data;

#endif
