/* Creates and destroys a device that texferry owns, with its instance, queues and extensions. */
#ifndef TXF_VULKAN_OPEN_H
#define TXF_VULKAN_OPEN_H

#include "backends/vulkan/device.h"

/* Implements txf_backend.open. */
txf_result txf_vk_open_device(txf_device *base, size_t index, txf_error *error);

void txf_vk_destroy_opened_device(vk_device *device);

#endif
