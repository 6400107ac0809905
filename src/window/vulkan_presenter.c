/* Presents through a swapchain, on any GPU that can present to the display. */
#include "window/glfw_window.h"

#include <texferry/vulkan.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <string.h>

constexpr uint32_t MAX_IMAGE_COUNT = 16;
/* The capacity of the lists of surface formats and present modes. */
constexpr uint32_t MAX_QUERY_COUNT = 64;
/* The swapchain of a hidden window may never release an image. */
constexpr uint64_t ACQUIRE_TIMEOUT_NS = 100'000'000;

/* clang-format off */
#define FOR_EACH_FUNCTION(X)                                                                       \
    X(AcquireNextImageKHR) X(AllocateCommandBuffers) X(BeginCommandBuffer) X(CmdBlitImage)         \
    X(CmdClearColorImage) X(CmdPipelineBarrier) X(CreateCommandPool) X(CreateSemaphore)            \
    X(CreateSwapchainKHR) X(DestroyCommandPool) X(DestroySemaphore) X(DestroySurfaceKHR)           \
    X(DestroySwapchainKHR) X(EndCommandBuffer) X(GetPhysicalDeviceSurfaceCapabilitiesKHR)          \
    X(GetPhysicalDeviceSurfaceFormatsKHR) X(GetPhysicalDeviceSurfaceSupportKHR)                    \
    X(GetPhysicalDeviceSurfacePresentModesKHR) X(GetSwapchainImagesKHR) X(QueuePresentKHR)         \
    X(QueueSubmit) X(QueueWaitIdle)
/* clang-format on */

typedef struct vk_window {
    txf_window base;
    const txf_vulkan_context *context;
#define DECLARE_FUNCTION(name) PFN_vk##name name;
    FOR_EACH_FUNCTION(DECLARE_FUNCTION)
    VkSurfaceKHR surface;
    VkSurfaceFormatKHR format;
    VkPresentModeKHR present_mode;
    VkSwapchainKHR swapchain;
    VkExtent2D extent; /* It is zero while the swapchain is out of date. */
    VkImage images[MAX_IMAGE_COUNT];
    VkSemaphore acquire_semaphore, render_semaphores[MAX_IMAGE_COUNT];
    VkCommandPool pool;
    VkCommandBuffer command_buffer;
} vk_window;

static txf_result check_result(const vk_window *window, VkResult result, const char *call,
                               txf_error *error)
{
    if (result >= VK_SUCCESS)
        return TXF_OK;
    const txf_device_info *info = txf_device_get_info(window->base.device);
    return TXF_FAIL(error,
                    result == VK_ERROR_DEVICE_LOST ? TXF_ERROR_DEVICE_LOST : TXF_ERROR_DRIVER,
                    "%s (%s) cannot draw to this display: %s failed with VkResult %d", info->name,
                    info->model, call, (int)result);
}

