/* The VkFormat of each txf_format. */
#ifndef TXF_VULKAN_FORMATS_H
#define TXF_VULKAN_FORMATS_H

#include "backends/vulkan/functions.h"
#include "format/format.h"

VkFormat txf_vk_get_native_format(txf_format format);

/* Returns the format that `native_format` stores, or TXF_FORMAT_DEFAULT if there is none. With
 * `is_opaque`, 8-bit alpha is treated as padding. */
txf_format txf_vk_find_format(VkFormat native_format, bool is_opaque);

/* Returns the features of `format` with optimal tiling. */
VkFormatFeatureFlags txf_vk_get_format_features(const vk_functions *vk,
                                                VkPhysicalDevice physical_device,
                                                txf_format format);

/* Returns the set of formats that `physical_device` can sample. */
uint64_t txf_vk_get_supported_formats(const vk_functions *vk, VkPhysicalDevice physical_device);

#endif
