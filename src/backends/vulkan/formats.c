#include "backends/vulkan/formats.h"

static const VkFormat native_formats[TXF_FORMAT_COUNT] = {
    [TXF_FORMAT_RGBA8] = VK_FORMAT_R8G8B8A8_UNORM,
    [TXF_FORMAT_BGRA8] = VK_FORMAT_B8G8R8A8_UNORM,
    [TXF_FORMAT_RGBX8] = VK_FORMAT_R8G8B8A8_UNORM,
    [TXF_FORMAT_BGRX8] = VK_FORMAT_B8G8R8A8_UNORM,
    [TXF_FORMAT_RGB8] = VK_FORMAT_R8G8B8A8_UNORM,
    [TXF_FORMAT_RGBA8_SRGB] = VK_FORMAT_R8G8B8A8_SRGB,
    [TXF_FORMAT_BGRA8_SRGB] = VK_FORMAT_B8G8R8A8_SRGB,
    [TXF_FORMAT_RGBX8_SRGB] = VK_FORMAT_R8G8B8A8_SRGB,
    [TXF_FORMAT_BGRX8_SRGB] = VK_FORMAT_B8G8R8A8_SRGB,
    [TXF_FORMAT_RGB8_SRGB] = VK_FORMAT_R8G8B8A8_SRGB,
    [TXF_FORMAT_RGB10A2] = VK_FORMAT_A2B10G10R10_UNORM_PACK32,
    [TXF_FORMAT_RGBA16] = VK_FORMAT_R16G16B16A16_UNORM,
    [TXF_FORMAT_RGBA16F] = VK_FORMAT_R16G16B16A16_SFLOAT,
    [TXF_FORMAT_RGBA32F] = VK_FORMAT_R32G32B32A32_SFLOAT,
    [TXF_FORMAT_R8] = VK_FORMAT_R8_UNORM,
    [TXF_FORMAT_RG8] = VK_FORMAT_R8G8_UNORM,
    [TXF_FORMAT_R16] = VK_FORMAT_R16_UNORM,
    [TXF_FORMAT_R32F] = VK_FORMAT_R32_SFLOAT,
    [TXF_FORMAT_D32F] = VK_FORMAT_D32_SFLOAT,
    [TXF_FORMAT_BC1] = VK_FORMAT_BC1_RGBA_UNORM_BLOCK,
    [TXF_FORMAT_BC1_SRGB] = VK_FORMAT_BC1_RGBA_SRGB_BLOCK,
    [TXF_FORMAT_BC2] = VK_FORMAT_BC2_UNORM_BLOCK,
    [TXF_FORMAT_BC2_SRGB] = VK_FORMAT_BC2_SRGB_BLOCK,
    [TXF_FORMAT_BC3] = VK_FORMAT_BC3_UNORM_BLOCK,
    [TXF_FORMAT_BC3_SRGB] = VK_FORMAT_BC3_SRGB_BLOCK,
    [TXF_FORMAT_BC4] = VK_FORMAT_BC4_UNORM_BLOCK,
    [TXF_FORMAT_BC4_SIGNED] = VK_FORMAT_BC4_SNORM_BLOCK,
    [TXF_FORMAT_BC5] = VK_FORMAT_BC5_UNORM_BLOCK,
    [TXF_FORMAT_BC5_SIGNED] = VK_FORMAT_BC5_SNORM_BLOCK,
    [TXF_FORMAT_BC6H] = VK_FORMAT_BC6H_UFLOAT_BLOCK,
    [TXF_FORMAT_BC6H_SIGNED] = VK_FORMAT_BC6H_SFLOAT_BLOCK,
    [TXF_FORMAT_BC7] = VK_FORMAT_BC7_UNORM_BLOCK,
    [TXF_FORMAT_BC7_SRGB] = VK_FORMAT_BC7_SRGB_BLOCK,
};

VkFormat txf_vk_get_native_format(txf_format format)
{
    return native_formats[format];
}

txf_format txf_vk_find_format(VkFormat native_format, bool is_opaque)
{
    /* BC1 has the same blocks with and without alpha. */
    if (native_format == VK_FORMAT_BC1_RGB_UNORM_BLOCK)
        native_format = VK_FORMAT_BC1_RGBA_UNORM_BLOCK;
    if (native_format == VK_FORMAT_BC1_RGB_SRGB_BLOCK)
        native_format = VK_FORMAT_BC1_RGBA_SRGB_BLOCK;
    txf_format match = TXF_FORMAT_DEFAULT;
    for (txf_format format = 1; format < TXF_FORMAT_COUNT; format++) {
        bool has_padding_byte =
            txf_format_has_flag(format, TXF_FORMAT_FLAG_PADDED) && txf_format_is_4x8_bit(format);
        if (native_formats[format] == native_format && (!match || (is_opaque && has_padding_byte)))
            match = format;
    }
    return match;
}

VkFormatFeatureFlags txf_vk_get_format_features(const vk_functions *vk,
                                                VkPhysicalDevice physical_device, txf_format format)
{
    VkFormatProperties properties;
    vk->GetPhysicalDeviceFormatProperties(physical_device, native_formats[format], &properties);
    return properties.optimalTilingFeatures;
}

uint64_t txf_vk_get_supported_formats(const vk_functions *vk, VkPhysicalDevice physical_device)
{
    uint64_t formats = 0;
    for (txf_format format = 1; format < TXF_FORMAT_COUNT; format++) {
        if (txf_vk_get_format_features(vk, physical_device, format) &
            VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)
            formats |= txf_format_to_bit(format);
    }
    return formats;
}
