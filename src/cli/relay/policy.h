/* Everything about a relay that depends on the combination of its source and sink. Each of them
 * declares properties and reads the resulting policy, so that neither knows the other's type. */
#ifndef TXF_CLI_RELAY_POLICY_H
#define TXF_CLI_RELAY_POLICY_H

#include "cli/options.h"

typedef struct source_properties {
    bool is_unbounded; /* It produces frames until it is stopped. */
    /* Its content changes in real time, whether or not it is read, and its size may change. */
    bool is_live;
    bool is_self_paced; /* Another process decides when its frames arrive. */
    /* It polls a display server, which may stop responding, into memory that a window can map. */
    bool captures_display;
    bool renders_on_device; /* Its frames do not start in host memory. */
    bool owns_stream;       /* It receives from a stream of its own, in any format. */
} source_properties;

typedef struct sink_properties {
    /* It presents frames as they arrive, in any format, and the last one stays visible. Other sinks
     * record RGBA frames. */
    bool is_live;
    /* It is a window, which selects its own device and may block on its display. */
    bool is_interactive;
    bool records_every_frame; /* Its output is the sequence of frames, which has no timestamps. */
    bool owns_stream;         /* It sends on a stream of its own. */
    bool has_slow_shutdown;   /* It may need longer than the watchdog's timeout to finish. */
} sink_properties;

typedef struct relay_policy {
    uint64_t frame_interval_ns; /* 0 for no limit. */
    /* Every interval has a frame, which is a repeat if the source has not changed. */
    bool is_constant_rate;
    /* The output's duration at that rate must equal the elapsed time. */
    bool follows_clock;
    bool paces_by_damage; /* A frame with little damage counts as a part of an interval. */
    bool is_unbounded;    /* The relay runs until it is stopped. */

    /* The relay's own stream. */
    txf_delivery delivery;
    txf_format format;
    uint32_t zero_copy_timeout_ms;
    /* No stream is needed if both devices are the CPU, because the sink maps the
     * source's memory. */
    bool allows_direct_mapping;

    txf_delivery source_delivery; /* For a source that owns a stream. */
    txf_delivery sink_delivery;   /* For a sink that owns a stream. */
    /* The sink is meant to get every frame of the source's stream, so a dropped one is reported. */
    bool expects_every_source_frame;
    bool prefers_gpu_capture;
    bool scales_resized_frames; /* A sink with a fixed frame size scales frames instead
                                 * of failing. */
    bool may_capture_own_window;

    /* A watchdog bounds the shutdown, because a driver may block for as long as its window is
     * hidden, and a stopped X server blocks its clients indefinitely. */
    bool has_watchdog;
    bool starts_watchdog_at_source_end;
    int watchdog_exit_status;
} relay_policy;

relay_policy resolve_relay_policy(const source_properties *source, const sink_properties *sink,
                                  const command_options *options);

/* Returns the name of the default --to device. `from` is null if that device is not open yet. */
const char *select_default_sink_device(const source_properties *source,
                                       const txf_device_info *from);

/* Returns the name of the default --from device. `to` is null if that device is not open yet. */
const char *select_default_source_device(const source_properties *source,
                                         const txf_device_info *to);

#endif
