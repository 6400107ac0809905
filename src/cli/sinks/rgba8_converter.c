#include "cli/sinks/rgba8_converter.h"

#include "cli/image_copy.h"
#include "format/format.h"
#include "util/arithmetic.h"
#include "util/error.h"

#include <math.h>

typedef float (*channel_reader)(const uint8_t *pixel, size_t channel);

static float read_unorm8(const uint8_t *pixel, size_t channel)
{
    return (float)pixel[channel] / 255;
}

static float read_unorm10(const uint8_t *pixel, size_t channel)
{
    uint32_t word = *(const uint32_t *)pixel;
    return (float)(word >> 10 * channel & 1023) / (channel == 3 ? 3.0F : 1023.0F);
}

static float read_unorm16(const uint8_t *pixel, size_t channel)
{
    return (float)((const uint16_t *)pixel)[channel] / 65535;
}

/* Negative and subnormal values are not decoded exactly, because they all become 0 in 8 bits.
 * _Float16 is avoided because Clang and MinGW's libgcc disagree on its calling convention. */
static float read_float16(const uint8_t *pixel, size_t channel)
{
    uint16_t bits = ((const uint16_t *)pixel)[channel];
    return bits >> 15 ? 0 : ldexpf((float)(1024 + bits % 1024), (bits >> 10) - 25);
}

static float read_float32(const uint8_t *pixel, size_t channel)
{
    return ((const float *)pixel)[channel];
}

static channel_reader get_channel_reader(txf_format format)
{
    bool is_float = txf_format_has_flag(format, TXF_FORMAT_FLAG_FLOAT);
    if (txf_format_has_flag(format, TXF_FORMAT_FLAG_16_BIT))
        return is_float ? read_float16 : read_unorm16;
    if (txf_format_has_flag(format, TXF_FORMAT_FLAG_10_BIT))
        return read_unorm10;
    return is_float ? read_float32 : read_unorm8;
}

/* 16-bit image files take this path for every frame, so it avoids floating point. */
static void convert_rgba16_row(uint8_t *restrict output, const uint16_t *restrict input,
                               uint32_t width)
{
    for (size_t x = 0; x < width; x++) {
        for (size_t i = 4 * x; i < 4 * x + 4; i++)
            output[i] = (uint8_t)((input[i] * 255U + 32895) >> 16); /* Rounds input[i] / 257. */
    }
}

static void convert_row(uint8_t *output, const uint8_t *input, uint32_t width, txf_format format)
{
    if (format == TXF_FORMAT_RGBA16) {
        convert_rgba16_row(output, (const uint16_t *)input, width);
        return;
    }
    const txf_format_info *info = txf_format_get_info(format);
    channel_reader read_channel = get_channel_reader(format);
    for (uint32_t x = 0; x < width; x++, input += info->memory_block_bytes) {
        for (size_t channel = 0; channel < 4; channel++) {
            float value = channel == 3 ? 1.0F : 0.0F;
            if (channel < info->channel_count)
                value = read_channel(input, channel);
            else if (info->channel_count == 1 && channel < 3)
                value = read_channel(input, 0);
            *output++ = value > 0 ? (uint8_t)lrintf(TXF_MIN(value, 1) * 255) : 0;
        }
    }
}

/* Replaces `*image` with a copy, unless it is already in host memory and has `format`. */
static txf_result read_back_image(rgba8_converter *converter, txf_image **image, txf_format format,
                                  txf_error *error)
{
    const txf_image_desc *desc = txf_image_get_desc(*image);
    if (desc->pixels && desc->format == format)
        return TXF_OK;
    TXF_TRY(copy_to_device(&converter->readback, converter->cpu, *image, format, error));
    *image = converter->readback;
    return TXF_OK;
}

txf_result convert_to_rgba8(rgba8_converter *converter, txf_image **image, txf_error *error)
{
    txf_format format = txf_image_get_desc(*image)->format;
    if (txf_format_has_flag(format, TXF_FORMAT_FLAG_COMPRESSED))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "cannot convert format %s to rgba8; only a share accepts compressed frames",
                        txf_format_name(format));
    bool can_copy_to_rgba8 = txf_format_get_info(format)->compatibility_class == TXF_FORMAT_RGBA8;
    txf_format readback_format = can_copy_to_rgba8 ? TXF_FORMAT_RGBA8 : format;
    TXF_TRY(read_back_image(converter, image, readback_format, error));
    if (can_copy_to_rgba8)
        return TXF_OK;
    TXF_TRY(ensure_image(&converter->converted, converter->cpu, *image, TXF_FORMAT_RGBA8, error));
    const txf_image_desc *input = txf_image_get_desc(*image);
    const txf_image_desc *output = txf_image_get_desc(converter->converted);
    for (uint32_t y = 0; y < output->height; y++)
        convert_row((uint8_t *)output->pixels + y * output->pitch,
                    (uint8_t *)input->pixels + y * input->pitch, output->width, format);
    *image = converter->converted;
    return TXF_OK;
}

txf_result convert_for_png(rgba8_converter *converter, txf_image **image, txf_error *error)
{
    if (txf_image_get_desc(*image)->format == TXF_FORMAT_RGBA16)
        return read_back_image(converter, image, TXF_FORMAT_RGBA16, error);
    return convert_to_rgba8(converter, image, error);
}

void rgba8_converter_destroy(rgba8_converter *converter)
{
    txf_image_destroy(converter->readback);
    txf_image_destroy(converter->converted);
}
