/* Helpers for Vulkan's output arrays, pNext chains and errors. */
#ifndef TXF_RUN_VULKAN_LAYER_VK_UTIL_H
#define TXF_RUN_VULKAN_LAYER_VK_UTIL_H

#include "util/error.h"

#include <vulkan/vk_layer.h>

/* Implements Vulkan's two-call enumeration of `items`. If `out_items` is null it only sets
 * `*out_count`. Otherwise it writes up to `*out_count` items, `out_stride` bytes apart. */
VkResult write_out_array(const void *items, uint32_t item_count, size_t item_size,
                         uint32_t *out_count, void *out_items, size_t out_stride);

/* Prints a message on standard error, as the application sees only `result`, and returns that. */
VkResult log_error(VkResult result, const char *format, ...) TXF_PRINTF(2, 3);

/* Returns the loader's create info of `type` for `function` in `chain`, or null. */
void *find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function);

/* Returns the first structure of `type` in `chain`, or null. */
void *find_in_chain(const void *chain, VkStructureType type);

#endif
