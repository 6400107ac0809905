
#include "backends/d3d11/backend.h"

#include "backends/d3d11/commands.h"
#include "backends/d3d11/kernels.h"

static txf_result list_devices(txf_device_info *devices, size_t capacity, size_t *count,
                               txf_error *error)
{
    return txf_list_by_opening(&txf_d3d11_backend, devices, capacity, count, error);
}

/* Each command enters the context separately, because a task may wait for the completion thread,
 * which also needs the context. */
static txf_result run_task(txf_device *base, txf_task task, void *user, txf_error *error)
{
    d3d_device *device = (d3d_device *)base;
    if (!device->library_state)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "the device did not open");
    if (device->task_thread_id == GetCurrentThreadId())
        return task(user, error);
    txf_mutex_lock(&device->task_mutex);
    device->task_thread_id = GetCurrentThreadId();
    txf_result result = task(user, error);
    device->task_thread_id = 0;
    txf_mutex_unlock(&device->task_mutex);
    return result;
}

const txf_backend txf_d3d11_backend = {
    .prefix = "d3d11",
    .device_size = sizeof(d3d_device),
    .image_size = sizeof(d3d_image),
    .buffer_size = sizeof(d3d_buffer),
    .job_size = sizeof(d3d_job),
    .list = list_devices,
    .open = txf_d3d_open_device,
    .close = txf_d3d_close_device,
    .run = run_task,
    .wait = txf_d3d_poll_job,
    .image_create = txf_d3d_image_create,
    .image_destroy = txf_d3d_image_destroy,
    .buffer_create = txf_d3d_buffer_create,
    .buffer_destroy = txf_d3d_buffer_destroy,
    .job_destroy = txf_d3d_job_destroy,
    .begin = txf_d3d_begin_job,
    .download = txf_d3d_download,
    .upload = txf_d3d_upload,
    .blit = txf_d3d_blit,
    .clear = txf_d3d_clear,
    .dispatch = txf_d3d_dispatch,
    .submit = txf_d3d_submit_job,
};
