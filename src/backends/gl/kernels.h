/* The codec's compute programs. Each is compiled on first use. */
#ifndef TXF_BACKENDS_GL_KERNELS_H
#define TXF_BACKENDS_GL_KERNELS_H

#include "backends/gl/device.h"

/* Implements txf_backend.dispatch. */
void txf_gl_dispatch(txf_job *job, const txf_dispatch *dispatch);

/* Deletes the programs of `device`, within a task. */
void txf_gl_destroy_kernels(gl_device *device);

#endif