#define VK_TRY(function, ...)                                                                      \
    TXF_TRY(check_result(window, window->function(__VA_ARGS__), "vk" #function, error))

static txf_result select_surface_format(vk_window *window, txf_error *error)
{
    const txf_vulkan_context *context = window->context;
    const txf_device_info *info = txf_device_get_info(window->base.device);
    VkBool32 can_present = VK_FALSE;
    VkSurfaceFormatKHR formats[MAX_QUERY_COUNT];
    uint32_t format_count = MAX_QUERY_COUNT;
    VK_TRY(GetPhysicalDeviceSurfaceSupportKHR, context->physical_device, context->queue_family,
           window->surface, &can_present);
    bool has_swapchain_extension = false;
    for (uint32_t i = 0; i < context->extension_count; i++)
        has_swapchain_extension |=
            strcmp(context->extensions[i], VK_KHR_SWAPCHAIN_EXTENSION_NAME) == 0;
    if (can_present && has_swapchain_extension)
        VK_TRY(GetPhysicalDeviceSurfaceFormatsKHR, context->physical_device, window->surface,
               &format_count, formats);
    else
        format_count = 0;
    for (uint32_t i = 0; i < format_count; i++) {
        /* An sRGB format would apply the transfer function a second time. */
        window->format = formats[i];
        if (formats[i].format == VK_FORMAT_B8G8R8A8_UNORM ||
            formats[i].format == VK_FORMAT_R8G8B8A8_UNORM)
            return TXF_OK;
    }
    return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                    "%s (%s) cannot draw to this display; try another vk device, gl or cpu",
                    info->name, info->model);
}

/* Without vsync, prefers immediate mode if `allows_tearing` is set, and then mailbox mode. */
static txf_result select_present_mode(vk_window *window, bool allows_tearing, txf_error *error)
{
    VkPresentModeKHR modes[MAX_QUERY_COUNT];
    uint32_t mode_count = MAX_QUERY_COUNT;
    VK_TRY(GetPhysicalDeviceSurfacePresentModesKHR, window->context->physical_device,
           window->surface, &mode_count, modes);
    window->present_mode = VK_PRESENT_MODE_FIFO_KHR;
    for (uint32_t i = 0; i < mode_count && !window->base.has_vsync; i++) {
        if ((modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR && allows_tearing) ||
            (modes[i] == VK_PRESENT_MODE_MAILBOX_KHR &&
             window->present_mode == VK_PRESENT_MODE_FIFO_KHR))
            window->present_mode = modes[i];
    }
    return TXF_OK;
}

static txf_result open_window(txf_window *base, const txf_window_desc *desc, txf_error *error)
{
    vk_window *window = (vk_window *)base;
    TXF_TRY(txf_window_open_device(base, desc, error));
    const txf_vulkan_context *context = window->context = txf_vulkan_get_context(base->device);
#define LOAD_FUNCTION(name)                                                                        \
    window->name = (PFN_vk##name)context->get_instance_proc_addr(context->instance, "vk" #name);
    FOR_EACH_FUNCTION(LOAD_FUNCTION)
    TXF_TRY(check_result(
        window, glfwCreateWindowSurface(context->instance, base->glfw, nullptr, &window->surface),
        "glfwCreateWindowSurface", error));
    TXF_TRY(select_surface_format(window, error));
    TXF_TRY(select_present_mode(window, desc->no_vsync, error));

    VkSemaphoreCreateInfo semaphore_info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VK_TRY(CreateSemaphore, context->device, &semaphore_info, nullptr, &window->acquire_semaphore);
    for (size_t i = 0; i < MAX_IMAGE_COUNT; i++)
        VK_TRY(CreateSemaphore, context->device, &semaphore_info, nullptr,
               &window->render_semaphores[i]);
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                         .queueFamilyIndex = context->queue_family};
    VK_TRY(CreateCommandPool, context->device, &pool_info, nullptr, &window->pool);
    VkCommandBufferAllocateInfo allocate_info = {.sType =
                                                     VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandPool = window->pool,
                                                 .commandBufferCount = 1};
    VK_TRY(AllocateCommandBuffers, context->device, &allocate_info, &window->command_buffer);
    return TXF_OK;
}

static txf_result recreate_swapchain(vk_window *window, VkExtent2D extent, txf_error *error)
{
    const txf_vulkan_context *context = window->context;
    VkSurfaceCapabilitiesKHR capabilities;
    VK_TRY(GetPhysicalDeviceSurfaceCapabilitiesKHR, context->physical_device, window->surface,
           &capabilities);
    if (capabilities.currentExtent.width != UINT32_MAX)
        extent = capabilities.currentExtent;
    VkSwapchainCreateInfoKHR create_info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                            .surface = window->surface,
                                            .minImageCount = capabilities.minImageCount,
                                            .imageFormat = window->format.format,
                                            .imageColorSpace = window->format.colorSpace,
                                            .imageExtent = extent,
                                            .imageArrayLayers = 1,
                                            .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                            .preTransform = capabilities.currentTransform,
                                            .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                            .presentMode = window->present_mode,
                                            .clipped = VK_TRUE};
    window->DestroySwapchainKHR(context->device, window->swapchain, nullptr);
    window->swapchain = VK_NULL_HANDLE;
    window->extent = (VkExtent2D){};
    if (extent.width == 0 || extent.height == 0) /* The window has just been minimised. */
        return TXF_OK;
    VK_TRY(CreateSwapchainKHR, context->device, &create_info, nullptr, &window->swapchain);
    uint32_t image_count = MAX_IMAGE_COUNT;
    VK_TRY(GetSwapchainImagesKHR, context->device, window->swapchain, &image_count, window->images);
    window->extent = extent;
    return TXF_OK;
}

static void record_barrier(const vk_window *window, VkImage image, VkImageLayout old_layout,
                           VkImageLayout new_layout)
{
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = old_layout,
                                    .newLayout = new_layout,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    window->CmdPipelineBarrier(window->command_buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                               &barrier);
}

static void record_blit(const vk_window *window, VkImage target, txf_rect target_rect,
                        txf_image *image, uint32_t width, uint32_t height)
{
    const VkImageLayout transfer_layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    VkImageBlit region = {.srcSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                          .srcOffsets[1] = {(int32_t)width, (int32_t)height, 1},
                          .dstSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                          .dstOffsets = {{(int32_t)target_rect.x, (int32_t)target_rect.y, 0},
                                         {(int32_t)(target_rect.x + target_rect.width),
                                          (int32_t)(target_rect.y + target_rect.height), 1}}};
    record_barrier(window, target, transfer_layout, transfer_layout);
    window->CmdBlitImage(window->command_buffer, txf_vulkan_image(image), VK_IMAGE_LAYOUT_GENERAL,
                         target, transfer_layout, 1, &region,
                         target_rect.width == width ? VK_FILTER_NEAREST : VK_FILTER_LINEAR);
}

