#include "backends/cuda/backend.h"

#include "backends/cuda/buffer.h"
#include "backends/cuda/commands.h"
#include "backends/cuda/image.h"
#include "backends/cuda/job.h"

static txf_result run_task(txf_device *base, txf_task task, void *user, txf_error *error)
{
    cuda_device *device = (cuda_device *)base;
    if (!device->is_initialized)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "the device did not open");
    txf_mutex_lock(&device->task_mutex);
    txf_result result = txf_cuda_run_in_context(device->context.device, task, user, error);
    txf_mutex_unlock(&device->task_mutex);
    return result;
}

const txf_backend txf_cuda_backend = {
    .prefix = "cuda",
    .device_size = sizeof(cuda_device),
    .image_size = sizeof(cuda_image),
    .buffer_size = sizeof(cuda_buffer),
    .job_size = sizeof(cuda_job),
    .list = txf_cuda_list_devices,
    .open = txf_cuda_open_device,
    .close = txf_cuda_close_device,
    .run = run_task,
    .wait = txf_cuda_poll_job,
    .image_create = txf_cuda_image_create,
    .image_destroy = txf_cuda_image_destroy,
    .buffer_create = txf_cuda_buffer_create,
    .buffer_destroy = txf_cuda_buffer_destroy,
    .job_destroy = txf_cuda_job_destroy,
    .begin = txf_cuda_begin_job,
    .acquire_buffer = txf_cuda_acquire_buffer,
    .release_buffer = txf_cuda_release_buffer,
    .download = txf_cuda_download,
    .upload = txf_cuda_upload,
    .blit = txf_cuda_blit,
    .copy = txf_cuda_copy,
    .clear = txf_cuda_clear,
    .dispatch = txf_cuda_dispatch,
    .submit = txf_cuda_submit_job,
};
