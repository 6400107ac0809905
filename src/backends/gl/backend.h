/* The OpenGL and OpenGL ES back end. */
#ifndef TXF_BACKENDS_GL_BACKEND_H
#define TXF_BACKENDS_GL_BACKEND_H

#include "gpu/backend.h"

#include <texferry/gl.h>

extern const txf_backend txf_gl_backend;

/* These implement txf_gl_adopt, txf_gl_negotiate and txf_gl_call, apart from the route probe. */
txf_device *txf_gl_adopt_current(txf_gl_loader loader, const txf_device_options *options,
                                 txf_error *error);
txf_device *txf_gl_adopt_negotiated(const txf_gl_provider *provider,
                                    const txf_device_options *options, txf_error *error);
txf_result txf_gl_call_application(txf_device *device, void (*function)(void *user), void *user,
                                   txf_error *error);

#endif
