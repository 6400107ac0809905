/* Connects a Vulkan surface to its API-neutral publisher. */
#ifndef TXF_RUN_VULKAN_LAYER_SURFACE_PUBLISHER_H
#define TXF_RUN_VULKAN_LAYER_SURFACE_PUBLISHER_H

#include "run/vulkan_layer/swapchain.h"

/* The window of `surface` must be initialized. */
void init_surface_publisher(layer_surface *surface);

/* Ensures that a viewer is ready to draw frames from `gpu` with `present_mode`. */
[[nodiscard]] VkResult start_surface_viewer(layer_surface *surface, VkPhysicalDevice gpu,
                                            VkPresentModeKHR present_mode);

/* Sends the image at `image_index`, after the work that is already submitted to `queue`. */
[[nodiscard]] VkResult publish_swapchain_image(layer_swapchain *swapchain, layer_device *device,
                                               layer_queue *queue, uint32_t image_index);

#endif
