/* Serializes the application's use of its queues with the layer's. */
#ifndef TXF_RUN_VULKAN_LAYER_QUEUE_H
#define TXF_RUN_VULKAN_LAYER_QUEUE_H

#include "run/vulkan_layer/device.h"

/* Returns null for a protected queue, which the layer never uses. */
layer_queue *find_queue(layer_device *device, VkQueue handle);

/* `queue` is a layer_queue or null. These also serve as txf_vulkan_context's callbacks. */
void lock_queue(void *queue);
void unlock_queue(void *queue);

#endif
