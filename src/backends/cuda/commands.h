/* Copies and kernel launches. They implement the txf_backend functions with the same names. */
#ifndef TXF_CUDA_COMMANDS_H
#define TXF_CUDA_COMMANDS_H

#include "gpu/backend.h"

void txf_cuda_download(txf_job *job, const txf_transfer *transfer);
void txf_cuda_upload(txf_job *job, const txf_transfer *transfer);
void txf_cuda_blit(txf_job *job, txf_image *to, uint32_t x, uint32_t y, txf_image *from,
                   txf_rect rect);
void txf_cuda_copy(txf_job *job, txf_buffer *to, txf_buffer_range from);
void txf_cuda_clear(txf_job *job, txf_buffer_range range);
void txf_cuda_dispatch(txf_job *job, const txf_dispatch *dispatch);

#endif
