/* Many numbered frames between two threads, with random damage, sizes and pauses. */
#include "os/clock.h"
#include "os/thread.h"
#include "support/test_image.h"

#include <stdlib.h>

constexpr uint32_t MAX_WIDTH = 330;
constexpr uint32_t MAX_HEIGHT = 100;

/* Each side generates the same sequence, so the receiver knows the pixels of any frame number. */
typedef struct frame_sequence {
    uint64_t seed, frame_number;
    test_image image;
    txf_rect damage[2];
    uint32_t pixels[MAX_WIDTH * MAX_HEIGHT];
} frame_sequence;

typedef struct soak_fixture {
    txf_stream *stream;
    txf_device *from;
    uint64_t frame_count;
    frame_sequence expected;
    /* The rest belong to the sender's thread. */
    frame_sequence sent;
    txf_image *cpu_image, *source_image;
    txf_error sender_error;
} soak_fixture;

/* Returns whether the size has changed. */
static bool generate_next_frame(frame_sequence *sequence)
{
    uint64_t *seed = &sequence->seed;
    bool is_resized = sequence->frame_number++ == 0 || get_random_below(seed, 40) == 0;
    if (is_resized)
        sequence->image = (test_image){1 + get_random_below(seed, MAX_WIDTH),
                                       1 + get_random_below(seed, MAX_HEIGHT), sequence->pixels};
    txf_rect full_rect = {0, 0, sequence->image.width, sequence->image.height};
    sequence->damage[0] =
        is_resized ? full_rect : get_random_rect(seed, full_rect.width, full_rect.height);
    sequence->damage[1] = (txf_rect){0, 0, 1, 1};
    test_image_randomize_rect(sequence->image, sequence->damage[0], seed);
    sequence->pixels[0] = (uint32_t)sequence->frame_number;
    return is_resized;
}

static void sleep_randomly(uint64_t *seed)
{
    if (get_random_below(seed, 50) == 0)
        txf_sleep_ns(get_random_below(seed, 5 * TXF_NS_PER_MS));
}

static bool send_next_frame(soak_fixture *fixture, bool has_damage)
{
    frame_sequence *sent = &fixture->sent;
    txf_error *sender_error = &fixture->sender_error;
    if (generate_next_frame(sent)) {
        txf_image_desc desc = {.width = sent->image.width, .height = sent->image.height};
        txf_image_destroy(fixture->cpu_image);
        txf_image_destroy(fixture->source_image);
        fixture->source_image = txf_image_create(fixture->from, &desc, sender_error);
        desc.pixels = sent->pixels;
        fixture->cpu_image = txf_image_create(cpu, &desc, sender_error);
    }
    txf_send_options options = {.damage = has_damage ? sent->damage : nullptr,
                                .damage_count = TXF_COUNT(sent->damage)};
    return txf_copy(fixture->source_image, fixture->cpu_image, nullptr, sender_error) == TXF_OK &&
           txf_stream_send(fixture->stream, fixture->source_image, &options, TEST_TIMEOUT_MS,
                           sender_error) == TXF_OK;
}

static void *send_all_frames(void *argument)
{
    soak_fixture *fixture = argument;
    uint64_t seed = 1;
    while (fixture->sent.frame_number < fixture->frame_count &&
           send_next_frame(fixture, get_random_below(&seed, 2)))
        sleep_randomly(&seed);
    txf_stream_end(fixture->stream);
    txf_image_destroy(fixture->cpu_image);
    txf_image_destroy(fixture->source_image);
    return nullptr;
}

static void run_soak(const test_case *test, txf_delivery delivery)
{
    /* It is on the heap, because the sender's thread outlives a failed assertion. */
    soak_fixture *fixture = calloc(1, sizeof *fixture);
    ASSERT(fixture);
    fixture->stream = open_stream(test, (txf_stream_desc){.delivery = delivery});
    fixture->from = test->from->source;
    /* Each delivery mode gets half of the frames. */
    fixture->frame_count = get_environment_number("TEXFERRY_TEST_FRAMES", 400) / 2;
    fixture->sent.seed = fixture->expected.seed = test->route + 100U * delivery;
    txf_thread sender;
    ASSERT_OK(txf_thread_start(&sender, send_all_frames, fixture, &error));
    frame_sequence *expected = &fixture->expected;
    txf_frame frame;
    uint64_t seed = 2;
    while (txf_stream_acquire(fixture->stream, &frame, nullptr, TEST_TIMEOUT_MS, &error) ==
           TXF_OK) {
        ASSERT(frame.number > expected->frame_number && frame.number <= fixture->frame_count);
        ASSERT(delivery == TXF_DELIVER_NEWEST || frame.number == expected->frame_number + 1);
        while (expected->frame_number < frame.number)
            generate_next_frame(expected);
        sleep_randomly(&seed);
        expect_image(frame.image, expected->image);
        txf_stream_release(fixture->stream);
    }
    txf_thread_join(sender);
    ASSERT(error.code == TXF_ENDED);
    assert_string_equal(fixture->sender_error.message, "");
    ASSERT(expected->frame_number == fixture->frame_count);
    txf_stream_close(fixture->stream);
    free(fixture);
}

static void test_threaded_frames_arrive_intact(const test_case *test)
{
    test_case threaded_test = *test;
    if (test->from->is_thread_bound) /* The sender runs on another thread. */
        threaded_test.from = find_test_device(TXF_API_GL);
    require_route(&threaded_test);
    run_soak(&threaded_test, TXF_DELIVER_EVERY);
    run_soak(&threaded_test, TXF_DELIVER_NEWEST);
}

void register_soak_tests(void)
{
    const char *title = "soak/threaded_frames_arrive_intact";
    add_sampled_device_tests(title, test_threaded_frames_arrive_intact);
    for (size_t i = 0; test_device_count > 1 && i < test_device_count; i++)
        add_test(title, test_threaded_frames_arrive_intact,
                 (test_case){&test_devices[i], &test_devices[(i + 1) % test_device_count],
                             TXF_ROUTE_AUTO});
}
