#include "stream/route_selector.h"

#include "util/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>

/* The fixed latency of a frame, expressed as tiles. Frames with different damage are comparable
 * after their latency is divided by their damaged tiles plus these. */
constexpr float OVERHEAD_TILE_COUNT = 256;
/* This many tiles cross the bus while a kernel starts, so a frame that small is never compared. */
constexpr uint32_t MAX_UNCOMPARED_TILE_COUNT = 64;
/* No bus exceeds 64 GB/s. */
constexpr float MIN_RAW_NS_PER_TILE = TXF_TILE_BYTES / 64.0F;
/* The CPU unpacks no faster than this, even on several cores. */
constexpr float MIN_CPU_UNPACK_NS_PER_TILE = 200;

/* A route must have this many samples, and this share of the preferred route's latency, to replace
 * it. An exploration ends early if the route is much slower, or if it has run for many frames and
 * the samples have stopped. A frame count alone would end it whenever most frames are dropped. */
constexpr uint32_t MIN_SAMPLE_COUNT = 4;
constexpr float SWITCH_RATIO = 0.95F;
constexpr float ABANDON_RATIO = 1.2F;
constexpr uint32_t MAX_EXPLORATION_FRAME_COUNT = 32;
constexpr uint64_t SAMPLE_TIMEOUT_NS = TXF_NS_PER_SECOND;

/* A route that moves many bytes cannot tell that fewer would now do, so a comparing route is
 * explored at this interval. The two frames that this takes are under 5% of those at 60 Hz. */
constexpr uint64_t REFRESH_INTERVAL_NS = 850 * TXF_NS_PER_MS;
constexpr uint32_t MIN_REFRESH_FRAME_COUNT = 24;
constexpr float MIN_REFRESH_BYTE_FRACTION = 1 / 16.0F;
/* An estimate lasts this long, times the square of its ratio to the preferred route's. */
constexpr float ESTIMATE_LIFETIME_NS = 10e9F;

/* These differences from the baseline mean that the load or the content has changed. */
constexpr float CHANGED_LATENCY_RATIO = 1.5F;
constexpr float CHANGED_FRACTION_DIFFERENCE = 0.25F;
constexpr uint64_t MIN_CHANGE_INTERVAL_NS = 400 * TXF_NS_PER_MS;

static txf_route get_raw_route(uint32_t routes)
{
    return (txf_route)(routes & ~TXF_COMPARING_ROUTES);
}

static txf_route_estimate *get_estimate(txf_route_selector *selector, txf_route route)
{
    return &selector->estimates[txf_route_get_index(route)];
}

static float get_best_latency(txf_route_selector *selector)
{
    return get_estimate(selector, selector->preferred_route)->ns_per_tile;
}

static uint32_t get_candidate_routes(const txf_route_selector *selector, uint32_t allowed_routes)
{
    return get_raw_route(allowed_routes) ? allowed_routes & ~selector->slow_routes : allowed_routes;
}

static void begin_epoch(txf_route_selector *selector, txf_route route)
{
    selector->route = route;
    selector->epoch++;
    selector->epoch_frame_count = selector->epoch_sample_count = 0;
}

/* A stream through host memory starts with the route that moves the fewest bytes, which is the
 * safest on an unknown bus, unless the CPU would have to unpack them. */
static void restart(txf_route_selector *selector, uint32_t routes)
{
    txf_route route = get_raw_route(routes);
    if (!(route & ~TXF_HOST_ROUTES) && (routes & TXF_COMPARING_ROUTES))
        route = (routes & TXF_ROUTE_TILES) &&
                        (selector->is_receiver_cpu || !(routes & TXF_ROUTE_PACKED))
                    ? TXF_ROUTE_TILES
                    : TXF_ROUTE_PACKED;
    selector->preferred_route = route;
    selector->baseline = (txf_route_estimate){};
    begin_epoch(selector, route);
}

