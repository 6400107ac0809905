#include "run/vulkan_layer/vk_util.h"

#include "util/arithmetic.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

VkResult write_out_array(const void *items, uint32_t item_count, size_t item_size,
                         uint32_t *out_count, void *out_items, size_t out_stride)
{
    *out_count = out_items ? TXF_MIN(*out_count, item_count) : item_count;
    for (size_t i = 0; out_items && i < *out_count; i++)
        memcpy((char *)out_items + i * out_stride, (const char *)items + i * item_size, item_size);
    return *out_count < item_count ? VK_INCOMPLETE : VK_SUCCESS;
}

VkResult log_error(VkResult result, const char *format, ...)
{
    char message[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "texferry: %s\n", message);
    return result;
}

void *find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function)
{
    /* VkLayerDeviceCreateInfo starts with the same members. */
    const VkLayerInstanceCreateInfo *info = chain;
    while (info && (info->sType != type || info->function != function))
        info = info->pNext;
    return (void *)info;
}

void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *structure = chain;
    while (structure && structure->sType != type)
        structure = structure->pNext;
    return (void *)structure;
}
