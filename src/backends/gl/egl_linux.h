/* Contexts that belong to EGL. */
#ifndef TXF_BACKENDS_GL_EGL_LINUX_H
#define TXF_BACKENDS_GL_EGL_LINUX_H

#include "backends/gl/device.h"

/* Fills `egl` from `library`, which may be null. Returns false if it does not provide EGL. */
[[nodiscard]] bool txf_egl_load_functions(egl_functions *egl, void *library);

/* Implements txf_gl_platform_attach for EGL. */
[[nodiscard]] bool txf_egl_attach(gl_device *device);

#endif
