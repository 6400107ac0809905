/* Queries the identity and features of a context. */
#ifndef TXF_BACKENDS_GL_FEATURES_H
#define TXF_BACKENDS_GL_FEATURES_H

#include "backends/gl/device.h"

/* Fills in the functions, features, report and info of `device` from the current context. It
 * creates no objects, so it may be called again for another context. */
[[nodiscard]] txf_result txf_gl_inspect_context(gl_device *device, txf_gl_loader loader,
                                                txf_error *error);

/* Returns the value of the state `name`, which must be a single integer. */
static inline GLint gl_get_integer(const gl_device *device, GLenum name)
{
    GLint value = 0;
    device->gl.GetIntegerv(name, &value);
    return value;
}

#endif
