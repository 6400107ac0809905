/* Creates contexts that have no visible window. Call these on the device's context thread. */
#ifndef TXF_BACKENDS_GL_HEADLESS_H
#define TXF_BACKENDS_GL_HEADLESS_H

#include "backends/gl/device.h"

/* Sets `*provider` to one that creates contexts for `device` on the GPU at `index`. */
[[nodiscard]] txf_result txf_gl_headless_open(gl_device *device, size_t index,
                                              txf_gl_provider *provider, txf_error *error);

/* Destroys the provider's context, if any. It may follow a failed txf_gl_headless_open. */
void txf_gl_headless_close(gl_device *device);

#endif
