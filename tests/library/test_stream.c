/* The delivery rules of a stream. */
#include "api/stream.h"
#include "support/fault_injection.h"
#include "support/known_devices.h"
#include "support/test_image.h"

constexpr uint32_t IMAGE_COUNT = 5;

/* A stream, and images on its sending device that differ in one rectangle each. */
typedef struct stream_fixture {
    txf_stream *stream;
    test_image contents[IMAGE_COUNT];
    txf_image *images[IMAGE_COUNT];
} stream_fixture;

static stream_fixture create_fixture(const test_case *test, txf_stream_desc desc)
{
    stream_fixture fixture = {.stream = open_stream(test, desc)};
    uint64_t seed = 21;
    for (size_t i = 0; i < IMAGE_COUNT; i++) {
        test_image content = fixture.contents[i] = test_image_create(260, 70, 1);
        test_image_randomize_rect(content, get_random_rect(&seed, content.width, content.height),
                                  &seed);
        fixture.images[i] = upload_test_image(test->from->source, content, TXF_FORMAT_RGBA8);
    }
    return fixture;
}

static void destroy_fixture(const stream_fixture *fixture)
{
    txf_stream_close(fixture->stream);
    for (size_t i = 0; i < IMAGE_COUNT; i++) {
        txf_image_destroy(fixture->images[i]);
        test_image_free(fixture->contents[i]);
    }
}

static txf_result send_image(const stream_fixture *fixture, uint32_t index, uint32_t timeout_ms)
{
    return txf_stream_send(fixture->stream, fixture->images[index], nullptr, timeout_ms, &error);
}

static void test_full_ring_blocks_and_end_drains(const test_case *test)
{
    stream_fixture fixture = create_fixture(test, (txf_stream_desc){.depth = 2});
    txf_frame frame;
    ASSERT(txf_stream_acquire(fixture.stream, &frame, nullptr, 0, &error) == TXF_TIMEOUT);
    ASSERT_OK(send_image(&fixture, 0, 0));
    ASSERT_OK(send_image(&fixture, 1, 0));
    ASSERT(send_image(&fixture, 2, 5) == TXF_TIMEOUT);
    expect_frame(fixture.stream, fixture.contents[0]);
    ASSERT_OK(send_image(&fixture, 2, TEST_TIMEOUT_MS));
    txf_stream_end(fixture.stream);
    ASSERT(send_image(&fixture, 3, 0) == TXF_ENDED);
    expect_frame(fixture.stream, fixture.contents[1]);
    expect_frame(fixture.stream, fixture.contents[2]);
    ASSERT(txf_stream_acquire(fixture.stream, &frame, nullptr, TEST_TIMEOUT_MS, &error) ==
           TXF_ENDED);
    destroy_fixture(&fixture);
}

static void test_stalled_receiver_gets_newest_frame(const test_case *test)
{
    stream_fixture fixture =
        create_fixture(test, (txf_stream_desc){.delivery = TXF_DELIVER_NEWEST});
    txf_frame frame;
    ASSERT_OK(send_image(&fixture, 0, 0));
    ASSERT_OK(txf_stream_acquire(fixture.stream, &frame, nullptr, TEST_TIMEOUT_MS, &error));
    for (uint32_t i = 1; i <= 53; i++) {
        ASSERT_OK(send_image(&fixture, i % IMAGE_COUNT, 0));
        ASSERT_OK(txf_device_finish(test->from->source, TEST_TIMEOUT_MS, &error));
    }
    expect_image(frame.image, fixture.contents[0]);
    const txf_acquire_options replace = {.replace = true};
    ASSERT_OK(txf_stream_acquire(fixture.stream, &frame, &replace, TEST_TIMEOUT_MS, &error));
    ASSERT(frame.number == 54 && txf_stream_get_stats(fixture.stream).dropped == 52);
    ASSERT(txf_stream_acquire(fixture.stream, &frame, &replace, 1, &error) == TXF_TIMEOUT);
    expect_image(frame.image, fixture.contents[53 % IMAGE_COUNT]);
    destroy_fixture(&fixture);
}

static void test_route_change_keeps_pixels(const test_case *test)
{
    stream_fixture fixture =
        create_fixture(test, (txf_stream_desc){.delivery = TXF_DELIVER_NEWEST});
    uint64_t seed = 1;
    for (uint32_t i = 0; i < 60; i++) {
        uint32_t index = get_random_below(&seed, IMAGE_COUNT);
        txf_route route = get_random_below(&seed, 3) ? TXF_ROUTE_PACKED : TXF_ROUTE_STAGED;
        txf_pipeline_reconfigure(&fixture.stream->pipeline, route, false, false);
        ASSERT_OK(send_image(&fixture, index, TEST_TIMEOUT_MS));
        ASSERT_OK(txf_device_finish(test->from->source, TEST_TIMEOUT_MS, &error));
        if (get_random_below(&seed, 2))
            ASSERT(expect_frame(fixture.stream, fixture.contents[index]).route == route);
    }
    destroy_fixture(&fixture);
}

