#include "support/raw_image.h"

#include "format/format.h"
#include "support/test_image.h"

static txf_rect get_block_rect(const txf_image_desc *desc)
{
    return txf_format_to_blocks(desc->format, (txf_rect){0, 0, desc->width, desc->height});
}

static size_t get_byte_count(const txf_image_desc *desc)
{
    return desc->pitch * get_block_rect(desc).height;
}

static txf_image *create_matching_image(txf_device *device, const txf_image_desc *source_desc)
{
    txf_image_desc desc = {
        .width = source_desc->width, .height = source_desc->height, .format = source_desc->format};
    txf_image *image = txf_image_create(device, &desc, &error);
    ASSERT(image);
    return image;
}

void raw_image_randomize(txf_image *pattern, uint64_t seed)
{
    const txf_image_desc *desc = txf_image_get_desc(pattern);
    uint8_t *bytes = desc->pixels;
    for (size_t i = 0; i < get_byte_count(desc); i++) {
        bool is_low_entropy = i % desc->pitch >= 256; /* This makes some tiles compressible. */
        bytes[i] = (uint8_t)(get_random_below(&seed, is_low_entropy ? 4 : 256) - 2);
        if (desc->format == TXF_FORMAT_D32F && i % 4 == 3)
            bytes[i] = 0x3E; /* The exponent of a value from 0.125 to 0.5. */
    }
}

txf_image *raw_image_create(txf_image_desc desc, uint64_t seed)
{
    txf_image *pattern = create_matching_image(cpu, &desc);
    raw_image_randomize(pattern, seed);
    return pattern;
}

txf_image *raw_image_upload(txf_device *device, txf_image *source)
{
    txf_image *image = create_matching_image(device, txf_image_get_desc(source));
    ASSERT_OK(txf_copy(image, source, &(txf_copy_options){.routes = TXF_ROUTE_STAGED}, &error));
    return image;
}

void raw_image_paste(txf_image *to, uint32_t x, uint32_t y, txf_image *from, txf_rect rect,
                     bool flip)
{
    const txf_image_desc *target = txf_image_get_desc(to);
    const txf_image_desc *source = txf_image_get_desc(from);
    const txf_format_info *format = txf_format_get_info(source->format);
    size_t block_bytes = format->memory_block_bytes;
    txf_rect blocks = txf_format_to_blocks(source->format, rect);
    for (size_t row = 0; row < blocks.height; row++)
        memcpy((char *)target->pixels +
                   (y / format->block_size + (flip ? blocks.height - 1 - row : row)) *
                       target->pitch +
                   x / format->block_size * block_bytes,
               (char *)source->pixels + (blocks.y + row) * source->pitch + blocks.x * block_bytes,
               blocks.width * block_bytes);
}

void expect_raw_image(txf_image *image, txf_image *pattern)
{
    const txf_image_desc *desc = txf_image_get_desc(pattern);
    ASSERT(txf_image_get_desc(image)->format == desc->format);
    txf_image *actual = raw_image_upload(cpu, image);
    const uint8_t *actual_bytes = txf_image_get_desc(actual)->pixels;
    const uint8_t *expected_bytes = desc->pixels;
    bool is_padded = txf_format_has_flag(desc->format, TXF_FORMAT_FLAG_PADDED) &&
                     !txf_format_has_flag(desc->format, TXF_FORMAT_FLAG_24_BIT);
    for (size_t i = 0; i < get_byte_count(desc); i++) {
        if (actual_bytes[i] != expected_bytes[i] && !(is_padded && i % 4 == 3))
            FAIL("%s of %ux%u: byte %zu of row %zu is %02X, expected %02X",
                 txf_format_name(desc->format), desc->width, desc->height, i % desc->pitch,
                 i / desc->pitch, actual_bytes[i], expected_bytes[i]);
    }
    txf_image_destroy(actual);
}

txf_frame expect_raw_delivery(txf_stream *stream, txf_image *image, txf_image *pattern)
{
    txf_frame frame;
    ASSERT_OK(txf_stream_send(stream, image, nullptr, TEST_TIMEOUT_MS, &error));
    ASSERT_OK(txf_stream_acquire(stream, &frame, nullptr, TEST_TIMEOUT_MS, &error));
    expect_raw_image(frame.image, pattern);
    txf_stream_release(stream);
    return frame;
}
