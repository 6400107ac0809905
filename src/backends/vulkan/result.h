/* Converts Vulkan's results to ours. */
#ifndef TXF_VULKAN_RESULT_H
#define TXF_VULKAN_RESULT_H

#include "util/error.h"

#include <vulkan/vulkan_core.h>

/* Returns TXF_OK if `result` is a success, and otherwise an error that names the
 * function `call`. */
txf_result txf_vk_check_result(VkResult result, const char *call, txf_error *error);

/* Calls `function` of the `device` in scope, and returns from the enclosing function if
 * it fails. */
#define VK_TRY(function, ...)                                                                      \
    TXF_TRY(txf_vk_check_result(device->vk.function(__VA_ARGS__), "vk" #function, error))

#endif