static bool covers_changes(const txf_frame *frame, test_image previous, test_image current)
{
    test_image updated = test_image_clone(previous, false, false);
    for (size_t i = 0; i < frame->changed_count; i++)
        test_image_paste(updated, frame->changed[i].x, frame->changed[i].y, current,
                         frame->changed[i]);
    bool is_equal = memcmp(updated.pixels, current.pixels,
                           sizeof *current.pixels * current.width * current.height) == 0;
    test_image_free(updated);
    return is_equal;
}

/* The width lets the CPU read frames in place. Each frame changes one rectangle, so a slot or an
 * image that misses an update shows stale pixels. */
static void test_partial_changes_survive_route_changes(const test_case *test)
{
    static const txf_route routes[] = {TXF_ROUTE_TILES, TXF_ROUTE_STAGED, TXF_ROUTE_TILES,
                                       TXF_ROUTE_PACKED};
    txf_stream *stream = open_stream(test, (txf_stream_desc){.delivery = TXF_DELIVER_NEWEST});
    test_image content = test_image_create(256, 100, 1);
    test_image received = test_image_create(256, 100, 2);
    txf_image *image = upload_test_image(test->from->source, content, TXF_FORMAT_RGBA8);
    txf_frame frame = {};
    uint64_t seed = 3;
    for (uint32_t i = 0; i < 64; i++) {
        txf_route route = routes[i / 8 % TXF_COUNT(routes)];
        txf_pipeline_reconfigure(
            &stream->pipeline,
            route == TXF_ROUTE_PACKED && !test->to->has_compute ? TXF_ROUTE_STAGED : route, false,
            false);
        txf_rect damage = get_random_rect(&seed, content.width, content.height);
        test_image_randomize_rect(content, damage, &seed);
        fill_image(image, content);
        txf_send_options options = {.damage = i % 3 ? &damage : nullptr, .damage_count = 1};
        ASSERT_OK(txf_stream_send(stream, image, &options, 0, &error));
        ASSERT_OK(txf_device_finish(test->from->source, TEST_TIMEOUT_MS, &error));
        if (frame.image) /* The frame that is held does not change. */
            expect_image(frame.image, received);
        if (get_random_below(&seed, 3) == 0)
            continue;
        ASSERT_OK(txf_stream_acquire(stream, &frame, &(txf_acquire_options){.replace = true},
                                     TEST_TIMEOUT_MS, &error));
        expect_image(frame.image, content);
        ASSERT(covers_changes(&frame, received, content));
        test_image_paste(received, 0, 0, content, (txf_rect){0, 0, content.width, content.height});
    }
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(received);
    test_image_free(content);
}

/* Once its size has been measured, a large frame is sent in several jobs. Half of the rows change,
 * so some jobs are empty. */
static void test_large_frames_arrive_in_several_jobs(const test_case *test)
{
    txf_stream *stream = open_stream(test, (txf_stream_desc){.depth = 1});
    test_image content = test_image_create(2100, 2100, 1);
    txf_image *image = upload_test_image(test->from->source, content, TXF_FORMAT_RGBA8);
    const txf_job_queue *jobs = &test->from->source->job_queue;
    uint64_t seed = 1;
    uint64_t job_count = 0;
    for (uint32_t i = 0; i < 9; i++) {
        test_image_randomize_rect(content, (txf_rect){0, i % 2 * 1000, content.width, 1100}, &seed);
        fill_image(image, content);
        uint64_t first_serial = jobs->submitted_serial;
        ASSERT_OK(txf_stream_send(stream, image, nullptr, TEST_TIMEOUT_MS, &error));
        job_count = jobs->submitted_serial - first_serial;
        expect_frame(stream, content);
    }
    ASSERT(job_count > 1);
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(content);
}

