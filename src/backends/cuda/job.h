/* A job is a sequence of work on the device's stream, followed by an event. */
#ifndef TXF_CUDA_JOB_H
#define TXF_CUDA_JOB_H

#include "backends/cuda/device.h"

typedef struct cuda_job {
    txf_job base;
    cudaEvent_t end_event;
} cuda_job;

/* These implement the txf_backend functions with similar names. */
void txf_cuda_begin_job(txf_job *base);
void txf_cuda_submit_job(txf_job *base);
txf_result txf_cuda_poll_job(txf_job *base, uint64_t deadline, txf_error *error);
void txf_cuda_job_destroy(txf_job *base);

#endif
