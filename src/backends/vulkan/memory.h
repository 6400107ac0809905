/* Memory allocation, and the sharing of resources between a device's queues. */
#ifndef TXF_VULKAN_MEMORY_H
#define TXF_VULKAN_MEMORY_H

#include "backends/vulkan/device.h"

typedef struct vk_sharing_mode {
    VkSharingMode mode;
    uint32_t family_count, families[TXF_QUEUE_TYPE_COUNT];
} vk_sharing_mode;

/* Allocates from the best memory type that meets `requirements`, and that the CPU can map if
 * `is_host_visible` is set. The caller provides `allocate_info->pNext`, and this sets the rest. */
[[nodiscard]] txf_result txf_vk_allocate_memory(vk_device *device,
                                                VkMemoryRequirements requirements,
                                                bool is_host_visible,
                                                VkMemoryAllocateInfo *allocate_info,
                                                VkDeviceMemory *memory, txf_error *error);

/* Returns the mode that lets every queue of `device` use a resource. */
vk_sharing_mode txf_vk_get_sharing_mode(const vk_device *device);

#endif
