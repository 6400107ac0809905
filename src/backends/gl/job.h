/* A job is a sequence of GL calls that ends with a fence. */
#ifndef TXF_BACKENDS_GL_JOB_H
#define TXF_BACKENDS_GL_JOB_H

#include "backends/gl/device.h"

typedef struct gl_job {
    txf_job base;
    void *fence;
    bool has_pending_shader_writes;
} gl_job;

/* These implement the txf_backend functions `begin`, `submit`, `wait` and `job_destroy`. */
void txf_gl_job_begin(txf_job *base);
void txf_gl_job_submit(txf_job *base);
txf_result txf_gl_job_wait(txf_job *base, uint64_t deadline, txf_error *error);
void txf_gl_job_destroy(txf_job *base);

/* Makes the writes of earlier shaders visible to the next command. GL orders all other commands
 * implicitly. */
void txf_gl_job_insert_barrier(txf_job *base);

#endif
