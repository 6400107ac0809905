#include "backends/vulkan/sync.h"

#include "backends/vulkan/backend.h"
#include "backends/vulkan/image.h"

#include <string.h>

static_assert(sizeof(VkSemaphore) == sizeof(uint64_t));

txf_sync txf_vk_convert_sync(const txf_vulkan_sync *vulkan_sync)
{
    if (!vulkan_sync)
        return (txf_sync){};
    txf_sync sync = {.wait.value = vulkan_sync->wait_value,
                     .signal.value = vulkan_sync->signal_value,
                     .native = vulkan_sync};
    memcpy(&sync.wait.semaphore, (const void *)&vulkan_sync->wait, sizeof(uint64_t));
    memcpy(&sync.signal.semaphore, (const void *)&vulkan_sync->signal, sizeof(uint64_t));
    return sync;
}

static txf_vulkan_sync resolve_sync(const vk_image *image, const txf_sync *neutral_sync)
{
    txf_vulkan_sync sync =
        neutral_sync->native ? *(const txf_vulkan_sync *)neutral_sync->native : (txf_vulkan_sync){};
    /* A copy may have merged the semaphores of two images, so these replace the application's. */
    memcpy((void *)&sync.wait, &neutral_sync->wait.semaphore, sizeof(uint64_t));
    memcpy((void *)&sync.signal, &neutral_sync->signal.semaphore, sizeof(uint64_t));
    if (!sync.layout)
        sync.layout = image->default_layout;
    if (!sync.final_layout)
        sync.final_layout = sync.layout;
    return sync;
}

void txf_vk_acquire_image(txf_job *base, txf_image *base_image, const txf_sync *neutral_sync)
{
    vk_job *job = (vk_job *)base;
    const vk_image *image = (vk_image *)base_image;
    txf_vulkan_sync sync = resolve_sync(image, neutral_sync);
    txf_vk_add_semaphore(&job->waits, sync.wait, sync.wait_value);
    base->has_wait_before_signal |= sync.wait_value != 0;
    if (!image->is_wrapped)
        return;
    if (sync.transfer_ownership && !sync.discard)
        txf_vk_record_image_barrier(job, image, sync.layout, sync.layout, sync.queue_family,
                                    ((vk_device *)base->device)->context.queue_family);
    txf_vk_transition_image(job, image, sync.discard ? VK_IMAGE_LAYOUT_UNDEFINED : sync.layout,
                            VK_IMAGE_LAYOUT_GENERAL);
}

void txf_vk_release_image(txf_job *base, txf_image *base_image, const txf_sync *neutral_sync)
{
    vk_job *job = (vk_job *)base;
    const vk_image *image = (vk_image *)base_image;
    txf_vulkan_sync sync = resolve_sync(image, neutral_sync);
    txf_vk_add_semaphore(&job->signals, sync.signal, sync.signal_value);
    if (!image->is_wrapped)
        return;
    txf_vk_transition_image(job, image, VK_IMAGE_LAYOUT_GENERAL, sync.final_layout);
    if (sync.transfer_ownership)
        txf_vk_record_image_barrier(job, image, sync.final_layout, sync.final_layout,
                                    ((vk_device *)base->device)->context.queue_family,
                                    sync.queue_family);
}
