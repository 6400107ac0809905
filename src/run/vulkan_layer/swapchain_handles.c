/* The remaining functions that accept a swapchain. A driver would mistake the handle of a virtual
 * swapchain for one of its own. */
#include "run/vulkan_layer/swapchain.h"
#include "run/vulkan_layer/vk_util.h"

VkResult layer_CreateImage(VkDevice device, const VkImageCreateInfo *create_info,
                           const VkAllocationCallbacks *allocator, VkImage *out_image)
{
    const VkImageSwapchainCreateInfoKHR *swapchain_info =
        find_in_chain(create_info->pNext, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR);
    const layer_swapchain *swapchain =
        swapchain_info ? find_swapchain(swapchain_info->swapchain) : nullptr;
    return find_device(device)->CreateImage(
        device, swapchain ? &swapchain->image_info : create_info, allocator, out_image);
}

static VkResult bind_image_memory(PFN_vkBindImageMemory2 bind_next, VkDevice device,
                                  uint32_t bind_count, const VkBindImageMemoryInfo *binds)
{
    VkResult result = VK_SUCCESS;
    /* Consecutive native binds are batched, as an image's planes must be bound in one call. */
    uint32_t batch_start = 0;
    for (uint32_t i = 0; result == VK_SUCCESS && i < bind_count; i++) {
        const VkBindImageMemorySwapchainInfoKHR *swapchain_info =
            find_in_chain(binds[i].pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
        const layer_swapchain *swapchain =
            swapchain_info ? find_swapchain(swapchain_info->swapchain) : nullptr;
        if (!swapchain)
            continue;
        result =
            batch_start < i ? bind_next(device, i - batch_start, &binds[batch_start]) : VK_SUCCESS;
        if (result == VK_SUCCESS)
            result = find_device(device)->BindImageMemory(
                device, binds[i].image, swapchain->images[swapchain_info->imageIndex].memory, 0);
        batch_start = i + 1;
    }
    return result == VK_SUCCESS && batch_start < bind_count
               ? bind_next(device, bind_count - batch_start, &binds[batch_start])
               : result;
}

VkResult layer_BindImageMemory2(VkDevice device, uint32_t bind_count,
                                const VkBindImageMemoryInfo *binds)
{
    return bind_image_memory(find_device(device)->BindImageMemory2, device, bind_count, binds);
}

VkResult layer_BindImageMemory2KHR(VkDevice device, uint32_t bind_count,
                                   const VkBindImageMemoryInfo *binds)
{
    return bind_image_memory(find_device(device)->BindImageMemory2KHR, device, bind_count, binds);
}

/* Names, tags and private data of a virtual swapchain are attached to its first image's memory,
 * which the application never sees. */
static void translate_handle(VkObjectType *type, uint64_t *handle)
{
    const layer_swapchain *swapchain =
        *type == VK_OBJECT_TYPE_SWAPCHAIN_KHR ? object_map_find(*type, *handle) : nullptr;
    if (swapchain) {
        *type = VK_OBJECT_TYPE_DEVICE_MEMORY;
        *handle = (uint64_t)swapchain->images[0].memory;
    }
}

static void translate_marker_handle(VkDebugReportObjectTypeEXT *type, uint64_t *handle)
{
    VkObjectType object_type = VK_OBJECT_TYPE_SWAPCHAIN_KHR;
    if (*type == VK_DEBUG_REPORT_OBJECT_TYPE_SWAPCHAIN_KHR_EXT)
        translate_handle(&object_type, handle);
    if (object_type == VK_OBJECT_TYPE_DEVICE_MEMORY)
        *type = VK_DEBUG_REPORT_OBJECT_TYPE_DEVICE_MEMORY_EXT;
}

/* The loader offers the functions of VK_EXT_debug_utils even if that is not enabled, and the next
 * layer then lacks them.
 * NOLINTBEGIN(bugprone-macro-parentheses): some of the arguments are types */
#define DEFINE_DEBUG_HOOK(name, info_type, translate, handle_member)                               \
    VkResult layer_##name(VkDevice device, const info_type *info)                                  \
    {                                                                                              \
        info_type translated = *info;                                                              \
        translate(&translated.objectType, &translated.handle_member);                              \
        PFN_vk##name next = find_device(device)->name;                                             \
        return next ? next(device, &translated) : VK_SUCCESS;                                      \
    }
#define DEFINE_PRIVATE_DATA_HOOKS(suffix)                                                          \
    VkResult layer_SetPrivateData##suffix(VkDevice device, VkObjectType type, uint64_t handle,     \
                                          VkPrivateDataSlot slot, uint64_t data)                   \
    {                                                                                              \
        translate_handle(&type, &handle);                                                          \
        return find_device(device)->SetPrivateData##suffix(device, type, handle, slot, data);      \
    }                                                                                              \
    void layer_GetPrivateData##suffix(VkDevice device, VkObjectType type, uint64_t handle,         \
                                      VkPrivateDataSlot slot, uint64_t *data)                      \
    {                                                                                              \
        translate_handle(&type, &handle);                                                          \
        find_device(device)->GetPrivateData##suffix(device, type, handle, slot, data);             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_DEBUG_HOOK(SetDebugUtilsObjectNameEXT, VkDebugUtilsObjectNameInfoEXT, translate_handle,
                  objectHandle)
DEFINE_DEBUG_HOOK(SetDebugUtilsObjectTagEXT, VkDebugUtilsObjectTagInfoEXT, translate_handle,
                  objectHandle)
DEFINE_DEBUG_HOOK(DebugMarkerSetObjectNameEXT, VkDebugMarkerObjectNameInfoEXT,
                  translate_marker_handle, object)
DEFINE_DEBUG_HOOK(DebugMarkerSetObjectTagEXT, VkDebugMarkerObjectTagInfoEXT,
                  translate_marker_handle, object)
DEFINE_PRIVATE_DATA_HOOKS()
DEFINE_PRIVATE_DATA_HOOKS(EXT)
