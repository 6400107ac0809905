/* The codec's compute pipelines. Each is created on first use. */
#ifndef TXF_VULKAN_KERNELS_H
#define TXF_VULKAN_KERNELS_H

#include "backends/vulkan/device.h"

/* Implements txf_backend.dispatch. */
void txf_vk_dispatch(txf_job *base, const txf_dispatch *dispatch);

void txf_vk_destroy_kernels(vk_device *device);

#endif
