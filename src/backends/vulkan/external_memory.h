/* The handle types and the usage of shared buffers. Capability queries and creation must agree on
 * them. */
#ifndef TXF_VULKAN_EXTERNAL_MEMORY_H
#define TXF_VULKAN_EXTERNAL_MEMORY_H

#include <vulkan/vulkan_core.h>

constexpr VkExternalMemoryHandleTypeFlagBits HOST_POINTER_HANDLE =
    VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
constexpr VkExternalMemoryHandleTypeFlagBits MEMORY_FD_HANDLE =
    VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr VkExternalSemaphoreHandleTypeFlagBits SEMAPHORE_FD_HANDLE =
    VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr VkBufferUsageFlags BUFFER_USAGE = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                            VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                            VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;

#endif
