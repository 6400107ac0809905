/* Contexts that belong to GLX. */
#ifndef TXF_BACKENDS_GL_GLX_LINUX_H
#define TXF_BACKENDS_GL_GLX_LINUX_H

#include "backends/gl/device.h"

/* Implements txf_gl_platform_attach for GLX. */
[[nodiscard]] bool txf_glx_attach(gl_device *device);

#endif