/* The held frame occupies a slot, which must not reduce the depth or be overwritten. */
static void test_cpu_reads_frames_in_place(const test_case *test)
{
    constexpr uint32_t depth = 2;
    txf_stream *stream = open_stream(test, (txf_stream_desc){.depth = depth});
    test_image contents[depth + 1];
    txf_image *images[depth + 1];
    for (uint32_t i = 0; i <= depth; i++) {
        contents[i] = test_image_create(128, 40, i + 1);
        images[i] = upload_test_image(test->from->source, contents[i], TXF_FORMAT_RGBA8);
    }
    txf_frame frame;
    ASSERT_OK(txf_stream_send(stream, images[0], nullptr, 0, &error));
    ASSERT_OK(txf_stream_acquire(stream, &frame, nullptr, TEST_TIMEOUT_MS, &error));
    ASSERT(frame.image == stream->pipeline.receiver->slot_images[0]);
    for (uint32_t i = 1; i <= depth; i++)
        ASSERT_OK(txf_stream_send(stream, images[i], nullptr, 0, &error));
    ASSERT(txf_stream_send(stream, images[0], nullptr, 0, &error) == TXF_TIMEOUT);
    ASSERT_OK(txf_device_finish(test->from->source, TEST_TIMEOUT_MS, &error));
    expect_image(frame.image, contents[0]);
    txf_stream_release(stream);
    for (uint32_t i = 1; i <= depth; i++)
        expect_frame(stream, contents[i]);
    txf_stream_close(stream);
    for (uint32_t i = 0; i <= depth; i++) {
        txf_image_destroy(images[i]);
        test_image_free(contents[i]);
    }
}

/* Returns the route selector's epoch in the last frame, which is 0 if that is not a sample. */
static uint32_t send_with_damage(txf_stream *stream, txf_image *image, txf_route route,
                                 test_image expected)
{
    const txf_send_options options = {.damage = &(txf_rect){0, 0, 1, 1}, .damage_count = 1};
    txf_pipeline_reconfigure(&stream->pipeline, route, false, false);
    ASSERT_OK(txf_stream_send(stream, image, &options, TEST_TIMEOUT_MS, &error));
    expect_frame(stream, expected);
    return stream->pipeline.sender->last_header.epoch;
}

/* After `packed`, each of the two slots needs a whole frame, however small the damage is. */
static void test_slot_refill_is_not_sampled(const test_case *test)
{
    txf_stream *stream = open_stream(test, (txf_stream_desc){.depth = 1});
    test_image content = test_image_create(128, 40, 1);
    txf_image *image = upload_test_image(test->from->source, content, TXF_FORMAT_RGBA8);
    for (uint32_t i = 0; i < 2; i++)
        send_with_damage(stream, image, TXF_ROUTE_PACKED, content);
    for (uint32_t i = 0; i < 4; i++)
        assert_int_equal(send_with_damage(stream, image, TXF_ROUTE_STAGED, content) != 0, i >= 2);
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(content);
}

/* `packed` decodes to an image of the receiver's own, and `staged` is read in place. */
static void test_reading_in_place_does_not_allocate(const test_case *test)
{
    txf_stream *stream = open_stream(test, (txf_stream_desc){.depth = 1});
    test_image content = test_image_create(128, 40, 1);
    txf_image *image = upload_test_image(test->from->source, content, TXF_FORMAT_RGBA8);
    unsigned initial_count = 0;
    for (uint32_t i = 0; i < 60; i++) {
        if (i == 10)
            initial_count = get_allocation_count();
        txf_frame frame;
        txf_pipeline_reconfigure(&stream->pipeline, i % 5 ? TXF_ROUTE_STAGED : TXF_ROUTE_PACKED,
                                 false, false);
        ASSERT_OK(txf_stream_send(stream, image, nullptr, TEST_TIMEOUT_MS, &error));
        ASSERT_OK(txf_stream_acquire(stream, &frame, nullptr, TEST_TIMEOUT_MS, &error));
        txf_stream_release(stream);
    }
    assert_int_equal(get_allocation_count(), initial_count);
    expect_delivery(stream, image, content);
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(content);
}

static void test_sends_only_damaged_tiles(const test_case *test)
{
    stream_fixture fixture = create_fixture(test, (txf_stream_desc){});
    test_image expected = fixture.contents[0];
    /* With `tiles`, the first frame in each slot is whole. */
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++)
        expect_delivery(fixture.stream, fixture.images[0], expected);
    test_image_fill_noise(fixture.contents[1], 1);
    fill_image(fixture.images[1], fixture.contents[1]);
    /* One overflows from the last tile, one is outside the image, and one is empty. */
    const txf_rect damage[] = {{256, 64, UINT32_MAX, UINT32_MAX}, {5000, 0, 9, 9}, {0, 0, 0, 9}};
    for (size_t rect_count = 0; rect_count <= TXF_COUNT(damage); rect_count += TXF_COUNT(damage)) {
        txf_send_options options = {.damage = damage, .damage_count = rect_count};
        ASSERT_OK(
            txf_stream_send(fixture.stream, fixture.images[1], &options, TEST_TIMEOUT_MS, &error));
        if (rect_count > 0)
            test_image_paste(expected, 256, 64, fixture.contents[1], (txf_rect){256, 64, 4, 6});
        txf_frame frame = expect_frame(fixture.stream, expected);
        ASSERT(frame.changed_count == (rect_count > 0) && frame.bytes <= TXF_TILE_BYTES + 4);
    }
    destroy_fixture(&fixture);
}

