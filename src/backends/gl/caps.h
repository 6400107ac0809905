/* Derives the API-neutral capabilities of a device from its context. */
#ifndef TXF_BACKENDS_GL_CAPS_H
#define TXF_BACKENDS_GL_CAPS_H

#include "backends/gl/device.h"

/* Attaches `device` to the current context, sets up its fences and sets its capabilities. Call it
 * once, after txf_gl_inspect_context. */
[[nodiscard]] txf_result txf_gl_init_caps(gl_device *device, txf_error *error);

#endif
