/* The route selector, against a model of two GPUs and their link. It has its own clock, so no
 * result depends on the speed of this machine. */
#include "stream/route_selector.h"
#include "support/harness.h"
#include "support/test_image.h"

typedef struct machine_model {
    double link_gb_per_s;
    double sender_dispatch_ms, receiver_dispatch_ms; /* The time until a kernel has started. */
    double unpack_ms;        /* The time that the receiver takes to unpack a whole 4K frame. */
    uint32_t receiver_delay; /* The number of later frames that are sent before one is delivered. */
} machine_model;

typedef struct content_model {
    double changed_fraction, packed_fraction;
} content_model;

static const machine_model fast_machine = {45, 0.03, 0.03, 0.05, 0};
/* Its receiver shares the GPU, and waits for a context switch at idle clocks. */
static const machine_model idle_machine = {45, 0.6, 1.4, 0.3, 0};
static const machine_model busy_machine = {45, 3, 2, 0.05, 0};
static const machine_model slow_link = {3, 0.1, 0.1, 0.3, 0};
static const machine_model slow_receiver = {12, 0.1, 0.1, 25, 0};
static const machine_model lagging_receiver = {3, 0.1, 0.1, 0.3, 2};

static const content_model typing = {0.001, 0.0002};
static const content_model scrolling = {0.4, 0.05};
static const content_model game = {1, 0.2};
static const content_model noise = {1, 1};

constexpr uint32_t TILES_IN_4K = 8100;
constexpr uint32_t MAX_RECEIVER_DELAY = 3;

typedef struct simulation {
    uint32_t tile_count, frames_per_second;
    uint32_t dropped_frame_count; /* The frames that are dropped after each delivered one. */
    txf_route_selector selector;
    txf_sample_queue samples;
    txf_route_sample delayed_samples[MAX_RECEIVER_DELAY + 1];
    txf_route last_route;
    uint64_t frame_count, seed;
} simulation;

static simulation create_simulation(uint32_t tile_count, uint32_t frames_per_second)
{
    simulation state = {tile_count, frames_per_second, .seed = 1};
    txf_device gpu = {};
    txf_route_selector_init(&state.selector, &gpu, &gpu, false, TXF_HOST_ROUTES);
    return state;
}

static double get_sent_fraction(txf_route route, content_model content)
{
    if (route == TXF_ROUTE_STAGED)
        return 1;
    return route == TXF_ROUTE_TILES ? content.changed_fraction : content.packed_fraction;
}

/* The two crossings of raw rows overlap, and those of a packet do not. */
static double get_latency_ms(const simulation *state, const machine_model *machine,
                             content_model content, txf_route route)
{
    double crossing_ms = state->tile_count * (double)TXF_TILE_BYTES / 1e6 *
                         get_sent_fraction(route, content) / machine->link_gb_per_s;
    if (route == TXF_ROUTE_PACKED)
        return 2 * crossing_ms + machine->sender_dispatch_ms + machine->receiver_dispatch_ms +
               machine->unpack_ms * content.changed_fraction * state->tile_count / TILES_IN_4K;
    return 0.1 + 1.5 * crossing_ms + (route == TXF_ROUTE_TILES ? machine->sender_dispatch_ms : 0);
}

/* Measurements vary by 5%, and every 50th is an outlier. A key frame gives none. */
static txf_route send_frame(simulation *state, const machine_model *machine, content_model content)
{
    uint64_t now_ns = ++state->frame_count * TXF_NS_PER_SECOND / state->frames_per_second;
    txf_route route = txf_route_selector_select(&state->selector, TXF_HOST_ROUTES,
                                                state->tile_count, &state->samples, now_ns);
    bool is_key_frame = route != state->last_route && route != TXF_ROUTE_STAGED;
    double error_factor = (0.95 + get_random_below(&state->seed, 101) / 1000.0) *
                          (get_random_below(&state->seed, 50) ? 1 : 5);
    double changed_fraction = route == TXF_ROUTE_STAGED ? 1 : content.changed_fraction;
    uint32_t period = machine->receiver_delay + 1;
    state->delayed_samples[state->frame_count % period] = (txf_route_sample){
        .epoch = is_key_frame ? 0 : state->selector.frame_epoch,
        .latency_ns =
            (uint64_t)(get_latency_ms(state, machine, content, route) * error_factor * 1e6),
        .damaged_tile_count = state->tile_count,
        .changed_tile_count = (uint64_t)(changed_fraction * state->tile_count),
        .byte_count =
            (uint64_t)(get_sent_fraction(route, content) * state->tile_count * TXF_TILE_BYTES)};
    if (state->frame_count % (state->dropped_frame_count + 1) == 0)
        txf_sample_queue_push(&state->samples,
                              &state->delayed_samples[(state->frame_count + 1) % period]);
    state->last_route = route;
    return route;
}

