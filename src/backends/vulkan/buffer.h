/* Vulkan buffers, and their ownership transfers to and from other APIs. */
#ifndef TXF_VULKAN_BUFFER_H
#define TXF_VULKAN_BUFFER_H

#include "backends/vulkan/job.h"

typedef struct vk_buffer {
    txf_buffer base;
    VkBuffer handle;
    VkDeviceMemory memory;
    VkSemaphore semaphore;
} vk_buffer;

/* These implement the txf_backend functions with the same names. */
txf_result txf_vk_buffer_create(txf_buffer *base, txf_error *error);
void txf_vk_buffer_destroy(txf_buffer *base);
void txf_vk_acquire_buffer(txf_job *base, txf_buffer *buffer, bool wait);
void txf_vk_release_buffer(txf_job *base, txf_buffer *buffer, bool signal);

#endif
