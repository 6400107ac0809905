#include "backends/d3d11/formats.h"

#define ROW(name, family, type, view, channel_count)                                               \
    [TXF_FORMAT_##name] = {DXGI_FORMAT_##family##_##type, DXGI_FORMAT_##family##_TYPELESS,         \
                           DXGI_FORMAT_##view, channel_count}
#define COLOUR(name, family)                                                                       \
    ROW(name, family, UNORM, family##_UNORM, 4),                                                   \
        ROW(name##_SRGB, family, UNORM_SRGB, family##_UNORM, 4)
#define INTEGER(name, family, type, channel_count)                                                 \
    ROW(name, family, type, family##_UINT, channel_count)
#define BLOCK_64_BIT(name, family, type) ROW(name, family, type, R16G16B16A16_UINT, 4)
#define BLOCK_128_BIT(name, family, type) ROW(name, family, type, R32G32B32A32_UINT, 4)

/* There is no depth format, because Direct3D cannot copy a rectangle of one. Where rows have the
 * same typed format, txf_d3d_find_format returns the first. */
const d3d_format txf_d3d_formats[TXF_FORMAT_COUNT] = {
    COLOUR(RGBA8, R8G8B8A8),
    COLOUR(BGRA8, B8G8R8A8),
    COLOUR(RGBX8, R8G8B8A8),
    COLOUR(BGRX8, B8G8R8A8),
    COLOUR(RGB8, R8G8B8A8),
    INTEGER(RGB10A2, R10G10B10A2, UNORM, 4),
    INTEGER(RGBA16, R16G16B16A16, UNORM, 4),
    INTEGER(RGBA16F, R16G16B16A16, FLOAT, 4),
    INTEGER(RGBA32F, R32G32B32A32, FLOAT, 4),
    INTEGER(R8, R8, UNORM, 1),
    INTEGER(RG8, R8G8, UNORM, 2),
    INTEGER(R16, R16, UNORM, 1),
    INTEGER(R32F, R32, FLOAT, 1),
    BLOCK_64_BIT(BC1, BC1, UNORM),
    BLOCK_64_BIT(BC1_SRGB, BC1, UNORM_SRGB),
    BLOCK_128_BIT(BC2, BC2, UNORM),
    BLOCK_128_BIT(BC2_SRGB, BC2, UNORM_SRGB),
    BLOCK_128_BIT(BC3, BC3, UNORM),
    BLOCK_128_BIT(BC3_SRGB, BC3, UNORM_SRGB),
    BLOCK_64_BIT(BC4, BC4, UNORM),
    BLOCK_64_BIT(BC4_SIGNED, BC4, SNORM),
    BLOCK_128_BIT(BC5, BC5, UNORM),
    BLOCK_128_BIT(BC5_SIGNED, BC5, SNORM),
    BLOCK_128_BIT(BC6H, BC6H, UF16),
    BLOCK_128_BIT(BC6H_SIGNED, BC6H, SF16),
    BLOCK_128_BIT(BC7, BC7, UNORM),
    BLOCK_128_BIT(BC7_SRGB, BC7, UNORM_SRGB),
};

bool txf_d3d_has_format_support(ID3D11Device1 *device, DXGI_FORMAT format, UINT support_flags)
{
    UINT supported_flags = 0;
    return format != DXGI_FORMAT_UNKNOWN &&
           SUCCEEDED(ID3D11Device1_CheckFormatSupport(device, format, &supported_flags)) &&
           (supported_flags & support_flags);
}

uint64_t txf_d3d_get_supported_formats(ID3D11Device1 *device)
{
    uint64_t formats = 0;
    for (txf_format format = 1; format < TXF_FORMAT_COUNT; format++) {
        if (txf_d3d_has_format_support(device, txf_d3d_formats[format].typed,
                                       D3D11_FORMAT_SUPPORT_TEXTURE2D))
            formats |= txf_format_to_bit(format);
    }
    return formats;
}

txf_format txf_d3d_find_format(DXGI_FORMAT native_format)
{
    for (txf_format format = 1; format < TXF_FORMAT_COUNT; format++) {
        if (txf_d3d_formats[format].typed == native_format)
            return format;
    }
    return TXF_FORMAT_DEFAULT;
}
