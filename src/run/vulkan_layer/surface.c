#include "run/vulkan_layer/surface.h"

#include "run/vulkan_layer/surface_publisher.h"
#include "run/vulkan_layer/vk_util.h"
#include "util/arithmetic.h"

#include <X11/Xlib-xcb.h>
#include <stdlib.h>

static const VkSurfaceFormatKHR formats[] = {
    {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_R8G8B8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_R8G8B8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}};
static const VkPresentModeKHR present_modes[] = {
    VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_MAILBOX_KHR, VK_PRESENT_MODE_IMMEDIATE_KHR};

/* Starts tracking the driver's surface `handle`, or destroys it on failure. */
static VkResult add_surface(VkInstance instance, VkSurfaceKHR handle,
                            const VkAllocationCallbacks *allocator, xcb_connection_t *connection,
                            xcb_window_t window_id)
{
    layer_surface *surface = calloc(1, sizeof *surface);
    if (!surface) {
        find_instance(instance)->DestroySurfaceKHR(instance, handle, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    x11_window_init(&surface->window, connection, window_id);
    init_surface_publisher(surface);
    object_map_add(&surface->entry, VK_OBJECT_TYPE_SURFACE_KHR, (uint64_t)handle);
    return VK_SUCCESS;
}

VkResult layer_CreateXcbSurfaceKHR(VkInstance instance,
                                   const VkXcbSurfaceCreateInfoKHR *create_info,
                                   const VkAllocationCallbacks *allocator,
                                   VkSurfaceKHR *out_surface)
{
    VkResult result =
        find_instance(instance)->CreateXcbSurfaceKHR(instance, create_info, allocator, out_surface);
    return result ? result
                  : add_surface(instance, *out_surface, allocator, create_info->connection,
                                create_info->window);
}

VkResult layer_CreateXlibSurfaceKHR(VkInstance instance,
                                    const VkXlibSurfaceCreateInfoKHR *create_info,
                                    const VkAllocationCallbacks *allocator,
                                    VkSurfaceKHR *out_surface)
{
    VkResult result = find_instance(instance)->CreateXlibSurfaceKHR(instance, create_info,
                                                                    allocator, out_surface);
    return result
               ? result
               : add_surface(instance, *out_surface, allocator, XGetXCBConnection(create_info->dpy),
                             (xcb_window_t)create_info->window);
}

/* This does not use the X11 connection, which the application may already have closed. */
void layer_DestroySurfaceKHR(VkInstance instance, VkSurfaceKHR handle,
                             const VkAllocationCallbacks *allocator)
{
    layer_surface *surface = find_surface(handle);
    if (surface) {
        object_map_remove(&surface->entry);
        publisher_destroy(&surface->publisher);
        for (layer_swapchain *swapchain = surface->swapchains; swapchain;
             swapchain = swapchain->next)
            swapchain->surface = nullptr;
        free(surface);
    }
    find_instance(instance)->DestroySurfaceKHR(instance, handle, allocator);
}

VkResult update_surface_size(layer_surface *surface, bool should_wait)
{
    return x11_window_update_size(&surface->window, should_wait) ? VK_SUCCESS
                                                                 : VK_ERROR_SURFACE_LOST_KHR;
}

static VkExtent2D get_extent(const layer_surface *surface)
{
    return (VkExtent2D){surface->window.width, surface->window.height};
}

bool is_surface_format(VkFormat format)
{
    size_t i = 0;
    while (i < TXF_COUNT(formats) && formats[i].format != format)
        i++;
    return i < TXF_COUNT(formats);
}

static bool can_present(VkPhysicalDevice gpu, uint32_t family_index)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    find_instance(gpu)->GetPhysicalDeviceQueueFamilyProperties(gpu, &count, families);
    return family_index < count &&
           (families[family_index].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT));
}

VkBool32 layer_GetPhysicalDeviceXcbPresentationSupportKHR(VkPhysicalDevice gpu,
                                                          uint32_t family_index, xcb_connection_t *,
                                                          xcb_visualid_t)
{
    return can_present(gpu, family_index);
}

VkBool32 layer_GetPhysicalDeviceXlibPresentationSupportKHR(VkPhysicalDevice gpu,
                                                           uint32_t family_index, Display *,
                                                           VisualID)
{
    return can_present(gpu, family_index);
}

/* Returns the next layer's result from the calling hook, unless `handle` is an X11 surface. */
#define FORWARD_IF_NATIVE(handle, name, ...)                                                       \
    if (!find_surface(handle))                                                                     \
    return find_instance(gpu)->GetPhysicalDevice##name(gpu, __VA_ARGS__)

VkResult layer_GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice gpu, uint32_t family_index,
                                                  VkSurfaceKHR handle, VkBool32 *supported)
{
    FORWARD_IF_NATIVE(handle, SurfaceSupportKHR, family_index, handle, supported);
    *supported = can_present(gpu, family_index);
    return VK_SUCCESS;
}