/* Returns the share of the frames whose route is within 10% of the best. */
static double simulate(simulation *state, const machine_model *machine, content_model content,
                       double seconds)
{
    static const txf_route routes[] = {TXF_ROUTE_STAGED, TXF_ROUTE_TILES, TXF_ROUTE_PACKED};
    double best_ms = 1e9;
    for (size_t i = 0; i < TXF_COUNT(routes); i++)
        best_ms = TXF_MIN(best_ms, get_latency_ms(state, machine, content, routes[i]));
    uint32_t frame_count = (uint32_t)(seconds * state->frames_per_second);
    uint32_t good_count = 0;
    for (uint32_t i = 0; i < frame_count; i++) {
        txf_route route = send_frame(state, machine, content);
        good_count += get_latency_ms(state, machine, content, route) <= 1.1 * best_ms;
    }
    return (double)good_count / frame_count;
}

static void expect_route(const machine_model *machine, content_model content, txf_route expected,
                         double min_good_share)
{
    simulation state = create_simulation(TILES_IN_4K, 60);
    simulate(&state, machine, content, 1);
    assert_int_equal(state.selector.preferred_route, expected);
    ASSERT(simulate(&state, machine, content, 60) >= min_good_share);
}

static void test_idle_gpu_avoids_receiver_shaders(const test_case *)
{
    expect_route(&idle_machine, typing, TXF_ROUTE_TILES, 0.99);
    expect_route(&idle_machine, game, TXF_ROUTE_STAGED, 0.95);
}

/* The frames that explore must not reach the 95th percentile. */
static void test_busy_gpu_selects_staged(const test_case *)
{
    expect_route(&busy_machine, typing, TXF_ROUTE_STAGED, 0.95);
    expect_route(&busy_machine, game, TXF_ROUTE_STAGED, 0.95);
}

static void test_slow_link_selects_packed(const test_case *)
{
    expect_route(&slow_link, scrolling, TXF_ROUTE_PACKED, 0.99);
    expect_route(&slow_link, game, TXF_ROUTE_PACKED, 0.99);
    expect_route(&lagging_receiver, game, TXF_ROUTE_PACKED, 0.98);
}

static void test_slow_receiver_is_not_sent_packets(const test_case *)
{
    expect_route(&slow_receiver, scrolling, TXF_ROUTE_TILES, 0.95);
    expect_route(&slow_receiver, game, TXF_ROUTE_STAGED, 0.95);
}

/* A display acquires 60 of the sender's 600 frames a second. */
static void test_dropped_frames_do_not_end_exploration(const test_case *)
{
    simulation state = create_simulation(TILES_IN_4K / 4, 600);
    state.dropped_frame_count = 9;
    simulate(&state, &idle_machine, game, 1);
    assert_int_equal(state.selector.preferred_route, TXF_ROUTE_STAGED);
}

static void test_stalled_receiver_ends_exploration(const test_case *)
{
    simulation state = create_simulation(TILES_IN_4K, 60);
    while (send_frame(&state, &slow_link, game) == TXF_ROUTE_PACKED)
        continue;
    state.dropped_frame_count = UINT32_MAX - 1;
    simulate(&state, &slow_link, game, 3);
    assert_int_equal(state.selector.route, TXF_ROUTE_PACKED);
}

/* txf_copy uses one selector for images of every size. */
static void test_small_frames_keep_preferred_route(const test_case *)
{
    simulation state = create_simulation(TILES_IN_4K, 60);
    uint32_t packed_count = 0;
    for (uint32_t i = 0; i < 100; i++) {
        state.tile_count = 4;
        assert_int_equal(send_frame(&state, &slow_link, game), TXF_ROUTE_STAGED);
        state.tile_count = TILES_IN_4K;
        state.last_route = TXF_ROUTE_PACKED; /* An independent frame is a sample. */
        packed_count += send_frame(&state, &slow_link, game) == TXF_ROUTE_PACKED;
    }
    assert_in_range(packed_count, 90, 100);
}

