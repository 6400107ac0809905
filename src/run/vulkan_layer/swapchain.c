#include "run/vulkan_layer/swapchain.h"

#include "run/vulkan_layer/surface_publisher.h"
#include "run/vulkan_layer/vk_util.h"
#include "util/arithmetic.h"

#include <stdlib.h>

static VkResult allocate_image_memory(const layer_device *device, VkImage image,
                                      VkDeviceMemory *memory)
{
    VkPhysicalDeviceMemoryProperties properties;
    VkMemoryRequirements requirements;
    device->instance->GetPhysicalDeviceMemoryProperties(device->context.physical_device,
                                                        &properties);
    device->GetImageMemoryRequirements(device->context.device, image, &requirements);
    uint32_t type_index = 0;
    while (
        type_index + 1 < properties.memoryTypeCount &&
        !((requirements.memoryTypeBits >> type_index & 1) &&
          (properties.memoryTypes[type_index].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)))
        type_index++;
    VkMemoryAllocateInfo allocate_info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                          requirements.size, type_index};
    VkResult result =
        device->AllocateMemory(device->context.device, &allocate_info, nullptr, memory);
    return result ? result : device->BindImageMemory(device->context.device, image, *memory, 0);
}

static void init_image_info(layer_swapchain *swapchain, const VkSwapchainCreateInfoKHR *create_info)
{
    const VkImageFormatListCreateInfo *format_list =
        find_in_chain(create_info->pNext, VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO);
    uint32_t format_count = format_list && format_list->viewFormatCount <= MAX_VIEW_FORMATS
                                ? format_list->viewFormatCount
                                : 0;
    uint32_t family_count = create_info->imageSharingMode == VK_SHARING_MODE_CONCURRENT
                                ? TXF_MIN(create_info->queueFamilyIndexCount, MAX_QUEUE_FAMILIES)
                                : 0;
    for (uint32_t i = 0; i < format_count; i++)
        swapchain->view_formats[i] = format_list->pViewFormats[i];
    for (uint32_t i = 0; i < family_count; i++)
        swapchain->family_indices[i] = create_info->pQueueFamilyIndices[i];
    swapchain->format_list =
        (VkImageFormatListCreateInfo){VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, nullptr,
                                      format_count, swapchain->view_formats};
    swapchain->image_info = (VkImageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .pNext = format_count ? &swapchain->format_list : nullptr,
        .flags = VK_IMAGE_CREATE_ALIAS_BIT,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = create_info->imageFormat,
        .extent = {create_info->imageExtent.width, create_info->imageExtent.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = create_info->imageUsage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
        .sharingMode = create_info->imageSharingMode,
        .queueFamilyIndexCount = family_count,
        .pQueueFamilyIndices = swapchain->family_indices};
    if (create_info->flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR)
        swapchain->image_info.flags |=
            VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
}

static VkResult create_images(layer_swapchain *swapchain, const layer_device *device,
                              const VkSwapchainCreateInfoKHR *create_info)
{
    init_image_info(swapchain, create_info);
    swapchain->image_count = TXF_MIN(TXF_MAX(create_info->minImageCount, 2), MAX_SWAPCHAIN_IMAGES);
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result == VK_SUCCESS && i < swapchain->image_count; i++) {
        result = device->CreateImage(device->context.device, &swapchain->image_info, nullptr,
                                     &swapchain->images[i].handle);
        if (result == VK_SUCCESS)
            result = allocate_image_memory(device, swapchain->images[i].handle,
                                           &swapchain->images[i].memory);
    }
    return result;
}

static void destroy_swapchain(layer_swapchain *swapchain, const layer_device *device)
{
    for (uint32_t i = 0; i < swapchain->image_count; i++) {
        txf_image_destroy(swapchain->images[i].wrapped);
        device->DestroyImage(device->context.device, swapchain->images[i].handle, nullptr);
        device->FreeMemory(device->context.device, swapchain->images[i].memory, nullptr);
    }
    free(swapchain);
}

VkResult layer_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *create_info,
                                  const VkAllocationCallbacks *allocator,
                                  VkSwapchainKHR *out_swapchain)
{
    layer_device *device = find_device(handle);
    layer_surface *surface = find_surface(create_info->surface);
    if (!surface)
        return device->CreateSwapchainKHR(handle, create_info, allocator, out_swapchain);
    layer_swapchain *old_swapchain = find_swapchain(create_info->oldSwapchain);
    if (old_swapchain)
        old_swapchain->is_retired = true;
    if (!is_surface_format(create_info->imageFormat))
        return log_error(VK_ERROR_INITIALIZATION_FAILED,
                         "vkCreateSwapchainKHR failed: imageFormat=%d is not supported; the layer "
                         "presents only 8-bit RGBA and BGRA",
                         (int)create_info->imageFormat);
    VkResult result = update_surface_size(surface, true);
    if (result == VK_SUCCESS)
        result = start_surface_viewer(surface, device->context.physical_device,
                                      create_info->presentMode);
    layer_swapchain *swapchain = result == VK_SUCCESS ? calloc(1, sizeof *swapchain) : nullptr;
    if (!swapchain)
        return result ? result : VK_ERROR_OUT_OF_HOST_MEMORY;
    result = create_images(swapchain, device, create_info);
    if (result != VK_SUCCESS) {
        destroy_swapchain(swapchain, device);
        return result;
    }
    swapchain->surface = surface;
    swapchain->next = surface->swapchains;
    surface->swapchains = swapchain;
    publisher_set_active(&surface->publisher, true);
    *out_swapchain = (VkSwapchainKHR)(uintptr_t)swapchain; /* NOLINT(performance-no-int-to-ptr) */
    object_map_add(&swapchain->entry, VK_OBJECT_TYPE_SWAPCHAIN_KHR, (uint64_t)*out_swapchain);
    return VK_SUCCESS;
}

static void detach_from_surface(layer_swapchain *swapchain)
{
    layer_surface *surface = swapchain->surface;
    layer_swapchain **link = &surface->swapchains;
    while (*link != swapchain)
        link = &(*link)->next;
    *link = swapchain->next;
    if (!surface->swapchains)
        publisher_set_active(&surface->publisher, false);
}

void layer_DestroySwapchainKHR(VkDevice device, VkSwapchainKHR handle,
                               const VkAllocationCallbacks *allocator)
{
    layer_swapchain *swapchain = find_swapchain(handle);
    if (!swapchain) {
        find_device(device)->DestroySwapchainKHR(device, handle, allocator);
        return;
    }
    object_map_remove(&swapchain->entry);
    if (swapchain->surface)
        detach_from_surface(swapchain);
    destroy_swapchain(swapchain, find_device(device));
}

VkResult layer_GetSwapchainImagesKHR(VkDevice device, VkSwapchainKHR handle, uint32_t *count,
                                     VkImage *images)
{
    const layer_swapchain *swapchain = find_swapchain(handle);
    if (!swapchain)
        return find_device(device)->GetSwapchainImagesKHR(device, handle, count, images);
    VkImage handles[MAX_SWAPCHAIN_IMAGES];
    for (uint32_t i = 0; i < swapchain->image_count; i++)
        handles[i] = swapchain->images[i].handle;
    return write_out_array(handles, swapchain->image_count, sizeof(VkImage), count, images,
                           sizeof(VkImage));
}
