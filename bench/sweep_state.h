/* The state that the sweep's cases share: options, the current workload, and results. */
#ifndef BENCH_SWEEP_STATE_H
#define BENCH_SWEEP_STATE_H

#include "util/compiler.h"
#include "workload.h"

constexpr size_t MAX_SWEEP_RESULTS = 128;
constexpr uint32_t WIDTH_4K = 3840;
constexpr uint32_t HEIGHT_4K = 2160;

/* A measured value and the baseline that it is compared with. Lower is better. */
typedef struct sweep_result {
    char name[64];
    const char *unit, *baseline_name;
    double value, baseline_value;
} sweep_result;

typedef struct sweep_state {
    const char *from_name, *to_name;
    const char *clip_directory; /* If null, the clip is a gradient with grain. */
    video_clip clip;
    transfer_workload workload;
    size_t result_count;
    sweep_result results[MAX_SWEEP_RESULTS];
} sweep_state;

/* Fills `sweep->clip` with frames of `width` by `height`. */
void sweep_load_clip(sweep_state *sweep, uint32_t width, uint32_t height);

/* Loads the clip, opens the named devices, and uploads the clip to the device `from_name`. */
void sweep_open_workload(sweep_state *sweep, const char *from_name, const char *to_name,
                         uint32_t width, uint32_t height);
void sweep_close_workload(sweep_state *sweep);

/* Returns an unnamed result that compares `ms` with `baseline_ms`. */
sweep_result make_time_result(double ms, const char *baseline_name, double baseline_ms);

/* Times a memcpy of one frame of the clip, and returns a result that compares `ms` with it. */
sweep_result sweep_compare_with_memcpy(const sweep_state *sweep, double ms);

/* Records `result` under the name that `name_format` and the remaining arguments produce. */
void sweep_add_result(sweep_state *sweep, sweep_result result, const char *name_format, ...)
    TXF_PRINTF(3, 4);

#endif
