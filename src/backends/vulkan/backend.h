/* The Vulkan back end. */
#ifndef TXF_BACKENDS_VULKAN_BACKEND_H
#define TXF_BACKENDS_VULKAN_BACKEND_H

#include "gpu/backend.h"

extern const txf_backend txf_vulkan_backend;

/* Converts the application's descriptor, which may be null and must outlive the result. */
txf_sync txf_vk_convert_sync(const struct txf_vulkan_sync *vulkan_sync);

#endif