static void transfer_frames(const stream_fixture *fixture, const test_case *test,
                            uint32_t frame_count)
{
    for (uint32_t i = 1; i <= frame_count; i++) {
        txf_frame frame;
        ASSERT_OK(send_image(fixture, i % IMAGE_COUNT, TEST_TIMEOUT_MS));
        ASSERT_OK(txf_stream_acquire(fixture->stream, &frame, nullptr, TEST_TIMEOUT_MS, &error));
        txf_stream_release(fixture->stream);
        ASSERT_OK(txf_device_finish(test->to->sink, TEST_TIMEOUT_MS, &error));
    }
}

static void test_steady_state_does_not_allocate(const test_case *test)
{
    stream_fixture fixture = create_fixture(test, (txf_stream_desc){});
    transfer_frames(&fixture, test, 10);
    unsigned initial_count = get_allocation_count();
    transfer_frames(&fixture, test, 100);
    /* A change of route may need more jobs, or a reference frame. */
    assert_in_range(get_allocation_count() - initial_count, 0, 6);
    expect_delivery(fixture.stream, fixture.images[1], fixture.contents[1]);
    destroy_fixture(&fixture);
}

typedef struct send_args {
    txf_stream *stream;
    txf_image *image;
    txf_send_options options;
    txf_result result;
} send_args;

static void *run_send(void *argument)
{
    send_args *args = argument;
    args->result =
        txf_stream_send(args->stream, args->image, &args->options, TEST_TIMEOUT_MS, nullptr);
    return nullptr;
}

constexpr uint64_t ZERO_COPY_FRAME_COUNT = 5;

/* Sends BGRA frames with `lend_ms`. For every third frame no receiver is waiting, so the sender
 * must copy it. Returns the CPU copies that the other ZERO_COPY_FRAME_COUNT frames took. */
static uint64_t send_zero_copy_frames(const test_case *test, uint32_t width,
                                      txf_format received_format)
{
    uint64_t seed = 3;
    test_image content = test_image_create(width, 70, 1);
    txf_image_desc desc = {content.width, content.height, TXF_FORMAT_BGRA8, .shareable = true};
    txf_stream *stream = open_stream(
        test, (txf_stream_desc){.delivery = TXF_DELIVER_NEWEST, .format = received_format});
    txf_image *image = txf_image_create(test->from->source, &desc, &error);
    ASSERT(image && (txf_image_get_handle(image) >= 0) == TXF_HAS_FD_SHARING);
    uint64_t copy_count = 0;
    for (uint64_t frame_number = 1; frame_number <= 7; frame_number++) {
        bool is_receiver_waiting = frame_number % 3 != 0;
        txf_rect damage = get_random_rect(&seed, desc.width, desc.height);
        test_image_randomize_rect(content, damage, &seed);
        fill_image(image, content);
        send_args args = {stream,
                          image,
                          {&damage, 1, .lend_ms = is_receiver_waiting ? TEST_TIMEOUT_MS : 1},
                          TXF_OK};
        uint64_t initial_count = txf_stream_get_stats(stream).cpu_copies;
        txf_thread sender;
        ASSERT_OK(txf_thread_start(&sender, run_send, &args, &error));
        if (!is_receiver_waiting) {
            txf_thread_join(sender);
            memset(txf_image_get_desc(image)->pixels, 0,
                   sizeof(uint32_t) * desc.width * desc.height);
        }
        ASSERT(expect_frame(stream, content).number == frame_number);
        if (is_receiver_waiting) {
            txf_thread_join(sender);
            copy_count += txf_stream_get_stats(stream).cpu_copies - initial_count;
        }
        ASSERT_OK(args.result);
    }
    txf_stream_close(stream);
    txf_image_destroy(image);
    test_image_free(content);
    return copy_count;
}

