#include "backends/vulkan/image.h"

#include "backends/vulkan/formats.h"
#include "backends/vulkan/memory.h"

bool txf_vk_has_storage_view(txf_format format)
{
    uint32_t pixel_bytes = txf_format_get_info(format)->packet_block_bytes;
    return (pixel_bytes == 4 || pixel_bytes == 8) &&
           !txf_format_has_flag(format, TXF_FORMAT_FLAG_DEPTH | TXF_FORMAT_FLAG_COMPRESSED);
}

VkImageSubresourceLayers txf_vk_get_subresource(txf_format format, uint32_t level, uint32_t layer)
{
    return (VkImageSubresourceLayers){txf_format_has_flag(format, TXF_FORMAT_FLAG_DEPTH)
                                          ? VK_IMAGE_ASPECT_DEPTH_BIT
                                          : VK_IMAGE_ASPECT_COLOR_BIT,
                                      level, layer, 1};
}

static VkImageSubresourceRange get_subresource_range(const vk_image *image)
{
    return (VkImageSubresourceRange){image->subresource.aspectMask, image->subresource.mipLevel, 1,
                                     image->subresource.baseArrayLayer, 1};
}

static VkImageUsageFlags get_usage(VkFormatFeatureFlags features)
{
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                              VK_IMAGE_USAGE_SAMPLED_BIT;
    if (features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)
        usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    if (features & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT)
        usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    if (features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)
        usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    return usage;
}

txf_result txf_vk_create_storage_view(vk_device *device, vk_image *image, txf_error *error)
{
    VkImageViewUsageCreateInfo usage = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
                                        .usage = VK_IMAGE_USAGE_STORAGE_BIT};
    VkImageViewCreateInfo view_info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext = device->version >= VK_API_VERSION_1_1 ? &usage : nullptr,
        .image = image->handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = txf_get_shader_variant(&image->base) == TXF_VARIANT_IMAGE_64_BIT
                      ? VK_FORMAT_R16G16B16A16_UINT
                      : VK_FORMAT_R32_UINT,
        .subresourceRange = get_subresource_range(image)};
    VK_TRY(CreateImageView, device->handle, &view_info, nullptr, &image->storage_view);
    image->base.is_storage_compatible = true;
    return TXF_OK;
}

txf_result txf_vk_image_create(txf_image *base, txf_error *error)
{
    vk_image *image = (vk_image *)base;
    vk_device *device = (vk_device *)base->object.device;
    txf_format format = base->desc.format;
    VkImageUsageFlags usage =
        get_usage(txf_vk_get_format_features(&device->vk, device->context.physical_device, format));
    bool is_storage = txf_vk_has_storage_view(format) && (usage & VK_IMAGE_USAGE_STORAGE_BIT);
    image->subresource = txf_vk_get_subresource(format, 0, 0);
    vk_sharing_mode sharing = txf_vk_get_sharing_mode(device);
    VkImageCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .flags = is_storage ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0U,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = txf_vk_get_native_format(format),
                                     .extent = {base->desc.width, base->desc.height, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = usage,
                                     .sharingMode = sharing.mode,
                                     .queueFamilyIndexCount = sharing.family_count,
                                     .pQueueFamilyIndices = sharing.families};
    VK_TRY(CreateImage, device->handle, &create_info, nullptr, &image->handle);
    VkMemoryRequirements requirements;
    device->vk.GetImageMemoryRequirements(device->handle, image->handle, &requirements);
    TXF_TRY(txf_vk_allocate_memory(device, requirements, false, &(VkMemoryAllocateInfo){},
                                   &image->memory, error));
    VK_TRY(BindImageMemory, device->handle, image->handle, image->memory, 0);
    if (is_storage)
        TXF_TRY(txf_vk_create_storage_view(device, image, error));

    txf_job *job = nullptr;
    TXF_TRY(txf_job_begin(&device->base, nullptr, &job, error));
    txf_vk_transition_image((vk_job *)job, image, VK_IMAGE_LAYOUT_UNDEFINED,
                            VK_IMAGE_LAYOUT_GENERAL);
    return txf_job_submit(job, error);
}

void txf_vk_image_destroy(txf_image *base)
{
    vk_image *image = (vk_image *)base;
    vk_device *device = (vk_device *)base->object.device;
    device->vk.DestroyImageView(device->handle, image->storage_view, nullptr);
    if (!image->is_wrapped) {
        device->vk.DestroyImage(device->handle, image->handle, nullptr);
        device->vk.FreeMemory(device->handle, image->memory, nullptr);
    }
}

void txf_vk_record_image_barrier(vk_job *job, const vk_image *image, VkImageLayout from,
                                 VkImageLayout to, uint32_t from_family, uint32_t to_family)
{
    const vk_device *device = (vk_device *)job->base.device;
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .srcQueueFamilyIndex = from_family,
                                    .dstQueueFamilyIndex = to_family,
                                    .image = image->handle,
                                    .subresourceRange = get_subresource_range(image)};
    device->vk.CmdPipelineBarrier(job->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                  VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                                  &barrier);
}

void txf_vk_transition_image(vk_job *job, const vk_image *image, VkImageLayout from,
                             VkImageLayout to)
{
    if (from != to)
        txf_vk_record_image_barrier(job, image, from, to, VK_QUEUE_FAMILY_IGNORED,
                                    VK_QUEUE_FAMILY_IGNORED);
}
