#include "library/share_fixture.h"

#include <stdio.h>
#include <unistd.h>

constexpr uint64_t POLL_INTERVAL_NS = 100'000;
const txf_acquire_options replace_frame = {.replace = true};

const char *get_share_name(void)
{
    static char name[64];
    snprintf(name, sizeof name, "../test \"%d\" é", getpid());
    return name;
}

txf_stream *open_share(txf_stream_desc desc)
{
    desc.share = get_share_name();
    require_compute_for_route(desc.from ? desc.from : desc.to, (txf_route)desc.routes);
    txf_stream *stream = txf_stream_open(&desc, &error);
    ASSERT(stream);
    return stream;
}

void wait_for_peer_count(const txf_stream *publisher, uint32_t peer_count)
{
    uint64_t deadline = txf_make_deadline(TEST_TIMEOUT_MS);
    while (txf_stream_get_stats(publisher).peers != peer_count &&
           txf_get_remaining_ns(deadline) > 0)
        txf_sleep_ns(POLL_INTERVAL_NS);
    assert_int_equal(txf_stream_get_stats(publisher).peers, peer_count);
}

void publish_frame(txf_stream *publisher, txf_device *device, test_image content,
                   const txf_rect *damage)
{
    txf_image *image = upload_test_image(device, content, TXF_FORMAT_BGRA8);
    ASSERT_OK(txf_stream_send(publisher, image, &(txf_send_options){damage, .damage_count = 1},
                              TEST_TIMEOUT_MS, &error));
    txf_image_destroy(image);
}

void expect_newest_frame(txf_stream *subscriber, uint64_t min_sent_ns, test_image expected)
{
    txf_frame frame;
    do {
        ASSERT_OK(txf_stream_acquire(subscriber, &frame, &replace_frame, TEST_TIMEOUT_MS, &error));
    } while (frame.sent_ns < min_sent_ns);
    expect_image(frame.image, expected);
    txf_stream_release(subscriber);
}
