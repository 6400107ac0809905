#include "backends/vulkan/result.h"

txf_result txf_vk_check_result(VkResult result, const char *call, txf_error *error)
{
    switch (result) {
    case VK_SUCCESS:
    case VK_INCOMPLETE:
        return TXF_OK;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "%s ran out of host memory", call);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "%s ran out of GPU memory", call);
    case VK_ERROR_DEVICE_LOST:
        return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST, "%s reported that the device is lost", call);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "no Vulkan driver is installed");
    case VK_ERROR_LAYER_NOT_PRESENT:
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "debugging needs Vulkan's validation layer, which is not installed");
    default:
        return TXF_FAIL(error, TXF_ERROR_DRIVER, "%s failed with VkResult %d", call, (int)result);
    }
}
