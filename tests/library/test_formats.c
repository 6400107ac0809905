/* Every format, on every pair and route. */
#include "format/format.h"
#include "support/raw_image.h"
#include "support/test_image.h"

#include <stdio.h>

static uint64_t get_common_formats(const test_case *test)
{
    return txf_device_get_info(test->from->source)->formats &
           txf_device_get_info(test->to->sink)->formats;
}

static void verify_stream_of_format(const test_case *test, txf_stream *stream, txf_format format)
{
    txf_image_desc desc = {.width = 275, .height = 70, .format = format};
    txf_image *pattern = raw_image_create(desc, format);
    txf_image *other_pattern = raw_image_create(desc, format + 100);
    txf_image *image = raw_image_upload(test->from->source, pattern);
    txf_frame full_frame = expect_raw_delivery(stream, image, pattern);

    txf_rect corner = {272, 68, 3, 2};
    raw_image_paste(pattern, corner.x, corner.y, other_pattern, corner, false);
    ASSERT_OK(txf_copy(image, other_pattern, &(txf_copy_options){corner, corner.x, .y = corner.y},
                       &error));
    txf_frame partial_frame = expect_raw_delivery(stream, image, pattern);
    if (test->route == TXF_ROUTE_PACKED)
        ASSERT(partial_frame.changed_count == 1 && partial_frame.bytes <= 4100 &&
               partial_frame.bytes < full_frame.bytes);
    txf_image_destroy(image);
    txf_image_destroy(other_pattern);
    txf_image_destroy(pattern);
}

static void verify_copy_of_format(const test_case *test, txf_format format)
{
    bool is_compressed = txf_format_has_flag(format, TXF_FORMAT_FLAG_COMPRESSED);
    txf_image *source = raw_image_create((txf_image_desc){150, 41, .format = format}, 1);
    txf_image *target = raw_image_create((txf_image_desc){160, 50, .format = format}, 2);
    txf_image *from = raw_image_upload(test->from->source, source);
    txf_image *to = raw_image_upload(test->to->sink, target);
    txf_copy_options options = {{3, 5, 141, 33}, 7, 9, true, .routes = test->route};
    if (is_compressed)
        options = (txf_copy_options){{4, 8, 140, 32}, 8, 12, .routes = test->route};
    ASSERT_OK(txf_copy(to, from, &options, &error));
    raw_image_paste(target, options.x, options.y, source, options.source, options.flip);
    expect_raw_image(to, target);
    txf_image_destroy(to);
    txf_image_destroy(from);
    txf_image_destroy(target);
    txf_image_destroy(source);
}

static void test_every_format_is_transferred(const test_case *test)
{
    txf_stream *stream = open_stream(test, (txf_stream_desc){});
    for (txf_format format = 1; txf_format_name(format); format++) {
        if (get_common_formats(test) & txf_format_to_bit(format)) {
            verify_stream_of_format(test, stream, format);
            verify_copy_of_format(test, format);
        }
    }
    txf_stream_close(stream);
}

/* A driver may cache a slot's memory, or read it before the sender has finished writing. */
static void test_reused_slot_carries_new_pixels(const test_case *test)
{
    txf_stream *stream = open_stream(test, (txf_stream_desc){.depth = 1});
    uint32_t row_count = is_full_run() ? 256 : 32;
    for (txf_format format = 1; txf_format_name(format); format++) {
        const txf_format_info *info = txf_format_get_info(format);
        bool has_distinct_layout = info->compatibility_class == format ||
                                   txf_format_has_flag(format, TXF_FORMAT_FLAG_24_BIT);
        if (!has_distinct_layout || !(get_common_formats(test) & txf_format_to_bit(format)))
            continue;
        txf_image_desc desc = {4096 / info->packet_block_bytes * info->block_size,
                               row_count * info->block_size, .format = format};
        for (uint64_t seed = 0; seed < 3; seed++) {
            txf_image *pattern = raw_image_create(desc, 100 * seed + format);
            txf_image *image = raw_image_upload(test->from->source, pattern);
            expect_raw_delivery(stream, image, pattern);
            txf_image_destroy(image);
            txf_image_destroy(pattern);
        }
    }
    txf_stream_close(stream);
}

/* The transfer tests omit the formats that a device does not support. This test reports them as
 * a skip. */
static void test_device_supports_every_format(const test_case *test)
{
    uint64_t missing_formats = TXF_ALL_FORMATS & ~get_common_formats(test);
    for (txf_format format = 1; txf_format_name(format); format++) {
        txf_image *image =
            txf_image_create(test->to->sink, &(txf_image_desc){1, 1, .format = format}, &error);
        ASSERT(!image == !!(missing_formats & txf_format_to_bit(format)));
        txf_image_destroy(image);
    }
    txf_set_error(&error, TXF_OK, "the driver does not support");
    txf_format_append_names(missing_formats, &error);
    if (missing_formats)
        skip_test("%s", error.message);
}

