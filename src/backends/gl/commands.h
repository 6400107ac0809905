/* The commands that need no shader. They implement the txf_backend functions of the same names. */
#ifndef TXF_BACKENDS_GL_COMMANDS_H
#define TXF_BACKENDS_GL_COMMANDS_H

#include "gpu/commands.h"

void txf_gl_acquire_buffer(txf_job *job, txf_buffer *base, bool wait);
void txf_gl_release_buffer(txf_job *job, txf_buffer *base, bool signal);
void txf_gl_download(txf_job *job, const txf_transfer *transfer);
void txf_gl_upload(txf_job *job, const txf_transfer *transfer);
void txf_gl_blit(txf_job *job, txf_image *to, uint32_t x, uint32_t y, txf_image *from,
                 txf_rect rect);
void txf_gl_clear(txf_job *job, txf_buffer_range range);

#endif
