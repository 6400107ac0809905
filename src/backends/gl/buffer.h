/* Buffer objects. */
#ifndef TXF_BACKENDS_GL_BUFFER_H
#define TXF_BACKENDS_GL_BUFFER_H

#include "backends/gl/device.h"

typedef struct gl_buffer {
    txf_buffer base;
    GLuint name;              /* 0 for host memory that GL accesses only by address. */
    GLuint memory, semaphore; /* Imported objects, for TXF_BUFFER_EXTERNAL. */
    size_t offset;            /* Where the contents start in the buffer object. */
} gl_buffer;

/* These implement the txf_backend functions of the same names. */
txf_result txf_gl_buffer_create(txf_buffer *base, txf_error *error);
void txf_gl_buffer_destroy(txf_buffer *base);

#endif
