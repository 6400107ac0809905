/* Acquires and presents images, with the application's semaphores and fences. */
#include "run/vulkan_layer/queue.h"
#include "run/vulkan_layer/surface_publisher.h"
#include "run/vulkan_layer/vk_util.h"
#include "util/arithmetic.h"

constexpr uint32_t MAX_WAITS_PER_SUBMIT = 8;

static VkResult submit_batch(const layer_device *device, layer_queue *queue, VkSubmitInfo batch,
                             VkFence fence)
{
    batch.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    lock_queue(queue);
    VkResult result = device->QueueSubmit(queue->handle, 1, &batch, fence);
    unlock_queue(queue);
    return result;
}

static VkResult check_extent(const layer_swapchain *swapchain)
{
    const x11_window *window = &swapchain->surface->window;
    return window->width == swapchain->image_info.extent.width &&
                   window->height == swapchain->image_info.extent.height
               ? VK_SUCCESS
               : VK_SUBOPTIMAL_KHR;
}

static VkResult acquire_image(layer_swapchain *swapchain, layer_device *device,
                              const VkAcquireNextImageInfoKHR *info, uint32_t *image_index)
{
    if (!swapchain->surface)
        return VK_ERROR_SURFACE_LOST_KHR;
    if (swapchain->is_retired)
        return VK_ERROR_OUT_OF_DATE_KHR;
    uint32_t offset = 0;
    while (offset < swapchain->image_count &&
           swapchain->images[(swapchain->next_image_index + offset) % swapchain->image_count]
               .is_acquired)
        offset++;
    /* Only the application can release an image, so waiting would not help. */
    if (offset == swapchain->image_count)
        return info->timeout ? VK_TIMEOUT : VK_NOT_READY;
    layer_queue *queue =
        swapchain->surface->device == device ? swapchain->surface->queue : device->queues;
    VkSubmitInfo signal_batch = {.signalSemaphoreCount = info->semaphore ? 1 : 0,
                                 .pSignalSemaphores = &info->semaphore};
    VkResult result = submit_batch(device, queue, signal_batch, info->fence);
    if (result != VK_SUCCESS)
        return result;
    *image_index = (swapchain->next_image_index + offset) % swapchain->image_count;
    swapchain->images[*image_index].is_acquired = true;
    swapchain->next_image_index = *image_index + 1;
    return check_extent(swapchain);
}

VkResult layer_AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR *info,
                                    uint32_t *image_index)
{
    layer_swapchain *swapchain = find_swapchain(info->swapchain);
    return swapchain ? acquire_image(swapchain, find_device(device), info, image_index)
                     : find_device(device)->AcquireNextImage2KHR(device, info, image_index);
}

VkResult layer_AcquireNextImageKHR(VkDevice device, VkSwapchainKHR handle, uint64_t timeout,
                                   VkSemaphore semaphore, VkFence fence, uint32_t *image_index)
{
    layer_swapchain *swapchain = find_swapchain(handle);
    VkAcquireNextImageInfoKHR info = {.timeout = timeout, .semaphore = semaphore, .fence = fence};
    return swapchain ? acquire_image(swapchain, find_device(device), &info, image_index)
                     : find_device(device)->AcquireNextImageKHR(device, handle, timeout, semaphore,
                                                                fence, image_index);
}

/* A wait delays all later submissions to `queue`, including the library's reads of the images. */
static VkResult submit_semaphore_waits(const layer_device *device, layer_queue *queue,
                                       const VkPresentInfoKHR *info)
{
    VkPipelineStageFlags stages[MAX_WAITS_PER_SUBMIT];
    for (size_t i = 0; i < MAX_WAITS_PER_SUBMIT; i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->waitSemaphoreCount;
         i += MAX_WAITS_PER_SUBMIT) {
        VkSubmitInfo wait_batch = {.waitSemaphoreCount =
                                       TXF_MIN(info->waitSemaphoreCount - i, MAX_WAITS_PER_SUBMIT),
                                   .pWaitSemaphores = info->pWaitSemaphores + i,
                                   .pWaitDstStageMask = stages};
        result = submit_batch(device, queue, wait_batch, VK_NULL_HANDLE);
    }
    return result;
}

static VkResult present_virtual(layer_swapchain *swapchain, layer_device *device,
                                layer_queue *queue, uint32_t image_index)
{
    swapchain->images[image_index].is_acquired = false;
    VkResult result = swapchain->surface ? update_surface_size(swapchain->surface, false)
                                         : VK_ERROR_SURFACE_LOST_KHR;
    if (result == VK_SUCCESS)
        result = publish_swapchain_image(swapchain, device, queue, image_index);
    return result ? result : check_extent(swapchain);
}

static VkResult present_in_next_layer(const layer_device *device, VkQueue queue,
                                      layer_queue *tracked_queue, const VkPresentInfoKHR *info)
{
    lock_queue(tracked_queue);
    VkResult result = device->QueuePresentKHR(queue, info);
    unlock_queue(tracked_queue);
    return result;
}

/* Presents a native swapchain that was in one call with virtual ones. The semaphores are already
 * consumed, so the CPU waits for the queue instead. */
static VkResult present_native(const layer_device *device, layer_queue *queue,
                               const VkPresentInfoKHR *info, uint32_t swapchain_index)
{
    VkPresentInfoKHR single_info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                    .swapchainCount = 1,
                                    .pSwapchains = &info->pSwapchains[swapchain_index],
                                    .pImageIndices = &info->pImageIndices[swapchain_index]};
    VkResult result = layer_QueueWaitIdle(queue->handle);
    return result ? result : present_in_next_layer(device, queue->handle, queue, &single_info);
}

VkResult layer_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
    layer_device *device = find_device(handle);
    layer_queue *queue = find_queue(device, handle);
    bool has_virtual_swapchain = false;
    for (uint32_t i = 0; i < info->swapchainCount; i++)
        has_virtual_swapchain |= find_swapchain(info->pSwapchains[i]) != nullptr;
    if (!has_virtual_swapchain)
        return present_in_next_layer(device, handle, queue, info);
    if (!queue)
        return log_error(VK_ERROR_SURFACE_LOST_KHR,
                         "vkQueuePresentKHR failed: the queue was not created with its device");
    VkResult wait_result = submit_semaphore_waits(device, queue, info);
    VkResult overall_result = wait_result;
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        layer_swapchain *swapchain = find_swapchain(info->pSwapchains[i]);
        VkResult result = wait_result;
        if (result == VK_SUCCESS)
            result = swapchain ? present_virtual(swapchain, device, queue, info->pImageIndices[i])
                               : present_native(device, queue, info, i);
        if (info->pResults)
            info->pResults[i] = result;
        if (overall_result >= VK_SUCCESS && result != VK_SUCCESS)
            overall_result = result;
    }
    return overall_result;
}