static void test_zero_copy_send_is_read_in_place(const test_case *test)
{
    /* The CPU copies for each frame, by receiver. Vulkan's uploads cannot convert, and a
     * software driver's kernels are slower than a converting CPU copy. */
    static const struct {
        uint64_t unconverted, converted;
    } expected_copies[KNOWN_DEVICE_COUNT] = {
        [KNOWN_CPU] = {0, 0},
        [KNOWN_LLVMPIPE] = {0, 0},
        [KNOWN_LLVMPIPE_ADOPTED] = {0, 0},
        [KNOWN_LLVMPIPE_NO_IMPORT] = {HELPER_CPU_COPY_COUNT, HELPER_CPU_COPY_COUNT},
        [KNOWN_LAVAPIPE] = {0, 1},
        [KNOWN_LAVAPIPE_NO_EXTENSIONS] = {1, 1},
        [KNOWN_NVIDIA_GL] = {HELPER_CPU_COPY_COUNT, HELPER_CPU_COPY_COUNT},
        [KNOWN_NVIDIA_GL_ADOPTED] = {HELPER_CPU_COPY_COUNT, HELPER_CPU_COPY_COUNT},
        [KNOWN_NVIDIA_VULKAN] = {0, 0},
        [KNOWN_NVIDIA_VULKAN_NO_EXTENSIONS] = {1, 1},
        [KNOWN_CUDA] = {0, 0},
        [KNOWN_D3D11] = {1, 1},
    };
    uint64_t unconverted_count = send_zero_copy_frames(test, 333, TXF_FORMAT_DEFAULT);
    /* A kernel can convert only rows that are whole tiles wide. */
    uint64_t converted_count = send_zero_copy_frames(test, 320, TXF_FORMAT_RGBA8);
    known_device receiver = require_known_device(test->to);
    assert_int_equal(unconverted_count,
                     ZERO_COPY_FRAME_COUNT * expected_copies[receiver].unconverted);
    assert_int_equal(converted_count, ZERO_COPY_FRAME_COUNT * expected_copies[receiver].converted);
}

void register_stream_tests(void)
{
    for (size_t i = 0; i < test_device_count; i++) {
        const test_device *device = &test_devices[i];
        const test_device *cpu_device = find_test_device(TXF_API_CPU);
        if (device->source->caps.needs_cpu_staging)
            continue;
        add_test("stream/partial_changes_survive_route_changes",
                 test_partial_changes_survive_route_changes,
                 (test_case){device, device, TXF_ROUTE_TILES});
        if (device->is_unmodified &&
            (device == cpu_device || !device->source->info.software || is_full_run())) {
            add_test("stream/large_frames_arrive_in_several_jobs",
                     test_large_frames_arrive_in_several_jobs,
                     (test_case){device, device, TXF_ROUTE_TILES});
            add_test("stream/large_frames_arrive_in_several_jobs",
                     test_large_frames_arrive_in_several_jobs,
                     (test_case){device, device, TXF_ROUTE_PACKED});
        }
        if (device == cpu_device)
            continue;
        add_test("stream/partial_changes_survive_route_changes",
                 test_partial_changes_survive_route_changes,
                 (test_case){device, cpu_device, TXF_ROUTE_TILES});
        add_test("stream/cpu_reads_frames_in_place", test_cpu_reads_frames_in_place,
                 (test_case){device, cpu_device, TXF_ROUTE_STAGED});
        add_test("stream/slot_refill_is_not_sampled", test_slot_refill_is_not_sampled,
                 (test_case){device, cpu_device, TXF_ROUTE_PACKED});
        add_test("stream/reading_in_place_does_not_allocate",
                 test_reading_in_place_does_not_allocate,
                 (test_case){device, cpu_device, TXF_ROUTE_PACKED});
    }
    add_device_tests("stream/full_ring_blocks_and_end_drains",
                     test_full_ring_blocks_and_end_drains);
    add_device_tests("stream/stalled_receiver_gets_newest_frame",
                     test_stalled_receiver_gets_newest_frame);
    add_device_tests("stream/sends_only_damaged_tiles", test_sends_only_damaged_tiles);
    add_device_tests("stream/steady_state_does_not_allocate", test_steady_state_does_not_allocate);
    for (size_t i = 0; i < test_device_count; i++) {
        add_test("stream/zero_copy_send_is_read_in_place", test_zero_copy_send_is_read_in_place,
                 (test_case){find_test_device(TXF_API_CPU), &test_devices[i], TXF_ROUTE_AUTO});
        add_test("stream/route_change_keeps_pixels", test_route_change_keeps_pixels,
                 (test_case){&test_devices[i], &test_devices[i], TXF_ROUTE_PACKED});
    }
}
