#include "run/vulkan_layer/queue.h"

layer_queue *find_queue(layer_device *device, VkQueue handle)
{
    for (uint32_t i = 0; i < device->queue_count; i++) {
        if (device->queues[i].handle == handle)
            return &device->queues[i];
    }
    return nullptr;
}

void lock_queue(void *queue)
{
    if (queue)
        pthread_mutex_lock(&((layer_queue *)queue)->mutex);
}

void unlock_queue(void *queue)
{
    if (queue)
        pthread_mutex_unlock(&((layer_queue *)queue)->mutex);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): some of the arguments are types */
#define DEFINE_LOCKED_HOOK(name, parameters, arguments)                                            \
    VkResult layer_##name parameters                                                               \
    {                                                                                              \
        layer_device *device = find_device(queue);                                                 \
        layer_queue *tracked_queue = find_queue(device, queue);                                    \
        lock_queue(tracked_queue);                                                                 \
        VkResult result = device->name arguments;                                                  \
        unlock_queue(tracked_queue);                                                               \
        return result;                                                                             \
    }
#define DEFINE_SUBMIT_HOOK(name, batch_type)                                                       \
    DEFINE_LOCKED_HOOK(name,                                                                       \
                       (VkQueue queue, uint32_t count, const batch_type *batches, VkFence fence),  \
                       (queue, count, batches, fence))
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SUBMIT_HOOK(QueueSubmit, VkSubmitInfo)
DEFINE_SUBMIT_HOOK(QueueSubmit2, VkSubmitInfo2)
DEFINE_SUBMIT_HOOK(QueueSubmit2KHR, VkSubmitInfo2)
DEFINE_SUBMIT_HOOK(QueueBindSparse, VkBindSparseInfo)

/* Waits without holding the queue's mutex, because the work may depend on another thread's
 * acquire. */
static VkResult wait_for_submitted_work(const layer_device *device, VkQueue queue)
{
    VkFenceCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = VK_NULL_HANDLE;
    VkResult result = device->CreateFence(device->context.device, &create_info, nullptr, &fence);
    if (result == VK_SUCCESS)
        result = layer_QueueSubmit(queue, 0, nullptr, fence);
    if (result == VK_SUCCESS)
        result = device->WaitForFences(device->context.device, 1, &fence, VK_TRUE, UINT64_MAX);
    device->DestroyFence(device->context.device, fence, nullptr);
    return result;
}

VkResult layer_QueueWaitIdle(VkQueue queue)
{
    layer_device *device = find_device(queue);
    layer_queue *tracked_queue = find_queue(device, queue);
    VkResult result = wait_for_submitted_work(device, queue);
    lock_queue(tracked_queue);
    result = result ? result : device->QueueWaitIdle(queue);
    unlock_queue(tracked_queue);
    return result;
}

VkResult layer_DeviceWaitIdle(VkDevice handle)
{
    layer_device *device = find_device(handle);
    for (uint32_t i = 0; i < device->queue_count; i++)
        wait_for_submitted_work(device, device->queues[i].handle);
    for (uint32_t i = 0; i < device->queue_count; i++)
        lock_queue(&device->queues[i]);
    VkResult result = device->DeviceWaitIdle(handle);
    for (uint32_t i = 0; i < device->queue_count; i++)
        unlock_queue(&device->queues[i]);
    return result;
}
