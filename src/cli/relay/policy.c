#include "cli/relay/policy.h"

#include "cli/device_list.h"
#include "os/clock.h"

#include <stdlib.h>
#include <string.h>

constexpr uint64_t DEFAULT_FPS = 60;
constexpr uint32_t ZERO_COPY_TIMEOUT_MS = 2;
/* A window may be waiting for its display's refresh when a frame is sent. */
constexpr uint32_t INTERACTIVE_ZERO_COPY_TIMEOUT_MS = 20;

static txf_delivery get_delivery(bool may_drop_frames)
{
    return may_drop_frames ? TXF_DELIVER_NEWEST : TXF_DELIVER_EVERY;
}

relay_policy resolve_relay_policy(const source_properties *source, const sink_properties *sink,
                                  const command_options *options)
{
    bool has_fps = options->fps > 0;
    bool has_frame_limit = options->frame_limit > 0;
    bool is_screen_to_window = source->captures_display && sink->is_interactive;
    relay_policy policy = {};

    if (has_fps)
        policy.frame_interval_ns = (uint64_t)(1e9 / options->fps);
    else if (source->captures_display || (sink->is_live && !source->is_self_paced))
        policy.frame_interval_ns = TXF_NS_PER_SECOND / DEFAULT_FPS;
    policy.is_constant_rate = (source->captures_display && has_frame_limit) ||
                              (source->is_live && has_fps && !sink->is_live);
    policy.follows_clock = policy.is_constant_rate && sink->records_every_frame;
    policy.paces_by_damage = sink->is_live && !has_fps;
    policy.is_unbounded = source->is_unbounded && !has_frame_limit;

    policy.delivery = get_delivery(sink->is_interactive && source->is_unbounded);
    /* The stream reorders a screen's channels for a recording. Other sources keep their format. */
    policy.format =
        source->captures_display && !sink->is_live ? TXF_FORMAT_RGBA8 : TXF_FORMAT_DEFAULT;
    policy.zero_copy_timeout_ms =
        sink->is_interactive ? INTERACTIVE_ZERO_COPY_TIMEOUT_MS : ZERO_COPY_TIMEOUT_MS;
    policy.allows_direct_mapping =
        is_screen_to_window && (!options->routes || (options->routes & TXF_ROUTE_STAGED));

    policy.source_delivery = get_delivery(sink->is_interactive || has_fps);
    policy.expects_every_source_frame = policy.source_delivery == TXF_DELIVER_EVERY &&
                                        (sink->records_every_frame || sink->owns_stream);
    /* A stalled receiver must not freeze a screen for the other receivers. */
    policy.sink_delivery = get_delivery(policy.is_unbounded || source->captures_display);
    /* A capture that is only read back gains nothing from starting on a GPU. */
    policy.prefers_gpu_capture =
        options->to ? strncmp(options->to, "cpu", strlen("cpu")) != 0 : sink->is_interactive;
    policy.scales_resized_frames = source->is_live;
    policy.may_capture_own_window = is_screen_to_window;

    policy.has_watchdog =
        sink->is_interactive || (source->captures_display && !sink->has_slow_shutdown);
    policy.starts_watchdog_at_source_end = sink->is_interactive && source->is_unbounded;
    /* The watchdog is a failure only if it prevents an output from being written. */
    policy.watchdog_exit_status =
        sink->is_interactive && !options->report_path ? EXIT_SUCCESS : EXIT_FAILURE;
    return policy;
}

const char *select_default_sink_device(const source_properties *source, const txf_device_info *from)
{
    if (!from && !source->is_live)
        from = find_gpu(nullptr);
    const txf_device_info *second_gpu = from && !from->software ? find_gpu(from) : nullptr;
    return second_gpu ? second_gpu->name : "cpu";
}

const char *select_default_source_device(const source_properties *source, const txf_device_info *to)
{
    /* On a GPU, frames that start and end in host memory would cross the bus twice for nothing. */
    bool stays_on_host = !source->renders_on_device && (!to || to->software);
    if (source->captures_display || stays_on_host)
        return "cpu";
    const txf_device_info *gpu = find_gpu(to);
    if (!gpu && source->renders_on_device)
        gpu = find_gpu(nullptr);
    return gpu ? gpu->name : "cpu";
}