static txf_result record_frame(vk_window *window, VkImage target, txf_image *image,
                               viewport_layout layout, txf_error *error)
{
    const VkImageLayout transfer_layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const txf_image_desc *desc = txf_image_get_desc(image);
    VK_TRY(BeginCommandBuffer, window->command_buffer,
           &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    record_barrier(window, target, VK_IMAGE_LAYOUT_UNDEFINED, transfer_layout);
    window->CmdClearColorImage(window->command_buffer, target, transfer_layout,
                               &(VkClearColorValue){{0, 0, 0, 1}}, 1,
                               &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    record_blit(window, target, layout.image_rect, image, desc->width, desc->height);
    if (layout.caption)
        record_blit(window, target, layout.caption_rect, layout.caption, layout.caption_rect.width,
                    layout.caption_rect.height);
    record_barrier(window, target, transfer_layout, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    VK_TRY(EndCommandBuffer, window->command_buffer);
    return TXF_OK;
}

/* The caller holds the queue's lock. The window stays stale if the image is not presented. */
static txf_result present_frame(vk_window *window, txf_image *image, viewport_layout layout,
                                txf_error *error)
{
    const txf_vulkan_context *context = window->context;
    VK_TRY(QueueWaitIdle, context->queue);
    if (window->extent.width != layout.width || window->extent.height != layout.height)
        TXF_TRY(recreate_swapchain(window, (VkExtent2D){layout.width, layout.height}, error));
    window->base.is_stale = true;
    if (window->extent.width != layout.width || window->extent.height != layout.height)
        return TXF_OK;

    uint32_t index = 0;
    VkResult result =
        window->AcquireNextImageKHR(context->device, window->swapchain, ACQUIRE_TIMEOUT_NS,
                                    window->acquire_semaphore, VK_NULL_HANDLE, &index);
    if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) {
        TXF_TRY(record_frame(window, window->images[index], image, layout, error));
        VkSubmitInfo submit_info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                    .waitSemaphoreCount = 1,
                                    .pWaitSemaphores = &window->acquire_semaphore,
                                    .pWaitDstStageMask =
                                        &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                                    .commandBufferCount = 1,
                                    .pCommandBuffers = &window->command_buffer,
                                    .signalSemaphoreCount = 1,
                                    .pSignalSemaphores = &window->render_semaphores[index]};
        VK_TRY(QueueSubmit, context->queue, 1, &submit_info, VK_NULL_HANDLE);
        VkPresentInfoKHR present_info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                         .waitSemaphoreCount = 1,
                                         .pWaitSemaphores = &window->render_semaphores[index],
                                         .swapchainCount = 1,
                                         .pSwapchains = &window->swapchain,
                                         .pImageIndices = &index};
        result = window->QueuePresentKHR(context->queue, &present_info);
        window->base.is_stale = result < VK_SUCCESS;
    }
    if (result != VK_ERROR_OUT_OF_DATE_KHR)
        return check_result(window, result, "vkAcquireNextImageKHR or vkQueuePresentKHR", error);
    window->extent = (VkExtent2D){};
    return TXF_OK;
}

static txf_result show_image(txf_window *base, txf_image *image, viewport_layout layout,
                             txf_error *error)
{
    vk_window *window = (vk_window *)base;
    /* Unlike vkQueueWaitIdle, this applies the device's stall timeout. */
    TXF_TRY(txf_device_finish(base->device, UINT32_MAX, error));
    window->context->lock_queue(window->context->queue_user);
    txf_result result = present_frame(window, image, layout, error);
    window->context->unlock_queue(window->context->queue_user);
    return result;
}

static void close_window(txf_window *base)
{
    vk_window *window = (vk_window *)base;
    const txf_vulkan_context *context = window->context;
    /* A lost device may still be using these objects, so they are leaked in that case. */
    if (window->surface && txf_device_finish(base->device, UINT32_MAX, nullptr) == TXF_OK) {
        context->lock_queue(context->queue_user);
        window->QueueWaitIdle(context->queue);
        context->unlock_queue(context->queue_user);
        window->DestroyCommandPool(context->device, window->pool, nullptr);
        window->DestroySemaphore(context->device, window->acquire_semaphore, nullptr);
        for (size_t i = 0; i < MAX_IMAGE_COUNT; i++)
            window->DestroySemaphore(context->device, window->render_semaphores[i], nullptr);
        if (window->swapchain)
            window->DestroySwapchainKHR(context->device, window->swapchain, nullptr);
        window->DestroySurfaceKHR(context->instance, window->surface, nullptr);
    }
    txf_device_close(base->device);
}

const presenter txf_vulkan_presenter = {sizeof(vk_window), open_window, show_image, close_window};
