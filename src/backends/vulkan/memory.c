#include "backends/vulkan/memory.h"

/* Returns 0 for an unusable type. Host memory must be coherent, and cached memory is preferred,
 * because the CPU reads tile tables from it. */
static uint32_t score_memory_type(VkMemoryPropertyFlags flags, bool is_host_visible)
{
    const VkMemoryPropertyFlags required_flags =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    bool is_device_local = flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    if (!is_host_visible)
        return is_device_local ? 2 : 1;
    if ((flags & required_flags) != required_flags)
        return 0;
    return ((flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT) ? 3U : 1U) + (is_device_local ? 0U : 1U);
}

txf_result txf_vk_allocate_memory(vk_device *device, VkMemoryRequirements requirements,
                                  bool is_host_visible, VkMemoryAllocateInfo *allocate_info,
                                  VkDeviceMemory *memory, txf_error *error)
{
    uint32_t best_score = 0;
    allocate_info->sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO;
    allocate_info->allocationSize = requirements.size;
    for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
        uint32_t score =
            score_memory_type(device->memory.memoryTypes[i].propertyFlags, is_host_visible);
        if ((requirements.memoryTypeBits >> i & 1) && score > best_score) {
            best_score = score;
            allocate_info->memoryTypeIndex = i;
        }
    }
    if (best_score == 0)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "%s has no suitable memory type among 0x%X",
                        device->base.info.name, requirements.memoryTypeBits);
    VK_TRY(AllocateMemory, device->handle, allocate_info, nullptr, memory);
    return TXF_OK;
}

vk_sharing_mode txf_vk_get_sharing_mode(const vk_device *device)
{
    vk_sharing_mode sharing = {device->queue_timeline ? VK_SHARING_MODE_CONCURRENT
                                                      : VK_SHARING_MODE_EXCLUSIVE,
                               .family_count = 0};
    for (int queue_type = 0; queue_type < TXF_QUEUE_TYPE_COUNT; queue_type++) {
        if (device->queues[queue_type].handle)
            sharing.families[sharing.family_count++] = device->queues[queue_type].family;
    }
    return sharing;
}
