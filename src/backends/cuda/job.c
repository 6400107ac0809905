#include "backends/cuda/job.h"

void txf_cuda_begin_job(txf_job *base)
{
    cuda_job *job = (cuda_job *)base;
    if (!job->end_event)
        CUDA_CALL(&base->error, cudaEventCreateWithFlags, &job->end_event, cudaEventDisableTiming);
}

void txf_cuda_submit_job(txf_job *base)
{
    CUDA_CALL(&base->error, cudaEventRecord, ((cuda_job *)base)->end_event,
              txf_cuda_get_stream(base));
}

static txf_result poll_end_event(void *job, txf_error *error)
{
    cudaError_t status = cudaEventQuery(((cuda_job *)job)->end_event);
    return status == cudaErrorNotReady ? TXF_TIMEOUT
                                       : txf_cuda_check_result(status, "cudaEventQuery", error);
}

/* CUDA has no wait with a timeout, so this only polls (TXF_QUIRK_NEEDS_POLLING). */
txf_result txf_cuda_poll_job(txf_job *base, uint64_t, txf_error *error)
{
    return txf_cuda_run_in_context(((cuda_device *)base->device)->context.device, poll_end_event,
                                   base, error);
}

void txf_cuda_job_destroy(txf_job *base)
{
    const cuda_job *job = (cuda_job *)base;
    if (job->end_event)
        CUDA_CALL(nullptr, cudaEventDestroy, job->end_event);
}
