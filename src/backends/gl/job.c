#include "backends/gl/job.h"

#include "backends/gl/fence.h"

void txf_gl_job_insert_barrier(txf_job *base)
{
    gl_job *job = (gl_job *)base;
    if (job->has_pending_shader_writes)
        ((gl_device *)base->device)->gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    job->has_pending_shader_writes = false;
}

static void destroy_fence(const gl_device *device, gl_job *job)
{
    if (job->fence)
        device->fences->destroy(device, job->fence);
    job->fence = nullptr;
}

void txf_gl_job_begin(txf_job *base)
{
    gl_job *job = (gl_job *)base;
    const gl_device *device = (gl_device *)base->device;
    destroy_fence(device, job);
    /* The application's shaders may have written to an image that this job reads. */
    job->has_pending_shader_writes =
        device->has_application_state && gl_has_features(device, GL_HAS_COMPUTE);
    txf_gl_job_insert_barrier(base);
}

void txf_gl_job_submit(txf_job *base)
{
    gl_job *job = (gl_job *)base;
    const gl_device *device = (gl_device *)base->device;
    const gl_functions *gl = &device->gl;
    txf_gl_job_insert_barrier(base);
    if (device->base.caps.has_async_completion)
        job->fence = device->fences->create(device);
    (job->fence ? gl->Flush : gl->Finish)();
    /* A reset is inferred from the missing fence. glGetGraphicsResetStatus would consume the
     * notification that the application is waiting for. */
    if (device->base.caps.has_async_completion && !job->fence && device->report.robust)
        txf_set_error(&base->error, TXF_ERROR_DEVICE_LOST,
                      "the GL context was lost in a GPU reset");
}

txf_result txf_gl_job_wait(txf_job *base, uint64_t deadline, txf_error *error)
{
    const gl_job *job = (gl_job *)base;
    const gl_device *device = (gl_device *)base->device;
    txf_result result =
        job->fence ? device->fences->wait(device, job->fence, txf_get_remaining_ns(deadline))
                   : TXF_OK;
    if (result < 0)
        return TXF_FAIL(error, result, "waiting for a GL fence failed");
    return result;
}

void txf_gl_job_destroy(txf_job *base)
{
    destroy_fence((gl_device *)base->device, (gl_job *)base);
}
