/* Properties of every ordered pair of devices, on every route. */
#include "support/test_image.h"

#include <stdlib.h>

static const txf_format formats[] = {TXF_FORMAT_RGBA8, TXF_FORMAT_BGRA8, TXF_FORMAT_RGBX8,
                                     TXF_FORMAT_BGRX8};

static bool is_padded(txf_format format)
{
    return format == TXF_FORMAT_RGBX8 || format == TXF_FORMAT_BGRX8;
}

static void test_size_and_format_can_change(const test_case *test)
{
    static const uint32_t sizes[][2] = {{1, 1}, {3, 5}, {64, 16}, {65, 17}, {1366, 9}, {7, 300}};
    for (size_t round = 0; round < 3; round++) {
        txf_stream_desc desc = {.format = round ? formats[round - 1] : 0, .flip = round == 1};
        txf_stream *stream = open_stream(test, desc);
        for (size_t i = 0; i < TXF_COUNT(sizes); i++) {
            txf_format format = formats[(i + round) % TXF_COUNT(formats)];
            test_image sent = test_image_create(sizes[i][0], sizes[i][1], i + 10 * round);
            test_image expected = test_image_clone(sent, desc.flip, is_padded(format));
            txf_image *image = upload_test_image(test->from->source, sent, format);
            txf_frame frame = expect_delivery(stream, image, expected);
            ASSERT(frame.number == i + 1 && frame.format == (desc.format ? desc.format : format));
            ASSERT(!test->route || frame.route == test->route);
            txf_image_destroy(image);
            test_image_free(expected);
            test_image_free(sent);
        }
        txf_stream_close(stream);
    }
}

/* Updates `rebuilt` from the `changed` rectangles alone, as a receiver that relies on
 * them would. */
static void expect_changed_rects(txf_stream *stream, test_image sent, test_image rebuilt)
{
    txf_frame frame;
    test_image expected = test_image_clone(sent, true, false);
    ASSERT_OK(txf_stream_acquire(stream, &frame, nullptr, TEST_TIMEOUT_MS, &error));
    expect_image(frame.image, expected);
    for (size_t i = 0; i < frame.changed_count; i++)
        test_image_paste(rebuilt, frame.changed[i].x, frame.changed[i].y, expected,
                         frame.changed[i]);
    expect_pixels(rebuilt, expected, UINT32_MAX);
    txf_stream_release(stream);
    test_image_free(expected);
}

static void test_changed_rects_cover_dropped_frames(const test_case *test)
{
    uint64_t seed = 7;
    txf_stream *stream =
        open_stream(test, (txf_stream_desc){.delivery = TXF_DELIVER_NEWEST, .flip = true});
    test_image sent = test_image_create(330, 150, seed);
    test_image rebuilt = test_image_create(330, 150, 99);
    txf_image *image = upload_test_image(test->from->source, sent, TXF_FORMAT_BGRA8);
    for (int frame_index = 0; frame_index < 16; frame_index++) {
        txf_rect damage[3];
        size_t rect_count = get_random_below(&seed, TXF_COUNT(damage) + 1);
        for (size_t i = 0; i < rect_count; i++) {
            damage[i] = get_random_rect(&seed, sent.width, sent.height);
            damage[i].height = TXF_MIN(damage[i].height, 20);
            test_image_randomize_rect(sent, damage[i], &seed);
        }
        fill_image(image, sent);
        txf_send_options options = {.damage = frame_index % 5 ? damage : nullptr,
                                    .damage_count = rect_count};
        ASSERT_OK(txf_stream_send(stream, image, &options, TEST_TIMEOUT_MS, &error));
        ASSERT_OK(txf_device_finish(test->from->source, TEST_TIMEOUT_MS, &error));
        if (get_random_below(&seed, 2) || frame_index == 15)
            expect_changed_rects(stream, sent, rebuilt);
    }
    txf_stream_stats stats = txf_stream_get_stats(stream);
    ASSERT(stats.dropped > 0 && stats.acquired + stats.dropped == 16);
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(rebuilt);
    test_image_free(sent);
}

