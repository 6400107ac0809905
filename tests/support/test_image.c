#include "support/test_image.h"

#include "format/format.h"

#include <stdlib.h>

constexpr uint32_t ALPHA_MASK = 0xFF000000U;

static uint32_t get_random_word(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 32);
}

uint32_t get_random_below(uint64_t *seed, uint32_t limit)
{
    return (uint32_t)((uint64_t)get_random_word(seed) * limit >> 32);
}

txf_rect get_random_rect(uint64_t *seed, uint32_t width, uint32_t height)
{
    txf_rect rect = {get_random_below(seed, width), get_random_below(seed, height), 0, 0};
    rect.width = 1 + get_random_below(seed, width - rect.x);
    rect.height = 1 + get_random_below(seed, height - rect.y);
    return rect;
}

static test_image allocate_test_image(uint32_t width, uint32_t height)
{
    test_image image = {width, height, calloc((size_t)width * height, sizeof(uint32_t))};
    ASSERT(image.pixels);
    return image;
}

static size_t get_pixel_count(test_image image)
{
    return (size_t)image.width * image.height;
}

void test_image_randomize_rect(test_image image, txf_rect rect, uint64_t *seed)
{
    uint32_t base = get_random_word(seed);
    uint32_t slope = get_random_below(seed, 2) ? get_random_word(seed) & 0x03030303U : 0;
    uint32_t noise_mask = 0;
    for (uint32_t channel = get_random_below(seed, 3) ? 0 : 4; channel < 4; channel++)
        noise_mask |= ((1U << get_random_below(seed, 9)) - 1) << 8 * channel;
    for (uint32_t y = rect.y; y < rect.y + rect.height; y++) {
        for (uint32_t x = rect.x; x < rect.x + rect.width; x++)
            image.pixels[(size_t)y * image.width + x] =
                (base + (x + 3 * y) * slope) ^ (get_random_word(seed) & noise_mask);
    }
}

test_image test_image_create(uint32_t width, uint32_t height, uint64_t seed)
{
    test_image image = allocate_test_image(width, height);
    test_image_randomize_rect(image, (txf_rect){0, 0, width, height}, &seed);
    for (int i = 0; i < 6; i++)
        test_image_randomize_rect(image, get_random_rect(&seed, width, height), &seed);
    image.pixels[0] ^= get_random_word(&seed); /* This makes a flip of a flat image detectable. */
    return image;
}

void test_image_fill_noise(test_image image, uint64_t seed)
{
    for (size_t i = 0; i < get_pixel_count(image); i++)
        image.pixels[i] = get_random_word(&seed);
}

test_image test_image_clone(test_image source, bool flip, bool is_opaque)
{
    test_image image = allocate_test_image(source.width, source.height);
    for (uint32_t y = 0; y < source.height; y++)
        test_image_paste(image, 0, flip ? source.height - 1 - y : y, source,
                         (txf_rect){0, y, source.width, 1});
    for (size_t i = 0; is_opaque && i < get_pixel_count(image); i++)
        image.pixels[i] |= ALPHA_MASK;
    return image;
}

void test_image_paste(test_image target, uint32_t x, uint32_t y, test_image source, txf_rect rect)
{
    for (size_t row = 0; row < rect.height; row++)
        memcpy(target.pixels + (y + row) * target.width + x,
               source.pixels + (rect.y + row) * source.width + rect.x,
               rect.width * sizeof(uint32_t));
}

void test_image_free(test_image image)
{
    free(image.pixels);
}

static bool is_padded(const txf_image *image)
{
    return txf_format_has_flag(txf_image_get_desc(image)->format, TXF_FORMAT_FLAG_PADDED);
}

/* The CPU image has the format of `image`, so that the library performs no conversion. */
static void transfer_pixels(txf_image *image, test_image pixels, bool is_upload)
{
    txf_image_desc desc = {pixels.width, pixels.height, txf_image_get_desc(image)->format,
                           .pixels = pixels.pixels};
    txf_image *cpu_image = txf_image_create(cpu, &desc, &error);
    ASSERT(cpu_image);
    txf_copy_options options = {.routes = TXF_ROUTE_STAGED};
    ASSERT_OK(
        txf_copy(is_upload ? image : cpu_image, is_upload ? cpu_image : image, &options, &error));
    txf_image_destroy(cpu_image);
}

static void swap_red_blue_if_bgra(const txf_image *format_source, test_image image)
{
    bool is_bgra =
        txf_format_has_flag(txf_image_get_desc(format_source)->format, TXF_FORMAT_FLAG_BGRA);
    for (size_t i = 0; is_bgra && i < get_pixel_count(image); i++) {
        uint32_t pixel = image.pixels[i];
        image.pixels[i] = (pixel & 0xFF00FF00U) | (pixel >> 16 & 0xFF) | (pixel & 0xFF) << 16;
    }
}

void fill_image(txf_image *image, test_image source)
{
    swap_red_blue_if_bgra(image, source);
    transfer_pixels(image, source, true);
    swap_red_blue_if_bgra(image, source);
}

txf_image *upload_test_image(txf_device *device, test_image source, txf_format format)
{
    txf_image_desc desc = {.width = source.width, .height = source.height, .format = format};
    txf_image *image = txf_image_create(device, &desc, &error);
    ASSERT(image);
    fill_image(image, source);
    return image;
}

void expect_pixels(test_image actual, test_image expected, uint32_t mask)
{
    ASSERT(actual.width == expected.width && actual.height == expected.height);
    for (size_t i = 0; i < get_pixel_count(actual); i++) {
        if ((actual.pixels[i] ^ expected.pixels[i]) & mask)
            FAIL("pixel %zu,%zu of %ux%u is %08X, expected %08X", i % actual.width,
                 i / actual.width, actual.width, actual.height, actual.pixels[i],
                 expected.pixels[i]);
    }
}

void expect_image(txf_image *image, test_image expected)
{
    test_image actual =
        allocate_test_image(txf_image_get_desc(image)->width, txf_image_get_desc(image)->height);
    transfer_pixels(image, actual, false);
    swap_red_blue_if_bgra(image, actual);
    expect_pixels(actual, expected, is_padded(image) ? ~ALPHA_MASK : UINT32_MAX);
    test_image_free(actual);
}

txf_frame expect_frame(txf_stream *stream, test_image expected)
{
    txf_frame frame;
    ASSERT_OK(txf_stream_acquire(stream, &frame, nullptr, TEST_TIMEOUT_MS, &error));
    expect_image(frame.image, expected);
    txf_stream_release(stream);
    return frame;
}

txf_frame expect_delivery(txf_stream *stream, txf_image *image, test_image expected)
{
    ASSERT_OK(txf_stream_send(stream, image, nullptr, TEST_TIMEOUT_MS, &error));
    return expect_frame(stream, expected);
}