/* Each condition follows each other one, at various times between two explorations. */
static void expect_quick_adaptation(uint32_t tile_count, uint32_t frames_per_second)
{
    const machine_model *machines[] = {&fast_machine, &idle_machine, &busy_machine};
    const content_model contents[] = {typing, scrolling, game, noise};
    constexpr uint32_t condition_count = TXF_COUNT(machines) * TXF_COUNT(contents);
    for (uint32_t i = 0; i < condition_count * condition_count; i++) {
        simulation state = create_simulation(tile_count, frames_per_second);
        state.seed += i;
        uint32_t before = i / condition_count;
        uint32_t after = i % condition_count;
        const machine_model *machine = machines[after / TXF_COUNT(contents)];
        content_model content = contents[after % TXF_COUNT(contents)];
        simulate(&state, machines[before / TXF_COUNT(contents)],
                 contents[before % TXF_COUNT(contents)], 2 + i % 7 / 7.0);
        simulate(&state, machine, content, 1);
        ASSERT(simulate(&state, machine, content, 1) >= 0.75);
        ASSERT(simulate(&state, machine, content, 20) >= 0.9);
    }
}

static void test_follows_change_within_one_second(const test_case *)
{
    expect_quick_adaptation(TILES_IN_4K, 60);
    expect_quick_adaptation(TILES_IN_4K / 4, 144);
}

static void test_software_device_runs_no_kernels(const test_case *)
{
    txf_device gpu = {};
    txf_device software = {.info.software = true, .caps.has_emulated_compute = true};
    simulation sending = create_simulation(TILES_IN_4K, 60);
    simulation receiving = sending;
    txf_route_selector_init(&sending.selector, &software, &gpu, false, TXF_HOST_ROUTES);
    txf_route_selector_init(&receiving.selector, &gpu, &software, false, TXF_HOST_ROUTES);
    for (uint32_t i = 0; i < 10'000; i++) {
        assert_int_equal(send_frame(&sending, &slow_link, game), TXF_ROUTE_STAGED);
        assert_int_not_equal(send_frame(&receiving, &slow_link, game), TXF_ROUTE_PACKED);
    }
}

/* Neither receiver tries `packed`, which is what otherwise reveals that fewer tiles change. */
static void test_host_receiver_follows_content(const test_case *)
{
    static const machine_model machine = {45, 0.3, 0, 2, 0};
    const txf_device gpu = {};
    const txf_device receivers[] = {{.info.software = true, .caps.is_cpu = true},
                                    {.info.software = true, .caps.has_emulated_compute = true}};
    for (size_t i = 0; i < TXF_COUNT(receivers); i++) {
        simulation state = create_simulation(TILES_IN_4K, 60);
        txf_route_selector_init(&state.selector, &gpu, &receivers[i], false, TXF_HOST_ROUTES);
        for (uint32_t frame_index = 0; frame_index < 300; frame_index++)
            assert_int_not_equal(send_frame(&state, &machine, game), TXF_ROUTE_PACKED);
        assert_int_equal(state.selector.preferred_route, TXF_ROUTE_STAGED);
        simulate(&state, &machine, scrolling, 1);
        assert_int_equal(state.selector.preferred_route, TXF_ROUTE_TILES);
    }
}

void register_route_selector_tests(void)
{
    add_test("route_selector/host_receiver_follows_content", test_host_receiver_follows_content,
             (test_case){});
    add_test("route_selector/idle_gpu_avoids_receiver_shaders",
             test_idle_gpu_avoids_receiver_shaders, (test_case){});
    add_test("route_selector/busy_gpu_selects_staged", test_busy_gpu_selects_staged, (test_case){});
    add_test("route_selector/slow_link_selects_packed", test_slow_link_selects_packed,
             (test_case){});
    add_test("route_selector/slow_receiver_is_not_sent_packets",
             test_slow_receiver_is_not_sent_packets, (test_case){});
    add_test("route_selector/dropped_frames_do_not_end_exploration",
             test_dropped_frames_do_not_end_exploration, (test_case){});
    add_test("route_selector/stalled_receiver_ends_exploration",
             test_stalled_receiver_ends_exploration, (test_case){});
    add_test("route_selector/small_frames_keep_preferred_route",
             test_small_frames_keep_preferred_route, (test_case){});
    add_test("route_selector/follows_change_within_one_second",
             test_follows_change_within_one_second, (test_case){});
    add_test("route_selector/software_device_runs_no_kernels", test_software_device_runs_no_kernels,
             (test_case){});
}
