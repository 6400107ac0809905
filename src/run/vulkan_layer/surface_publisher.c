#include "run/vulkan_layer/surface_publisher.h"

#include "run/vulkan_layer/queue.h"
#include "run/vulkan_layer/vk_util.h"

static void release_images(void *user)
{
    layer_surface *surface = user;
    for (layer_swapchain *swapchain = surface->swapchains; swapchain; swapchain = swapchain->next) {
        for (uint32_t i = 0; i < swapchain->image_count; i++) {
            txf_image_destroy(swapchain->images[i].wrapped);
            swapchain->images[i].wrapped = nullptr;
        }
    }
    surface->device = nullptr;
    surface->queue = nullptr;
}

void init_surface_publisher(layer_surface *surface)
{
    publisher_desc desc = {.connection = surface->window.connection,
                           .window_id = surface->window.id,
                           .release_images = release_images,
                           .user = surface};
    publisher_init(&surface->publisher, &desc);
}

static viewer_command to_viewer_mode(VkPresentModeKHR present_mode)
{
    if (present_mode == VK_PRESENT_MODE_IMMEDIATE_KHR)
        return VIEWER_MODE_IMMEDIATE;
    return present_mode == VK_PRESENT_MODE_MAILBOX_KHR ? VIEWER_MODE_MAILBOX : VIEWER_MODE_FIFO;
}

VkResult start_surface_viewer(layer_surface *surface, VkPhysicalDevice gpu,
                              VkPresentModeKHR present_mode)
{
    char display_name[128];
    x11_window_get_display_name(&surface->window, display_name, sizeof display_name);
    txf_uuid_text gpu_uuid = get_gpu_uuid(gpu);
    txf_error error;
    if (publisher_start_viewer(&surface->publisher, to_viewer_mode(present_mode), display_name,
                               gpu_uuid.digits, &error) == TXF_OK)
        return VK_SUCCESS;
    return log_error(VK_ERROR_INITIALIZATION_FAILED, "vkCreateSwapchainKHR failed: %s",
                     error.message);
}

static txf_result open_stream(layer_surface *surface, layer_device *device, layer_queue *queue,
                              txf_error *error)
{
    publisher_close_stream(&surface->publisher);
    txf_vulkan_context context = device->context;
    context.queue = queue->handle;
    context.queue_family = queue->family_index;
    context.lock_queue = lock_queue;
    context.unlock_queue = unlock_queue;
    context.queue_user = queue;
    surface->device = device;
    surface->queue = queue;
    txf_device *adopted_device = txf_vulkan_adopt(&context, nullptr, error);
    return adopted_device ? publisher_open_stream(&surface->publisher, adopted_device, error)
                          : error->code;
}

static txf_image *wrap_image(const layer_swapchain *swapchain, uint32_t image_index,
                             txf_error *error)
{
    /* Only transfer usage is declared, because the application's list of view formats does not
     * include those of the library's views. */
    txf_vulkan_image_desc desc = {.image = swapchain->images[image_index].handle,
                                  .width = swapchain->image_info.extent.width,
                                  .height = swapchain->image_info.extent.height,
                                  .format = swapchain->image_info.format,
                                  .opaque = true,
                                  .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
                                  .layout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    return txf_vulkan_wrap(swapchain->surface->publisher.device, &desc, error);
}

static txf_result send_image(layer_swapchain *swapchain, layer_device *device, layer_queue *queue,
                             uint32_t image_index, txf_error *error)
{
    layer_surface *surface = swapchain->surface;
    TXF_TRY(publisher_check_viewer(&surface->publisher, error));
    if (!surface->publisher.stream || surface->queue != queue)
        TXF_TRY(open_stream(surface, device, queue, error));
    txf_image **image = &swapchain->images[image_index].wrapped;
    if (!*image)
        *image = wrap_image(swapchain, image_index, error);
    return *image ? publisher_send_frame(&surface->publisher, *image, error) : error->code;
}

VkResult publish_swapchain_image(layer_swapchain *swapchain, layer_device *device,
                                 layer_queue *queue, uint32_t image_index)
{
    txf_error error;
    txf_result result = send_image(swapchain, device, queue, image_index, &error);
    if (result == TXF_OK)
        return VK_SUCCESS;
    return log_error(result == TXF_ERROR_DEVICE_LOST ? VK_ERROR_DEVICE_LOST
                                                     : VK_ERROR_SURFACE_LOST_KHR,
                     "vkQueuePresentKHR failed: %s", error.message);
}