void txf_route_selector_init(txf_route_selector *selector, const txf_device *from,
                             const txf_device *to, bool has_independent_frames,
                             uint32_t allowed_routes)
{
    /* A processor compares and packs more slowly than it copies. The CPU unpacks fast enough if few
     * tiles change, but a software driver does not. */
    bool is_unpacking_slow =
        has_independent_frames ? to->info.software : to->caps.has_emulated_compute;
    *selector =
        (txf_route_selector){.slow_routes = (from->info.software ? TXF_COMPARING_ROUTES : 0) |
                                            (is_unpacking_slow ? TXF_ROUTE_PACKED : 0U) |
                                            (has_independent_frames ? TXF_ROUTE_TILES : 0U),
                             .is_receiver_cpu = to->caps.is_cpu,
                             .changed_fraction = 1};
    restart(selector, get_candidate_routes(selector, allowed_routes));
    selector->frame_route = selector->route;
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Any frame may be preempted, so the latency is a median, or the lower of only two. */
static txf_route_estimate summarize_window(const txf_route_selector *selector, uint64_t now_ns)
{
    uint32_t sample_count = TXF_MIN(selector->epoch_sample_count, TXF_SAMPLE_WINDOW_SIZE);
    txf_route_estimate summary = {.measured_ns = now_ns};
    float latencies[TXF_SAMPLE_WINDOW_SIZE];
    for (uint32_t i = 0; i < sample_count; i++) {
        const txf_route_estimate *sample = &selector->window[i];
        latencies[i] = sample->ns_per_tile;
        summary.changed_fraction += sample->changed_fraction / (float)sample_count;
        summary.byte_fraction += sample->byte_fraction / (float)sample_count;
    }
    qsort(latencies, sample_count, sizeof *latencies, compare_floats);
    summary.ns_per_tile = latencies[sample_count > 2 ? sample_count / 2 : 0];
    return summary;
}

static bool is_far_apart(float a, float b)
{
    return TXF_MAX(a, b) - TXF_MIN(a, b) > CHANGED_FRACTION_DIFFERENCE;
}

static void expire_other_comparing_route(txf_route_selector *selector)
{
    txf_route other_route = (txf_route)(TXF_COMPARING_ROUTES & ~selector->route);
    if (other_route != selector->preferred_route)
        get_estimate(selector, other_route)->measured_ns = 0;
}

static void add_sample(txf_route_selector *selector, const txf_route_sample *sample,
                       uint32_t tile_count, uint64_t now_ns)
{
    selector->last_sample_ns = now_ns;
    float damaged_tile_count = (float)sample->damaged_tile_count;
    selector->window[selector->epoch_sample_count++ % TXF_SAMPLE_WINDOW_SIZE] =
        (txf_route_estimate){
            .ns_per_tile = (float)sample->latency_ns / (damaged_tile_count + OVERHEAD_TILE_COUNT),
            .changed_fraction = (float)sample->changed_tile_count / TXF_MAX(damaged_tile_count, 1),
            .byte_fraction = (float)sample->byte_count / ((float)tile_count * TXF_TILE_BYTES)};
    txf_route route = selector->route;
    txf_route_estimate estimate = summarize_window(selector, now_ns);
    if (route & TXF_COMPARING_ROUTES) {
        selector->changed_fraction = estimate.changed_fraction;
        if (is_far_apart(estimate.changed_fraction,
                         get_estimate(selector, route)->changed_fraction))
            expire_other_comparing_route(selector);
    }
    /* After an exploration, the preferred route's old estimate is better than one new sample. */
    if (route != selector->preferred_route || selector->epoch_sample_count >= MIN_SAMPLE_COUNT) {
        *get_estimate(selector, route) = estimate;
        selector->reported_ns_per_tile[txf_route_get_index(route)] = estimate.ns_per_tile;
    }
}

static bool have_conditions_changed(const txf_route_estimate *baseline,
                                    const txf_route_estimate *current)
{
    return current->measured_ns - baseline->measured_ns >= MIN_CHANGE_INTERVAL_NS &&
           (current->ns_per_tile > baseline->ns_per_tile * CHANGED_LATENCY_RATIO ||
            baseline->ns_per_tile > current->ns_per_tile * CHANGED_LATENCY_RATIO ||
            is_far_apart(current->changed_fraction, baseline->changed_fraction) ||
            is_far_apart(current->byte_fraction, baseline->byte_fraction));
}

static float get_lower_bound(txf_route_selector *selector, txf_route route, uint32_t routes,
                             uint32_t tile_count)
{
    txf_route raw_route = get_raw_route(routes);
    if (route == TXF_ROUTE_STAGED)
        return MIN_RAW_NS_PER_TILE * (float)tile_count / ((float)tile_count + OVERHEAD_TILE_COUNT);
    if (route == TXF_ROUTE_PACKED && selector->is_receiver_cpu)
        return MIN_CPU_UNPACK_NS_PER_TILE * selector->changed_fraction;
    /* It moves the changed part of a frame no faster than the raw route moves all of it. */
    if (route == TXF_ROUTE_TILES && raw_route)
        return get_estimate(selector, raw_route)->ns_per_tile * selector->changed_fraction;
    return 0;
}

/* Returns the comparing route that is due for its periodic exploration, or TXF_ROUTE_AUTO.
 *
 * `packed` reveals every change of content. But if little changes and the raw route still wins, the
 * sender's shaders are busy, and `tiles` is the first to show when that ends. */
static txf_route get_route_to_refresh(txf_route_selector *selector, uint32_t routes,
                                      uint32_t tile_count, uint64_t now_ns)
{
    if (get_estimate(selector, selector->preferred_route)->byte_fraction <
            MIN_REFRESH_BYTE_FRACTION ||
        selector->epoch_frame_count < MIN_REFRESH_FRAME_COUNT ||
        now_ns - selector->last_refresh_ns < REFRESH_INTERVAL_NS)
        return TXF_ROUTE_AUTO;
    bool is_waiting_for_shaders = get_raw_route(selector->preferred_route) &&
                                  selector->changed_fraction < 1 - CHANGED_FRACTION_DIFFERENCE;
    bool could_packing_win = (routes & TXF_ROUTE_PACKED) &&
                             get_lower_bound(selector, TXF_ROUTE_PACKED, routes, tile_count) <
                                 get_best_latency(selector);
    bool prefers_tiles =
        (routes & TXF_ROUTE_TILES) && (is_waiting_for_shaders || !could_packing_win);
    return (txf_route)((prefers_tiles ? TXF_ROUTE_TILES : TXF_ROUTE_PACKED) & routes &
                       ~selector->preferred_route);
}

static void expire_estimates(txf_route_selector *selector, uint64_t now_ns)
{
    const txf_route_estimate *current = get_estimate(selector, selector->preferred_route);
    if (!selector->baseline.measured_ns) {
        selector->baseline = *current;
        selector->last_refresh_ns = now_ns;
    }
    bool has_changed = have_conditions_changed(&selector->baseline, current);
    if (has_changed)
        selector->baseline = *current;
    for (uint32_t i = 0; i < TXF_ROUTE_COUNT; i++) {
        txf_route_estimate *estimate = &selector->estimates[i];
        float ratio = estimate->ns_per_tile / current->ns_per_tile;
        float age_ns = (float)(now_ns - estimate->measured_ns);
        if (estimate != current && (has_changed || age_ns > ESTIMATE_LIFETIME_NS * ratio * ratio))
            estimate->measured_ns = 0;
    }
}

/* Returns a route that might be faster than the preferred one, or else that one. */
static txf_route find_promising_route(txf_route_selector *selector, uint32_t routes,
                                      uint32_t tile_count)
{
    /* An application whose damage is small has left nothing for a comparison to save. */
    if (get_raw_route(selector->preferred_route) &&
        get_estimate(selector, selector->preferred_route)->byte_fraction <
            MIN_REFRESH_BYTE_FRACTION)
        return selector->preferred_route;
    /* The raw route comes before `tiles`, whose lower bound depends on it. */
    const txf_route order[] = {TXF_ROUTE_PACKED, get_raw_route(routes), TXF_ROUTE_TILES};
    for (size_t i = 0; i < TXF_COUNT(order); i++) {
        txf_route route = order[i];
        if (!(routes & route) || route == selector->preferred_route)
            continue;
        const txf_route_estimate *estimate = get_estimate(selector, route);
        float latency = estimate->measured_ns
                            ? estimate->ns_per_tile
                            : get_lower_bound(selector, route, routes, tile_count);
        if (latency < get_best_latency(selector) * SWITCH_RATIO)
            return route;
    }
    return selector->preferred_route;
}

static void prefer_current_route(txf_route_selector *selector)
{
    txf_route route = selector->route;
    /* A route that wins a refresh has lost before, so the conditions have changed. */
    if (selector->is_refreshing && (route & TXF_COMPARING_ROUTES))
        expire_other_comparing_route(selector);
    /* The replaced route's estimate may come from a burst of delays, or from before a change, so it
     * is measured once more. */
    if (route != selector->replaced_route) {
        selector->replaced_route = selector->preferred_route;
        get_estimate(selector, selector->replaced_route)->measured_ns = 0;
    }
    selector->preferred_route = route;
    selector->baseline = *get_estimate(selector, route);
}

/* Returns whether the exploration is over, and prefers its route if that won. */
static bool conclude_exploration(txf_route_selector *selector, uint64_t now_ns)
{
    txf_route_estimate *estimate = get_estimate(selector, selector->route);
    float best_latency = get_best_latency(selector);
    if (selector->epoch_sample_count >= MIN_SAMPLE_COUNT) {
        if (estimate->ns_per_tile < best_latency * SWITCH_RATIO)
            prefer_current_route(selector);
        return true;
    }
    if (selector->epoch_frame_count >= MAX_EXPLORATION_FRAME_COUNT &&
        now_ns - selector->last_sample_ns >= SAMPLE_TIMEOUT_NS) {
        *estimate =
            (txf_route_estimate){best_latency, selector->changed_fraction, .measured_ns = now_ns};
        return true;
    }
    /* One sample may be an outlier, which matters little if the route is soon refreshed again. */
    return selector->epoch_sample_count >= (selector->is_refreshing ? 1 : 2) &&
           estimate->ns_per_tile > best_latency * ABANDON_RATIO;
}

/* Returns the route that follows a finished exploration, or a measured frame of the preferred
 * route. */
static txf_route plan_next_route(txf_route_selector *selector, uint32_t routes, uint32_t tile_count,
                                 uint64_t now_ns)
{
    if (selector->route == selector->replaced_route)
        selector->replaced_route = TXF_ROUTE_AUTO;
    txf_route refreshed_route = TXF_ROUTE_AUTO;
    if (selector->route == selector->preferred_route &&
        selector->epoch_sample_count > MIN_SAMPLE_COUNT) {
        expire_estimates(selector, now_ns);
        refreshed_route = get_route_to_refresh(selector, routes, tile_count, now_ns);
    }
    selector->is_refreshing = refreshed_route != TXF_ROUTE_AUTO;
    if (!selector->is_refreshing)
        return find_promising_route(selector, routes, tile_count);
    selector->last_refresh_ns = now_ns;
    return refreshed_route;
}

static txf_route select_by_latency(txf_route_selector *selector, uint32_t routes,
                                   uint32_t tile_count, txf_sample_queue *samples, uint64_t now_ns)
{
    for (txf_route_sample sample; txf_sample_queue_pop(samples, &sample);) {
        if (sample.epoch == selector->epoch)
            add_sample(selector, &sample, tile_count, now_ns);
    }
    if (!(routes & selector->route) || !(routes & selector->preferred_route))
        restart(selector, routes);

    bool is_exploring = selector->route != selector->preferred_route;
    bool may_change_route = is_exploring ? conclude_exploration(selector, now_ns)
                                         : selector->epoch_sample_count >= MIN_SAMPLE_COUNT;
    txf_route route =
        may_change_route ? plan_next_route(selector, routes, tile_count, now_ns) : selector->route;
    if (route != selector->route)
        begin_epoch(selector, route);
    selector->epoch_frame_count++;
    return route;
}

txf_route txf_route_selector_select(txf_route_selector *selector, uint32_t allowed_routes,
                                    uint32_t tile_count, txf_sample_queue *samples, uint64_t now_ns)
{
    uint32_t routes = get_candidate_routes(selector, allowed_routes);
    /* A small frame is in no epoch, so that it does not affect the route of large ones. */
    bool skips_comparison = tile_count <= MAX_UNCOMPARED_TILE_COUNT && get_raw_route(routes) &&
                            (routes & TXF_COMPARING_ROUTES);
    txf_route route = skips_comparison
                          ? get_raw_route(routes)
                          : select_by_latency(selector, routes, tile_count, samples, now_ns);
    selector->frame_route = route;
    selector->frame_epoch = skips_comparison ? 0 : selector->epoch;
    return route;
}

float txf_route_selector_get_byte_fraction(const txf_route_selector *selector)
{
    return selector->estimates[txf_route_get_index(selector->route)].byte_fraction;
}

void txf_route_selector_explain(const txf_route_selector *selector, txf_route route, char *text,
                                size_t capacity)
{
    float ns_per_pixel =
        selector->reported_ns_per_tile[txf_route_get_index(route)] / (TILE_WIDTH * TILE_HEIGHT);
    bool is_in_use = route == selector->frame_route;
    snprintf(text, capacity, "%s", is_in_use ? "in use" : "not selected");
    if (ns_per_pixel > 0)
        txf_append_text(text, capacity, ": last measured at %.3g ms per megapixel",
                        (double)ns_per_pixel);
    else if (!is_in_use && (route & selector->slow_routes))
        txf_append_text(text, capacity, ": between these devices it is slower than a raw copy");
    else if (!is_in_use)
        txf_append_text(text, capacity,
                        ": it has not been likely to be faster, so it is not measured");
}
