/* Finds the best context that a provider can create. */
#ifndef TXF_BACKENDS_GL_NEGOTIATE_H
#define TXF_BACKENDS_GL_NEGOTIATE_H

#include "backends/gl/device.h"

/* Creates a context for the request in `device->base.options.gl`, leaves it current and initializes
 * `device` on it. The optional attributes that were not available are listed in its report. */
[[nodiscard]] txf_result
txf_gl_negotiate_context(gl_device *device, const txf_gl_provider *provider, txf_error *error);

#endif
