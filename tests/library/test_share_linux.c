/* Delivery through shares. tests/share.sh runs the ends in separate processes. */
#include "library/share_fixture.h"

#include <stdio.h>

static void test_each_subscriber_gets_complete_frames(const test_case *test)
{
    txf_device *from = test->from->source;
    txf_device *to = test->to->sink;
    if (test->route & ~(uint32_t)TXF_SHARE_ROUTES) {
        txf_stream_desc desc = {from, .routes = test->route, .share = get_share_name()};
        ASSERT_ERROR(!txf_stream_open(&desc, &error), TXF_ERROR_UNSUPPORTED, "packed and staged");
        return;
    }
    uint64_t seed = 5;
    txf_stream *publisher = open_share((txf_stream_desc){from, .routes = test->route});
    txf_stream *every_subscriber =
        open_share((txf_stream_desc){.to = to, .format = TXF_FORMAT_RGBA8});
    txf_stream *newest_subscriber =
        open_share((txf_stream_desc){.to = to, .delivery = TXF_DELIVER_NEWEST});
    wait_for_peer_count(publisher, 2);
    test_image content = test_image_create(300, 90, 1);
    for (uint64_t frame_number = 1; frame_number <= 14; frame_number++) {
        if (frame_number == 6 || frame_number == 10) {
            test_image_free(content);
            content = test_image_create(frame_number == 6 ? 131 : 400, 100, frame_number);
        }
        txf_rect damage = get_random_rect(&seed, content.width, content.height);
        test_image_randomize_rect(content, damage, &seed);
        uint64_t send_ns = txf_now_ns();
        publish_frame(publisher, from, content, frame_number % 4 ? &damage : nullptr);
        ASSERT(expect_frame(every_subscriber, content).number == frame_number);
        if (frame_number % 5 == 3)
            expect_newest_frame(newest_subscriber, send_ns, content);
    }
    txf_stream *late_subscriber = open_share((txf_stream_desc){.to = to, .flip = true});
    test_image flipped = test_image_clone(content, true, false);
    expect_frame(late_subscriber, flipped);
    txf_stream_close(late_subscriber);
    txf_stream_close(newest_subscriber);
    txf_stream_close(every_subscriber);
    txf_stream_close(publisher);
    test_image_free(flipped);
    test_image_free(content);
}

/* The frames are large enough for a helper device to move the tiles with a kernel. */
static void test_large_frames_need_no_cpu_copy(const test_case *test)
{
    txf_device *from = test->from->source;
    uint64_t seed = 7;
    txf_stream *publisher = open_share((txf_stream_desc){from, .routes = test->route});
    txf_stream *subscriber = open_share((txf_stream_desc){.to = test->to->sink});
    wait_for_peer_count(publisher, 1);
    test_image content = test_image_create(2100, 1100, 1);
    for (uint32_t i = 0; i < 4; i++) {
        publish_frame(publisher, from, content, nullptr);
        expect_frame(subscriber, content);
        test_image_randomize_rect(content, (txf_rect){i * 70, 0, 100, content.height}, &seed);
        test_image_randomize_rect(content, get_random_rect(&seed, content.width, content.height),
                                  &seed);
    }
    uint64_t publisher_copy_count = txf_stream_get_stats(publisher).cpu_copies;
    uint64_t subscriber_copy_count = txf_stream_get_stats(subscriber).cpu_copies;
    txf_stream_close(subscriber);
    txf_stream_close(publisher);
    test_image_free(content);
    bool has_helper = from->info.api == TXF_API_GL && find_test_device(TXF_API_VULKAN);
    if (from->caps.has_host_import || has_helper)
        ASSERT(publisher_copy_count == 0 && subscriber_copy_count == 0);
    else if (test->from->has_no_extensions)
        ASSERT(publisher_copy_count > 0 && subscriber_copy_count > 0);
}