static void test_rgb8_converts_to_and_from_bgra8(const test_case *test)
{
    uint8_t rgb[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    uint32_t rgba[] = {0xFF030201, 0xFF060504, 0xFF090807, 0xFF0C0B0A, 0xFF0F0E0D};
    txf_image *pattern =
        txf_image_create(cpu, &(txf_image_desc){5, 1, TXF_FORMAT_RGB8, .pixels = rgb}, &error);
    txf_image *image = raw_image_upload(test->from->source, pattern);
    txf_stream *stream = open_stream(test, (txf_stream_desc){.format = TXF_FORMAT_BGRA8});
    expect_delivery(stream, image, (test_image){5, 1, rgba});
    txf_stream_close(stream);
    txf_image_destroy(image);

    image = upload_test_image(test->from->source, (test_image){5, 1, rgba}, TXF_FORMAT_BGRA8);
    stream = open_stream(test, (txf_stream_desc){.format = TXF_FORMAT_RGB8});
    expect_raw_delivery(stream, image, pattern);
    txf_stream_close(stream);
    txf_image_destroy(image);
    txf_image_destroy(pattern);
}

/* The content is gradients with one bit of noise, which carry across the bytes of each channel. */
static void test_high_bit_depth_is_compressed(const test_case *test)
{
    txf_stream *stream = open_stream(test, (txf_stream_desc){});
    for (int round = 0; round < 2; round++) {
        bool is_16_bit = round == 1;
        txf_format format = is_16_bit ? TXF_FORMAT_RGBA16F : TXF_FORMAT_RGB10A2;
        txf_image *pattern = raw_image_create((txf_image_desc){256, 32, .format = format}, 0);
        uint32_t *words = txf_image_get_desc(pattern)->pixels;
        uint64_t seed = 1;
        for (uint32_t i = 0; i < 256 * 32; i++) {
            uint32_t green = 100 + 3 * (i % 256) + get_random_below(&seed, 2);
            uint32_t red = green + 40 + get_random_below(&seed, 2);
            if (is_16_bit) {
                *words++ = (0x3400 + red) | (0x3000 + green) << 16;
                *words++ = (0x2C00 + green) | 0x3C00U << 16;
            } else {
                *words++ = red | green << 10 | (green - 90) << 20 | 3U << 30;
            }
        }
        txf_image *image = raw_image_upload(test->from->source, pattern);
        ASSERT(expect_raw_delivery(stream, image, pattern).bytes < (is_16_bit ? 65536 : 32768) / 3);
        txf_image_destroy(image);
        txf_image_destroy(pattern);
    }
    txf_stream_close(stream);
}

static void test_incompatible_copy_is_rejected(const test_case *)
{
    txf_image *float_image = raw_image_create((txf_image_desc){8, 8, .format = TXF_FORMAT_R32F}, 1);
    txf_image *bc7_image = raw_image_create((txf_image_desc){8, 8, .format = TXF_FORMAT_BC7}, 1);
    txf_image *srgb_bc7_image =
        raw_image_create((txf_image_desc){8, 8, .format = TXF_FORMAT_BC7_SRGB}, 1);
    ASSERT_ERROR(txf_copy(float_image, bc7_image, nullptr, &error), TXF_ERROR_INVALID,
                 "compatible formats are bc7, bc7-srgb");
    ASSERT_ERROR(txf_copy(srgb_bc7_image, bc7_image, &(txf_copy_options){.flip = true}, &error),
                 TXF_ERROR_INVALID, "cannot flip");
    ASSERT_ERROR(
        txf_copy(srgb_bc7_image, bc7_image, &(txf_copy_options){.source = {0, 0, 5, 4}}, &error),
        TXF_ERROR_INVALID, "4x4 blocks");
    txf_image_destroy(srgb_bc7_image);
    txf_image_destroy(bc7_image);
    txf_image_destroy(float_image);
}

void register_format_tests(void)
{
    add_test("format/incompatible_copy_is_rejected", test_incompatible_copy_is_rejected,
             (test_case){});
    add_device_tests("format/rgb8_converts_to_and_from_bgra8",
                     test_rgb8_converts_to_and_from_bgra8);
    for (size_t i = 0; i < test_device_count; i++) {
        test_case test = {&test_devices[i], &test_devices[i], TXF_ROUTE_PACKED};
        add_test("format/high_bit_depth_is_compressed", test_high_bit_depth_is_compressed, test);
        test.route = TXF_ROUTE_AUTO;
        add_test("format/device_supports_every_format", test_device_supports_every_format, test);
    }
    add_pairwise_tests("format/every_format_is_transferred", test_every_format_is_transferred);
    for (size_t i = 0; i < test_device_count && test_devices[i].is_unmodified; i++) {
        for (txf_route route = TXF_ROUTE_STAGED; txf_route_name(route); route *= 2) {
            test_case test = {&test_devices[i], find_test_device(TXF_API_GL), route};
            if (test.to && is_route_expected(&test))
                add_test("format/reused_slot_carries_new_pixels",
                         test_reused_slot_carries_new_pixels, test);
        }
    }
}
