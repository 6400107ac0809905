#include "backends/vulkan/backend.h"

#include "backends/vulkan/buffer.h"
#include "backends/vulkan/commands.h"
#include "backends/vulkan/image.h"
#include "backends/vulkan/instance.h"
#include "backends/vulkan/kernels.h"
#include "backends/vulkan/open.h"
#include "backends/vulkan/sync.h"

static void close_device(txf_device *base)
{
    vk_device *device = (vk_device *)base;
    if (device->handle) {
        txf_vk_destroy_kernels(device);
        txf_mutex_destroy(&device->task_mutex);
    }
    if (device->is_opened)
        txf_vk_destroy_opened_device(device);
}

static txf_result run_task(txf_device *base, txf_task task, void *user, txf_error *error)
{
    vk_device *device = (vk_device *)base;
    if (!device->handle)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "the device did not open");
    txf_mutex_lock(&device->task_mutex);
    txf_result result = task(user, error);
    txf_mutex_unlock(&device->task_mutex);
    return result;
}

const txf_backend txf_vulkan_backend = {
    .prefix = "vk",
    .device_size = sizeof(vk_device),
    .image_size = sizeof(vk_image),
    .buffer_size = sizeof(vk_buffer),
    .job_size = sizeof(vk_job),
    .list = txf_vk_list_devices,
    .open = txf_vk_open_device,
    .close = close_device,
    .run = run_task,
    .wait = txf_vk_wait_for_job,
    .image_create = txf_vk_image_create,
    .image_destroy = txf_vk_image_destroy,
    .buffer_create = txf_vk_buffer_create,
    .buffer_destroy = txf_vk_buffer_destroy,
    .job_destroy = txf_vk_job_destroy,
    .begin = txf_vk_begin_job,
    .acquire_image = txf_vk_acquire_image,
    .release_image = txf_vk_release_image,
    .acquire_buffer = txf_vk_acquire_buffer,
    .release_buffer = txf_vk_release_buffer,
    .download = txf_vk_download,
    .upload = txf_vk_upload,
    .blit = txf_vk_blit,
    .copy = txf_vk_copy,
    .clear = txf_vk_clear,
    .dispatch = txf_vk_dispatch,
    .submit = txf_vk_submit_job,
};
