#include "backends/gl/backend.h"

#include "backends/gl/buffer.h"
#include "backends/gl/commands.h"
#include "backends/gl/image.h"
#include "backends/gl/job.h"
#include "backends/gl/kernels.h"

/* Only a context can describe a GPU, so each one is opened in turn. */
static txf_result list_devices(txf_device_info *devices, size_t capacity, size_t *count,
                               txf_error *error)
{
    return txf_list_by_opening(&txf_gl_backend, devices, capacity, count, error);
}

const txf_backend txf_gl_backend = {
    .prefix = "gl",
    .device_size = sizeof(gl_device),
    .image_size = sizeof(gl_image),
    .buffer_size = sizeof(gl_buffer),
    .job_size = sizeof(gl_job),
    .list = list_devices,
    .open = txf_gl_device_open,
    .close = txf_gl_device_close,
    .check_usable = txf_gl_device_check_usable,
    .run = txf_gl_device_run,
    .run_if_idle = txf_gl_device_run_if_idle,
    .wait = txf_gl_job_wait,
    .image_create = txf_gl_image_create,
    .image_destroy = txf_gl_image_destroy,
    .buffer_create = txf_gl_buffer_create,
    .buffer_destroy = txf_gl_buffer_destroy,
    .job_destroy = txf_gl_job_destroy,
    .begin = txf_gl_job_begin,
    .acquire_buffer = txf_gl_acquire_buffer,
    .release_buffer = txf_gl_release_buffer,
    .download = txf_gl_download,
    .upload = txf_gl_upload,
    .blit = txf_gl_blit,
    .clear = txf_gl_clear,
    .dispatch = txf_gl_dispatch,
    .submit = txf_gl_job_submit,
};
