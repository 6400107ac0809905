/* X11 surfaces, and the capabilities that the layer reports for them. */
#ifndef TXF_RUN_VULKAN_LAYER_SURFACE_H
#define TXF_RUN_VULKAN_LAYER_SURFACE_H

#include "run/publisher.h"
#include "run/vulkan_layer/device.h"
#include "run/vulkan_layer/x11_window.h"

typedef struct layer_surface {
    object_entry entry;
    x11_window window;
    window_publisher publisher;
    /* The queue that presented last, which the publisher has adopted, and its device. */
    layer_device *device;
    layer_queue *queue;
    struct layer_swapchain *swapchains;
} layer_surface;

/* Returns null for a surface of another window system. */
static inline layer_surface *find_surface(VkSurfaceKHR handle)
{
    return object_map_find(VK_OBJECT_TYPE_SURFACE_KHR, (uint64_t)handle);
}

/* Like x11_window_update_size, but returns VK_ERROR_SURFACE_LOST_KHR if the window is destroyed. */
VkResult update_surface_size(layer_surface *surface, bool should_wait);

bool is_surface_format(VkFormat format);

#endif
