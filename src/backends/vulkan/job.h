/* A job is one command buffer, between two full barriers. */
#ifndef TXF_VULKAN_JOB_H
#define TXF_VULKAN_JOB_H

#include "backends/vulkan/device.h"

/* A job has at most one for each of two images, a buffer and the queue timeline. */
constexpr uint32_t VK_MAX_JOB_SEMAPHORES = 4;

typedef struct vk_semaphore_list {
    uint32_t count;
    VkSemaphore handles[VK_MAX_JOB_SEMAPHORES];
    uint64_t values[VK_MAX_JOB_SEMAPHORES];
    bool has_timeline;
} vk_semaphore_list;

typedef enum vk_command_type {
    VK_COMMAND_BARRIER,
    VK_COMMAND_DOWNLOAD,
    VK_COMMAND_UPLOAD,
    VK_COMMAND_COPY,
    VK_COMMAND_OTHER
} vk_command_type;

typedef struct vk_job {
    txf_job base;
    VkCommandPool command_pools[TXF_QUEUE_TYPE_COUNT];
    VkCommandBuffer command_buffers[TXF_QUEUE_TYPE_COUNT];
    VkDescriptorPool descriptor_pool;
    VkFence fence;

    txf_queue_type queue_type;
    VkCommandBuffer commands; /* The command buffer for `queue_type`. */
    vk_command_type last_command;
    vk_semaphore_list waits, signals;
} vk_job;

/* Does nothing if `semaphore` is null. A nonzero `value` marks a timeline semaphore. */
void txf_vk_add_semaphore(vk_semaphore_list *list, VkSemaphore semaphore, uint64_t value);

/* Records a barrier, if `next_command` could otherwise conflict with the commands before it. */
void txf_vk_insert_barrier(vk_job *job, vk_command_type next_command);

/* These implement the txf_backend functions with similar names. */
void txf_vk_begin_job(txf_job *base);
void txf_vk_submit_job(txf_job *base);
txf_result txf_vk_wait_for_job(txf_job *base, uint64_t deadline, txf_error *error);
void txf_vk_job_destroy(txf_job *base);

#endif