static bool is_share_listed(void)
{
    txf_share_info shares[64];
    size_t share_count = txf_share_list(shares, TXF_COUNT(shares));
    for (size_t i = 0; i < TXF_MIN(share_count, TXF_COUNT(shares)); i++) {
        if (strcmp(shares[i].name, get_share_name()) == 0)
            return true;
    }
    return false;
}

static void test_subscriber_survives_publisher_restart(const test_case *test)
{
    txf_frame frame;
    txf_stream *subscriber = open_share((txf_stream_desc){.to = test->to->sink});
    ASSERT_ERROR(txf_stream_acquire(subscriber, &frame, nullptr, 0, &error), TXF_TIMEOUT,
                 "nothing is publishing");
    for (uint64_t i = 0; i < 3; i++) {
        txf_stream_desc desc = {test->from->source, .flip = i == 1, .share = get_share_name()};
        txf_stream *publisher = open_share(desc);
        ASSERT_ERROR(!txf_stream_open(&desc, &error), TXF_ERROR_INVALID,
                     "another stream is publishing");
        ASSERT(is_share_listed());
        test_image content = test_image_create(70, 30, i + 1);
        test_image expected = test_image_clone(content, desc.flip, false);
        publish_frame(publisher, desc.from, content, nullptr);
        ASSERT(expect_frame(subscriber, expected).number == 2 * i + 1);
        publish_frame(publisher, desc.from, content, nullptr);
        txf_stream_close(publisher);
        expect_frame(subscriber, expected); /* The last frame outlives its publisher. */
        test_image_free(expected);
        test_image_free(content);
    }
    txf_stream_close(subscriber);
}

static void test_slow_subscriber_gets_newest_frame(const test_case *test)
{
    test_image content = test_image_create(70, 30, 1);
    txf_stream *publisher = open_share((txf_stream_desc){.from = test->from->source});
    txf_stream_desc desc = {.to = test->to->sink, .delivery = TXF_DELIVER_NEWEST};
    txf_stream *slow_subscriber = open_share(desc);
    wait_for_peer_count(publisher, 1);
    uint64_t send_ns = 0;
    /* Each half is far more messages than the subscriber's socket can queue. */
    for (uint64_t frame_number = 1; frame_number <= 200; frame_number++) {
        test_image_fill_noise(content, TXF_MAX(frame_number, 100));
        send_ns = txf_now_ns();
        publish_frame(publisher, test->from->source, content, nullptr);
        if (frame_number == 100) {
            txf_frame frame;
            ASSERT_OK(txf_stream_acquire(slow_subscriber, &frame, nullptr, 0, &error));
            expect_image(frame.image, content);
            txf_stream_release(slow_subscriber);
        }
    }
    txf_stream *late_subscriber = open_share(desc);
    txf_stream_close(publisher);
    expect_newest_frame(slow_subscriber, send_ns, content);
    expect_frame(late_subscriber, content);
    txf_stream_close(late_subscriber);
    txf_stream_close(slow_subscriber);
    test_image_free(content);
}

constexpr uint32_t NUMBERED_FRAME_WIDTH = 70;
constexpr uint32_t NUMBERED_FRAME_HEIGHT = 30;

/* The frame's pixels depend on `number`. The send does not wait for a receiver. */
static txf_result try_publish_numbered_frame(txf_stream *publisher, txf_device *device,
                                             uint64_t number)
{
    test_image content = test_image_create(NUMBERED_FRAME_WIDTH, NUMBERED_FRAME_HEIGHT, number);
    txf_image *image = upload_test_image(device, content, TXF_FORMAT_BGRA8);
    txf_result result = txf_stream_send(publisher, image, nullptr, 0, &error);
    ASSERT_OK(txf_device_finish(device, TEST_TIMEOUT_MS, &error));
    txf_image_destroy(image);
    test_image_free(content);
    return result;
}

