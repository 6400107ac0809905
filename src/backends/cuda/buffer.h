/* CUDA buffers, and their ownership transfers to and from other APIs. */
#ifndef TXF_CUDA_BUFFER_H
#define TXF_CUDA_BUFFER_H

#include "backends/cuda/device.h"

typedef struct cuda_buffer {
    txf_buffer base;
    cudaExternalMemory_t memory;
    cudaExternalSemaphore_t semaphore;
    cudaGraphicsResource_t resource; /* Set for TXF_BUFFER_REGISTERED. */
} cuda_buffer;

/* These implement the txf_backend functions with the same names. */
txf_result txf_cuda_buffer_create(txf_buffer *base, txf_error *error);
void txf_cuda_buffer_destroy(txf_buffer *base);
void txf_cuda_acquire_buffer(txf_job *job, txf_buffer *base, bool wait);
void txf_cuda_release_buffer(txf_job *job, txf_buffer *base, bool signal);

#endif
