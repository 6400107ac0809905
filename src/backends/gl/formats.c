#include "backends/gl/formats.h"

#include "util/arithmetic.h"

static const gl_format formats[] = {
    [TXF_FORMAT_RGBA8] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_BGRA8] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_RGBX8] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_BGRX8] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_RGB8] = {GL_RGB8, GL_RGBA, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_RGBA8_SRGB] = {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_BGRA8_SRGB] = {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_RGBX8_SRGB] = {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_BGRX8_SRGB] = {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_RGB8_SRGB] = {GL_SRGB8, GL_RGBA, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_RGB10A2] = {GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, 0},
    [TXF_FORMAT_RGBA16] = {GL_RGBA16, GL_RGBA, GL_UNSIGNED_SHORT, 0},
    [TXF_FORMAT_RGBA16F] = {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, 0},
    [TXF_FORMAT_RGBA32F] = {GL_RGBA32F, GL_RGBA, GL_FLOAT, 0},
    [TXF_FORMAT_R8] = {GL_R8, GL_RED, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_RG8] = {GL_RG8, GL_RG, GL_UNSIGNED_BYTE, 0},
    [TXF_FORMAT_R16] = {GL_R16, GL_RED, GL_UNSIGNED_SHORT, 0},
    [TXF_FORMAT_R32F] = {GL_R32F, GL_RED, GL_FLOAT, 0},
    [TXF_FORMAT_D32F] = {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, 0},
    [TXF_FORMAT_BC1] = {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, .required_features = GL_HAS_S3TC},
    [TXF_FORMAT_BC1_SRGB] = {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT,
                             .required_features = GL_HAS_S3TC},
    [TXF_FORMAT_BC2] = {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, .required_features = GL_HAS_S3TC},
    [TXF_FORMAT_BC2_SRGB] = {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT,
                             .required_features = GL_HAS_S3TC},
    [TXF_FORMAT_BC3] = {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, .required_features = GL_HAS_S3TC},
    [TXF_FORMAT_BC3_SRGB] = {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT,
                             .required_features = GL_HAS_S3TC},
    [TXF_FORMAT_BC4] = {.internal_format = GL_COMPRESSED_RED_RGTC1},
    [TXF_FORMAT_BC4_SIGNED] = {.internal_format = GL_COMPRESSED_SIGNED_RED_RGTC1},
    [TXF_FORMAT_BC5] = {.internal_format = GL_COMPRESSED_RG_RGTC2},
    [TXF_FORMAT_BC5_SIGNED] = {.internal_format = GL_COMPRESSED_SIGNED_RG_RGTC2},
    [TXF_FORMAT_BC6H] = {.internal_format = GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT},
    [TXF_FORMAT_BC6H_SIGNED] = {.internal_format = GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT},
    [TXF_FORMAT_BC7] = {.internal_format = GL_COMPRESSED_RGBA_BPTC_UNORM},
    [TXF_FORMAT_BC7_SRGB] = {.internal_format = GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM},
};
static_assert(TXF_COUNT(formats) == TXF_FORMAT_COUNT, "every format needs a row");

/* Other internal formats that an application's texture may report. */
static const struct {
    GLenum alias, internal_format;
} aliases[] = {
    {GL_RGBA, GL_RGBA8},
    {GL_RGB, GL_RGB8},
    {GL_SRGB_ALPHA, GL_SRGB8_ALPHA8},
    {GL_SRGB, GL_SRGB8},
    {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_COMPRESSED_RGBA_S3TC_DXT1_EXT},
    {GL_COMPRESSED_SRGB_S3TC_DXT1_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT},
};

const gl_format *txf_gl_get_format(txf_format format)
{
    return &formats[format];
}

txf_format txf_gl_find_format(GLenum internal_format)
{
    for (size_t i = 0; i < TXF_COUNT(aliases); i++) {
        if (aliases[i].alias == internal_format)
            internal_format = aliases[i].internal_format;
    }
    for (txf_format format = 1; format < TXF_FORMAT_COUNT; format++) {
        if (formats[format].internal_format == internal_format)
            return format;
    }
    return TXF_FORMAT_DEFAULT;
}

static uint32_t get_required_features(txf_format format)
{
    if (txf_format_get_info(format)->compatibility_class == TXF_FORMAT_RGBA8)
        return txf_format_has_flag(format, TXF_FORMAT_FLAG_SRGB) ? GL_HAS_PIXEL_BUFFERS : 0;
    if (!txf_format_has_flag(format, TXF_FORMAT_FLAG_DEPTH | TXF_FORMAT_FLAG_COMPRESSED))
        return GL_HAS_EXTENDED_FORMATS;
    return GL_HAS_SUB_IMAGES | GL_HAS_TEXTURE_STORAGE;
}

uint64_t txf_gl_get_supported_formats(const gl_device *device)
{
    uint64_t format_set = 0;
    for (txf_format format = 1; format < TXF_FORMAT_COUNT; format++) {
        uint32_t features = get_required_features(format) | formats[format].required_features;
        if (gl_has_features(device, features))
            format_set |= txf_format_to_bit(format);
    }
    return format_set;
}