static void expect_numbered_frame(txf_stream *subscriber, uint64_t number)
{
    test_image content = test_image_create(NUMBERED_FRAME_WIDTH, NUMBERED_FRAME_HEIGHT, number);
    assert_int_equal(expect_frame(subscriber, content).number, number);
    test_image_free(content);
}

/* The subscriber reads only when the publisher is blocked, so it is never running when the other
 * end connects. The subscribers that never read lock up the remaining slots. */
static void expect_every_frame(const test_case *test, txf_stream *publisher, txf_stream *subscriber)
{
    constexpr uint64_t frame_count = 40;
    txf_stream *stalled_subscribers[TXF_MAX_SLOTS] = {};
    uint64_t acquired_count = 0;
    for (uint64_t number = 1; number <= frame_count; number++) {
        while (try_publish_numbered_frame(publisher, test->from->source, number) == TXF_TIMEOUT &&
               acquired_count + 1 < number)
            expect_numbered_frame(subscriber, ++acquired_count);
        assert_int_equal(txf_stream_get_stats(publisher).sent, number);
        if (number <= TXF_MAX_SLOTS)
            stalled_subscribers[number - 1] =
                open_share((txf_stream_desc){.to = cpu, .delivery = TXF_DELIVER_NEWEST});
    }
    assert_int_equal(txf_stream_get_stats(publisher).dropped, 0);
    txf_stream_close(publisher);
    while (acquired_count < frame_count)
        expect_numbered_frame(subscriber, ++acquired_count);
    assert_int_equal(txf_stream_get_stats(subscriber).dropped, 0);
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++)
        txf_stream_close(stalled_subscribers[i]);
    txf_stream_close(subscriber);
}

static void test_earlier_subscriber_gets_every_frame(const test_case *test)
{
    txf_stream *subscriber = open_share((txf_stream_desc){.to = test->to->sink});
    expect_every_frame(test, open_share((txf_stream_desc){.from = test->from->source}), subscriber);
}

static void test_later_subscriber_gets_every_frame(const test_case *test)
{
    txf_stream *publisher = open_share((txf_stream_desc){.from = test->from->source});
    expect_every_frame(test, publisher, open_share((txf_stream_desc){.to = test->to->sink}));
}

static void test_paused_subscriber_gets_frames_of_each_publisher(const test_case *)
{
    constexpr uint64_t publisher_count = 20;
    txf_stream *subscriber = open_share((txf_stream_desc){.to = cpu});
    for (uint64_t number = 1; number <= publisher_count; number++) {
        txf_stream *publisher = open_share((txf_stream_desc){.from = cpu});
        ASSERT_OK(try_publish_numbered_frame(publisher, cpu, number));
        txf_stream_close(publisher);
    }
    for (uint64_t number = 1; number <= publisher_count; number++)
        expect_numbered_frame(subscriber, number);
    txf_stream_close(subscriber);
}

static void test_only_disconnection_releases_publisher(const test_case *)
{
    txf_stream *subscriber = open_share((txf_stream_desc){.to = cpu});
    txf_stream *publisher = open_share((txf_stream_desc){.from = cpu, .depth = 1});
    test_image content = test_image_create(70, 30, 1);
    txf_image *image = upload_test_image(cpu, content, TXF_FORMAT_BGRA8);
    ASSERT_OK(txf_stream_send(publisher, image, nullptr, 0, &error));
    ASSERT_ERROR(txf_stream_send(publisher, image, nullptr, 2500, &error), TXF_TIMEOUT, "timeout");
    txf_stream_close(subscriber);
    ASSERT_OK(txf_stream_send(publisher, image, nullptr, TEST_TIMEOUT_MS, &error));
    txf_stream_close(publisher);
    txf_image_destroy(image);
    test_image_free(content);
}