/* The frames are large enough for `staged` to overlap its jobs. The application overwrites the
 * image while the first frame is still queued. */
static void test_queued_frames_are_independent(const test_case *test)
{
    txf_stream *stream = open_stream(test, (txf_stream_desc){});
    test_image sent[2] = {test_image_create(2050, 1030, 1), test_image_create(2050, 1030, 2)};
    txf_image *image = upload_test_image(test->from->source, sent[0], TXF_FORMAT_RGBA8);
    txf_image *into = upload_test_image(test->to->sink, sent[0], TXF_FORMAT_RGBA8);
    ASSERT_OK(txf_stream_send(stream, image, nullptr, 0, &error));
    fill_image(image, sent[1]);
    ASSERT_OK(txf_stream_send(stream, image, nullptr, 0, &error));
    txf_image_destroy(image);
    expect_frame(stream, sent[0]);
    txf_frame frame;
    ASSERT_OK(txf_stream_acquire(stream, &frame, &(txf_acquire_options){.into = into},
                                 TEST_TIMEOUT_MS, &error));
    txf_stream_close(stream);
    expect_image(into, sent[1]);
    txf_image_destroy(into);
    test_image_free(sent[0]);
    test_image_free(sent[1]);
}

static void test_copy_writes_only_its_rectangle(const test_case *test)
{
    require_route(test);
    uint64_t seed = 3;
    for (uint32_t i = 0; i < 16; i++) {
        test_image source = test_image_create(150, 70, i);
        test_image target = test_image_create(170, 90, i + 50);
        txf_image *from = upload_test_image(test->from->source, source, formats[i % 4]);
        txf_image *to = upload_test_image(test->to->sink, target, formats[i / 4]);
        txf_copy_options options = {.source = get_random_rect(&seed, source.width, source.height),
                                    .x = get_random_below(&seed, 21),
                                    .y = get_random_below(&seed, 21),
                                    .flip = get_random_below(&seed, 2),
                                    .routes = test->route};
        ASSERT_OK(txf_copy(to, from, &options, &error));

        test_image converted = test_image_clone(source, options.flip, is_padded(formats[i % 4]));
        if (options.flip)
            options.source.y = source.height - options.source.y - options.source.height;
        test_image_paste(target, options.x, options.y, converted, options.source);
        expect_image(to, target);
        txf_image_destroy(from);
        txf_image_destroy(to);
        test_image_free(converted);
        test_image_free(target);
        test_image_free(source);
    }
}

static void test_any_pitch_and_alignment_is_copied(const test_case *test)
{
    /* The other side is the CPU, which has only these routes. */
    uint32_t routes = test->route & (TXF_ROUTE_STAGED | TXF_ROUTE_PACKED);
    constexpr uint32_t width = 1366;
    constexpr uint32_t height = 19;
    constexpr size_t row_bytes = width * sizeof(uint32_t);
    require_route(test);
    test_image sent = test_image_create(width, height, 5);
    txf_image *device_image = upload_test_image(test->to->sink, sent, TXF_FORMAT_RGBA8);
    for (size_t pitch = row_bytes + 1; pitch < 5600; pitch += 39) {
        size_t size = 1 + pitch * (height - 1) + row_bytes; /* The last row has no padding. */
        uint8_t *memory[2] = {malloc(size), malloc(size)};
        txf_image *images[2];
        test_image_fill_noise(sent, pitch);
        for (int i = 0; i < 2; i++) {
            ASSERT(memory[i]);
            memset(memory[i], 0xA5, size);
            txf_image_desc desc = {width, height, .pixels = memory[i] + 1, .pitch = pitch};
            images[i] = txf_image_create(cpu, &desc, &error);
        }
        for (size_t y = 0; y < height; y++)
            memcpy(memory[0] + 1 + y * pitch, sent.pixels + y * width, row_bytes);
        txf_copy_options options = {.routes = routes};
        ASSERT_OK(txf_copy(device_image, images[0], &options, &error));
        expect_image(device_image, sent);
        ASSERT_OK(txf_copy(images[1], device_image, &options, &error));
        ASSERT(memcmp(memory[0], memory[1], size) == 0);
        for (int i = 0; i < 2; i++) {
            txf_image_destroy(images[i]);
            free(memory[i]);
        }
    }
    txf_image_destroy(device_image);
    test_image_free(sent);
}

