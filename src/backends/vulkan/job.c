#include "backends/vulkan/job.h"

#define ANY_STAGE VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
#define ANY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)

static void record_full_barrier(vk_job *job, VkPipelineStageFlags source_host_stage,
                                VkPipelineStageFlags destination_host_stage)
{
    const vk_device *device = (vk_device *)job->base.device;
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask =
            VK_ACCESS_MEMORY_WRITE_BIT | (source_host_stage ? VK_ACCESS_HOST_WRITE_BIT : 0U),
        .dstAccessMask = ANY_ACCESS | (destination_host_stage ? VK_ACCESS_HOST_READ_BIT : 0U)};
    device->vk.CmdPipelineBarrier(job->commands, ANY_STAGE | source_host_stage,
                                  ANY_STAGE | destination_host_stage, 0, 1, &barrier, 0, nullptr, 0,
                                  nullptr);
    job->last_command = VK_COMMAND_BARRIER;
}

void txf_vk_insert_barrier(vk_job *job, vk_command_type next_command)
{
    /* Consecutive downloads, uploads or copies never access the same bytes. */
    bool is_independent = next_command == job->last_command && next_command != VK_COMMAND_OTHER;
    if (job->last_command != VK_COMMAND_BARRIER && !is_independent)
        record_full_barrier(job, 0, 0);
    job->last_command = next_command;
}

void txf_vk_add_semaphore(vk_semaphore_list *list, VkSemaphore semaphore, uint64_t value)
{
    if (!semaphore)
        return;
    list->handles[list->count] = semaphore;
    list->values[list->count++] = value;
    list->has_timeline |= value != 0;
}

static txf_result create_job_objects(vk_device *device, vk_job *job, txf_error *error)
{
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    .queueFamilyIndex = device->queues[job->queue_type].family};
    if (!job->fence)
        VK_TRY(CreateFence, device->handle, &fence, nullptr, &job->fence);
    if (!job->command_pools[job->queue_type])
        VK_TRY(CreateCommandPool, device->handle, &pool, nullptr,
               &job->command_pools[job->queue_type]);
    VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = job->command_pools[job->queue_type],
                                          .commandBufferCount = 1};
    VK_TRY(AllocateCommandBuffers, device->handle, &buffer, &job->command_buffers[job->queue_type]);
    return TXF_OK;
}

static txf_result begin_recording(vk_device *device, vk_job *job, txf_error *error)
{
    job->queue_type = device->is_queue_exposed ? TXF_QUEUE_GRAPHICS : job->base.desc.queue_type;
    while (job->queue_type != TXF_QUEUE_GRAPHICS && !device->queues[job->queue_type].handle)
        job->queue_type--;
    job->waits = job->signals = (vk_semaphore_list){};
    if (!job->command_buffers[job->queue_type])
        TXF_TRY(create_job_objects(device, job, error));
    job->commands = job->command_buffers[job->queue_type];
    VK_TRY(ResetFences, device->handle, 1, &job->fence);
    VK_TRY(ResetCommandPool, device->handle, job->command_pools[job->queue_type], 0);
    if (job->descriptor_pool)
        VK_TRY(ResetDescriptorPool, device->handle, job->descriptor_pool, 0);
    VkCommandBufferBeginInfo begin_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VK_TRY(BeginCommandBuffer, job->commands, &begin_info);

    record_full_barrier(job, VK_PIPELINE_STAGE_HOST_BIT, 0);
    return TXF_OK;
}

void txf_vk_begin_job(txf_job *base)
{
    begin_recording((vk_device *)base->device, (vk_job *)base, &base->error);
}

static txf_result submit_commands(vk_device *device, vk_job *job, txf_error *error)
{
    static const VkPipelineStageFlags stages[VK_MAX_JOB_SEMAPHORES] = {ANY_STAGE, ANY_STAGE,
                                                                       ANY_STAGE, ANY_STAGE};
    const vk_queue *queue = &device->queues[job->queue_type];
    record_full_barrier(job, 0, VK_PIPELINE_STAGE_HOST_BIT);
    VK_TRY(EndCommandBuffer, job->commands);

    if (job->queue_type != device->last_queue_type && device->last_timeline_value > 0)
        txf_vk_add_semaphore(&job->waits, device->queue_timeline, device->last_timeline_value);
    txf_vk_add_semaphore(&job->signals, device->queue_timeline, device->last_timeline_value + 1);
    VkTimelineSemaphoreSubmitInfo values = {.sType =
                                                VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .waitSemaphoreValueCount = job->waits.count,
                                            .pWaitSemaphoreValues = job->waits.values,
                                            .signalSemaphoreValueCount = job->signals.count,
                                            .pSignalSemaphoreValues = job->signals.values};
    VkSubmitInfo submit_info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .pNext = job->waits.has_timeline || job->signals.has_timeline ? &values : nullptr,
        .waitSemaphoreCount = job->waits.count,
        .pWaitSemaphores = job->waits.handles,
        .pWaitDstStageMask = stages,
        .commandBufferCount = 1,
        .pCommandBuffers = &job->commands,
        .signalSemaphoreCount = job->signals.count,
        .pSignalSemaphores = job->signals.handles};

    const txf_vulkan_context *context = &device->context;
    if (context->lock_queue)
        context->lock_queue(context->queue_user);
    VkResult result = device->vk.QueueSubmit(queue->handle, 1, &submit_info, job->fence);
    if (context->unlock_queue)
        context->unlock_queue(context->queue_user);
    TXF_TRY(txf_vk_check_result(result, "vkQueueSubmit", error));
    device->last_queue_type = job->queue_type;
    device->last_timeline_value++;
    return TXF_OK;
}

void txf_vk_submit_job(txf_job *base)
{
    submit_commands((vk_device *)base->device, (vk_job *)base, &base->error);
}

txf_result txf_vk_wait_for_job(txf_job *base, uint64_t deadline, txf_error *error)
{
    const vk_job *job = (vk_job *)base;
    const vk_device *device = (vk_device *)base->device;
    VkResult result = device->vk.WaitForFences(device->handle, 1, &job->fence, VK_TRUE,
                                               txf_get_remaining_ns(deadline));
    return result == VK_TIMEOUT ? TXF_TIMEOUT
                                : txf_vk_check_result(result, "vkWaitForFences", error);
}

void txf_vk_job_destroy(txf_job *base)
{
    vk_job *job = (vk_job *)base;
    const vk_device *device = (vk_device *)base->device;
    for (int queue_type = 0; queue_type < TXF_QUEUE_TYPE_COUNT; queue_type++)
        device->vk.DestroyCommandPool(device->handle, job->command_pools[queue_type], nullptr);
    device->vk.DestroyDescriptorPool(device->handle, job->descriptor_pool, nullptr);
    device->vk.DestroyFence(device->handle, job->fence, nullptr);
}