/* The frames are far more than the subscriber's socket can queue. */
static void expect_equal_drop_counts(txf_stream_desc desc)
{
    constexpr uint64_t frame_count = 200;
    txf_stream *subscriber = open_share((txf_stream_desc){.to = cpu});
    txf_stream *publisher = open_share(desc);
    test_image content = test_image_create(NUMBERED_FRAME_WIDTH, NUMBERED_FRAME_HEIGHT, 1);
    for (uint64_t number = 1; number <= frame_count; number++) {
        test_image_fill_noise(content, number);
        publish_frame(publisher, cpu, content, nullptr);
    }
    for (txf_frame frame = {}; frame.number < frame_count;) {
        ASSERT_OK(txf_stream_acquire(subscriber, &frame, &replace_frame, TEST_TIMEOUT_MS, &error));
        test_image_fill_noise(content, frame.number);
        expect_image(frame.image, content);
    }
    txf_stream_stats received = txf_stream_get_stats(subscriber);
    ASSERT(received.dropped > 0 && received.acquired + received.dropped == frame_count);
    assert_int_equal(txf_stream_get_stats(publisher).dropped, received.dropped);
    txf_stream_close(publisher);
    txf_stream_close(subscriber);
    test_image_free(content);
}

static void test_both_ends_count_skipped_frames(const test_case *)
{
    expect_equal_drop_counts((txf_stream_desc){.from = cpu, .delivery = TXF_DELIVER_NEWEST});
    expect_equal_drop_counts((txf_stream_desc){.from = cpu, .receiver_timeout_ms = 20});
}

static size_t count_read_only_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    ASSERT(maps);
    size_t mapping_count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        mapping_count += strstr(line, " r--s ") && strstr(line, "memfd:texferry");
    fclose(maps);
    return mapping_count;
}

static void test_only_importing_gpu_maps_writable(const test_case *test)
{
    txf_device *to = test->to->sink;
    txf_stream *subscriber = open_share((txf_stream_desc){.to = to});
    txf_stream *publisher = open_share((txf_stream_desc){.from = cpu});
    size_t mapping_count = count_read_only_mappings();
    ASSERT_OK(try_publish_numbered_frame(publisher, cpu, 1));
    expect_numbered_frame(subscriber, 1);
    bool is_imported_by_gpu = !to->info.software && !test->to->has_no_host_import &&
                              to->caps.has_compute &&
                              txf_stream_get_stats(subscriber).cpu_copies == 0;
    assert_int_equal(count_read_only_mappings() - mapping_count, is_imported_by_gpu ? 0 : 1);
    txf_stream_close(publisher);
    txf_stream_close(subscriber);
}

void register_share_tests(void)
{
    add_test("share/paused_subscriber_gets_frames_of_each_publisher",
             test_paused_subscriber_gets_frames_of_each_publisher, (test_case){});
    add_test("share/only_disconnection_releases_publisher",
             test_only_disconnection_releases_publisher, (test_case){});
    add_test("share/both_ends_count_skipped_frames", test_both_ends_count_skipped_frames,
             (test_case){});
    add_pairwise_tests("share/each_subscriber_gets_complete_frames",
                       test_each_subscriber_gets_complete_frames);
    for (size_t i = 0; i < test_device_count; i++) {
        test_case test = {&test_devices[i], &test_devices[i], TXF_ROUTE_AUTO};
        add_test("share/large_frames_need_no_cpu_copy", test_large_frames_need_no_cpu_copy,
                 (test_case){test.from, test.to, TXF_ROUTE_PACKED});
        add_test("share/earlier_subscriber_gets_every_frame",
                 test_earlier_subscriber_gets_every_frame, test);
        add_test("share/later_subscriber_gets_every_frame", test_later_subscriber_gets_every_frame,
                 test);
        add_test("share/only_importing_gpu_maps_writable", test_only_importing_gpu_maps_writable,
                 test);
        add_test("share/subscriber_survives_publisher_restart",
                 test_subscriber_survives_publisher_restart, test);
        add_test("share/slow_subscriber_gets_newest_frame", test_slow_subscriber_gets_newest_frame,
                 test);
    }
}