static void verify_frame_of_size(const test_case *test, uint32_t width, uint32_t height)
{
    txf_stream *stream = open_stream(test, (txf_stream_desc){.depth = 1});
    test_image sent = test_image_create(width, height, 11);
    txf_image *image = upload_test_image(test->from->source, sent, TXF_FORMAT_RGBA8);
    expect_delivery(stream, image, sent);
    sent.pixels[(size_t)width * height - 1]++;
    fill_image(image, sent);
    txf_rect corner = {width - 1, height - 1, 1, 1};
    txf_send_options options = {.damage = &corner, .damage_count = 1};
    ASSERT_OK(txf_stream_send(stream, image, &options, TEST_TIMEOUT_MS, &error));
    txf_image_destroy(image);
    expect_frame(stream, sent);
    txf_stream_close(stream);
    test_image_free(sent);
}

static void test_longest_row_and_column_arrive(const test_case *test)
{
    verify_frame_of_size(test, 1, TXF_MAX_SIZE);
    /* At this width, 1030 rows are two slices. The default set sends them only on the routes
     * that need kernels, which work slice by slice. */
    bool needs_kernels = test->route != TXF_ROUTE_AUTO && test->route != TXF_ROUTE_STAGED;
    bool has_two_slices = test->from->is_unmodified && (needs_kernels || is_full_run());
    verify_frame_of_size(test, TXF_MAX_SIZE, has_two_slices ? 1030 : 1);
}

static void test_largest_frame_arrives(const test_case *test)
{
    if (!getenv("TEXFERRY_TEST_LARGEST"))
        skip_test("it needs 12 GB of memory; set TEXFERRY_TEST_LARGEST to run it");
    /* Closing a separate CPU device frees the staging memory of its cached copies. */
    txf_device *previous_cpu = cpu;
    cpu = txf_device_open("cpu", nullptr, &error);
    verify_frame_of_size(test, TXF_MAX_SIZE, TXF_MAX_SIZE);
    txf_device_close(cpu);
    cpu = previous_cpu;
}

void register_pair_tests(void)
{
    add_pair_tests("transfer/size_and_format_can_change", test_size_and_format_can_change);
    add_pairwise_tests("transfer/changed_rects_cover_dropped_frames",
                       test_changed_rects_cover_dropped_frames);
    add_sampled_pair_tests("transfer/queued_frames_are_independent",
                           test_queued_frames_are_independent);
    add_pairwise_tests("transfer/copy_writes_only_its_rectangle",
                       test_copy_writes_only_its_rectangle);
    add_device_tests("transfer/any_pitch_and_alignment_is_copied",
                     test_any_pitch_and_alignment_is_copied);
    add_device_tests("max_size/longest_row_and_column_arrive", test_longest_row_and_column_arrive);
    const test_device *vulkan = find_test_device(TXF_API_VULKAN);
    const test_device *gl = find_test_device(TXF_API_GL);
    if (vulkan && gl) {
        add_test("max_size/largest_frame_arrives", test_largest_frame_arrives,
                 (test_case){vulkan, gl, TXF_ROUTE_PACKED});
        add_test("max_size/largest_frame_arrives", test_largest_frame_arrives,
                 (test_case){gl, vulkan, TXF_ROUTE_STAGED});
    }
}