VkResult layer_GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice gpu, VkSurfaceKHR handle,
                                                       VkSurfaceCapabilitiesKHR *capabilities)
{
    FORWARD_IF_NATIVE(handle, SurfaceCapabilitiesKHR, handle, capabilities);
    layer_surface *surface = find_surface(handle);
    VkResult result = update_surface_size(surface, true);
    *capabilities = (VkSurfaceCapabilitiesKHR){
        .minImageCount = 2,
        .maxImageCount = MAX_SWAPCHAIN_IMAGES,
        .currentExtent = get_extent(surface),
        .minImageExtent = get_extent(surface),
        .maxImageExtent = get_extent(surface),
        .maxImageArrayLayers = 1,
        .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .supportedCompositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                               VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                               VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT};
    return result;
}

/* A layer cannot hide instance extensions, so it reports their features as unsupported. */
static void clear_unsupported_capabilities(void *chain)
{
    VkSurfaceProtectedCapabilitiesKHR *protection =
        find_in_chain(chain, VK_STRUCTURE_TYPE_SURFACE_PROTECTED_CAPABILITIES_KHR);
    if (protection)
        protection->supportsProtected = VK_FALSE;

    VkSurfacePresentScalingCapabilitiesEXT *scaling =
        find_in_chain(chain, VK_STRUCTURE_TYPE_SURFACE_PRESENT_SCALING_CAPABILITIES_EXT);
    VkSurfacePresentModeCompatibilityEXT *compatibility =
        find_in_chain(chain, VK_STRUCTURE_TYPE_SURFACE_PRESENT_MODE_COMPATIBILITY_EXT);
    if (scaling)
        *scaling =
            (VkSurfacePresentScalingCapabilitiesEXT){scaling->sType, .pNext = scaling->pNext};
    if (compatibility)
        compatibility->presentModeCount = 0;
}

VkResult layer_GetPhysicalDeviceSurfaceCapabilities2KHR(VkPhysicalDevice gpu,
                                                        const VkPhysicalDeviceSurfaceInfo2KHR *info,
                                                        VkSurfaceCapabilities2KHR *capabilities)
{
    FORWARD_IF_NATIVE(info->surface, SurfaceCapabilities2KHR, info, capabilities);
    clear_unsupported_capabilities(capabilities->pNext);
    return layer_GetPhysicalDeviceSurfaceCapabilitiesKHR(gpu, info->surface,
                                                         &capabilities->surfaceCapabilities);
}

VkResult layer_GetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice gpu, VkSurfaceKHR handle,
                                                  uint32_t *count, VkSurfaceFormatKHR *out_items)
{
    FORWARD_IF_NATIVE(handle, SurfaceFormatsKHR, handle, count, out_items);
    return write_out_array(formats, TXF_COUNT(formats), sizeof *formats, count, out_items,
                           sizeof *out_items);
}

VkResult layer_GetPhysicalDeviceSurfaceFormats2KHR(VkPhysicalDevice gpu,
                                                   const VkPhysicalDeviceSurfaceInfo2KHR *info,
                                                   uint32_t *count, VkSurfaceFormat2KHR *out_items)
{
    FORWARD_IF_NATIVE(info->surface, SurfaceFormats2KHR, info, count, out_items);
    return write_out_array(formats, TXF_COUNT(formats), sizeof *formats, count,
                           out_items ? &out_items->surfaceFormat : nullptr, sizeof *out_items);
}

VkResult layer_GetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice gpu, VkSurfaceKHR handle,
                                                       uint32_t *count, VkPresentModeKHR *out_items)
{
    FORWARD_IF_NATIVE(handle, SurfacePresentModesKHR, handle, count, out_items);
    return write_out_array(present_modes, TXF_COUNT(present_modes), sizeof *present_modes, count,
                           out_items, sizeof *out_items);
}

VkResult layer_GetPhysicalDevicePresentRectanglesKHR(VkPhysicalDevice gpu, VkSurfaceKHR handle,
                                                     uint32_t *count, VkRect2D *out_items)
{
    FORWARD_IF_NATIVE(handle, PresentRectanglesKHR, handle, count, out_items);
    layer_surface *surface = find_surface(handle);
    update_surface_size(surface, true);
    return write_out_array(&(VkRect2D){.extent = get_extent(surface)}, 1, sizeof *out_items, count,
                           out_items, sizeof *out_items);
}

VkResult layer_GetDeviceGroupSurfacePresentModesKHR(VkDevice device, VkSurfaceKHR handle,
                                                    VkDeviceGroupPresentModeFlagsKHR *mode_flags)
{
    if (!find_surface(handle))
        return find_device(device)->GetDeviceGroupSurfacePresentModesKHR(device, handle,
                                                                         mode_flags);
    *mode_flags = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
    return VK_SUCCESS;
}
