/* The public functions that wrap an application's image, and that expose an image's handle. */
#include "backends/vulkan/backend.h"
#include "backends/vulkan/formats.h"
#include "backends/vulkan/image.h"

static txf_result get_image_desc(const txf_device *device, const txf_vulkan_image_desc *desc,
                                 txf_image_desc *image_desc, txf_error *error)
{
    if (!device || device->backend != &txf_vulkan_backend || !desc || !desc->image)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "txf_vulkan_wrap needs a Vulkan device and a VkImage");
    *image_desc = (txf_image_desc){.width = desc->width, .height = desc->height};
    image_desc->format = txf_vk_find_format(desc->format, desc->opaque);
    if (image_desc->format)
        return TXF_OK;
    txf_set_error(error, TXF_ERROR_UNSUPPORTED, "cannot wrap VkFormat %d; the formats are",
                  (int)desc->format);
    txf_format_append_names(device->info.formats, error);
    return TXF_ERROR_UNSUPPORTED;
}

txf_image *txf_vulkan_wrap(txf_device *device, const txf_vulkan_image_desc *desc, txf_error *error)
{
    txf_image_desc image_desc;
    if (get_image_desc(device, desc, &image_desc, error) != TXF_OK)
        return nullptr;
    vk_image *image = (vk_image *)txf_image_create_base(device, &image_desc, error);
    if (!image)
        return nullptr;
    image->is_wrapped = true;
    image->handle = desc->image;
    image->subresource = txf_vk_get_subresource(image_desc.format, desc->level, desc->layer);
    image->default_layout = desc->layout ? desc->layout : VK_IMAGE_LAYOUT_GENERAL;
    if (!(desc->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT))
        image->base.unreadable_reason = "it lacks VK_IMAGE_USAGE_TRANSFER_SRC_BIT";
    if (!(desc->usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT))
        image->base.unwritable_reason = "it lacks VK_IMAGE_USAGE_TRANSFER_DST_BIT";
    if (txf_vk_has_storage_view(image_desc.format) && (desc->usage & VK_IMAGE_USAGE_STORAGE_BIT) &&
        (desc->flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) &&
        txf_vk_create_storage_view((vk_device *)device, image, error) != TXF_OK) {
        txf_image_release(&image->base);
        return nullptr;
    }
    return &image->base;
}

VkImage txf_vulkan_image(const txf_image *image)
{
    bool is_vulkan_image = image && image->object.device->backend == &txf_vulkan_backend;
    return is_vulkan_image ? ((const vk_image *)image)->handle : VK_NULL_HANDLE;
}
