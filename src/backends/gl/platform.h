/* The interface that EGL, GLX and WGL each implement for a context that already exists. */
#ifndef TXF_BACKENDS_GL_PLATFORM_H
#define TXF_BACKENDS_GL_PLATFORM_H

#include <texferry/gl.h>

typedef struct gl_device gl_device;

/* These define gl_platform_data and TXF_GL_PLATFORM_NAMES. */
#ifdef _WIN32
#include "backends/gl/platform_win32.h"
#else
#include "backends/gl/platform_linux.h"
#endif

#define TXF_GL_NO_CONTEXT_MESSAGE "no " TXF_GL_PLATFORM_NAMES " context is current on this thread"

typedef struct gl_platform {
    bool (*is_current)(const gl_device *device);
    /* Returns the fences that `device` can use, or null. It may create the fence context. */
    const struct gl_fences *(*init_fences)(gl_device *device);
    const struct gl_fence_context_functions *fence_context;
} gl_platform;

/* Returns the loader of the platform that has a context current on this thread, or null. */
txf_gl_loader txf_gl_platform_get_current_loader(void);

/* Stores the current context and its platform in `device`. Returns false if none is current. */
[[nodiscard]] bool txf_gl_platform_attach(gl_device *device);

#endif
