#include "sweep_state.h"

#include "devices.h"
#include "fatal.h"
#include "timing.h"
#include "util/arithmetic.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sweep_load_clip(sweep_state *sweep, uint32_t width, uint32_t height)
{
    sweep->clip = (video_clip){.width = width, .height = height};
    if (sweep->clip_directory)
        clip_load(&sweep->clip, sweep->clip_directory);
    else
        clip_generate_grain(&sweep->clip, nullptr);
}

void sweep_open_workload(sweep_state *sweep, const char *from_name, const char *to_name,
                         uint32_t width, uint32_t height)
{
    sweep_load_clip(sweep, width, height);
    sweep->workload = (transfer_workload){.clip = &sweep->clip,
                                          .cpu = open_device("cpu"),
                                          .from = open_device(from_name),
                                          .to = open_device(to_name)};
    workload_upload_clip(&sweep->workload);
}

void sweep_close_workload(sweep_state *sweep)
{
    workload_destroy_images(&sweep->workload);
    clip_free_frames(&sweep->clip);
    txf_device_close(sweep->workload.from);
    txf_device_close(sweep->workload.to);
    txf_device_close(sweep->workload.cpu);
}

sweep_result make_time_result(double ms, const char *baseline_name, double baseline_ms)
{
    return (sweep_result){
        .unit = "ms", .value = ms, .baseline_name = baseline_name, .baseline_value = baseline_ms};
}

sweep_result sweep_compare_with_memcpy(const sweep_state *sweep, double ms)
{
    /* The volatile pointer stops the compiler from removing a copy whose result is never read. */
    static void *(*const volatile opaque_memcpy)(void *, const void *, size_t) = memcpy;
    double samples_ms[9];
    size_t frame_size = clip_get_frame_size(&sweep->clip);
    uint8_t *target = allocate_zeroed(frame_size);
    for (size_t i = 0; i < TXF_COUNT(samples_ms); i++) {
        double start_ms = get_time_ms();
        opaque_memcpy(target, sweep->clip.frames[i % sweep->clip.frame_count], frame_size);
        samples_ms[i] = get_time_ms() - start_ms;
    }
    free(target);
    return make_time_result(ms, "memcpy", sort_and_get_median(samples_ms, TXF_COUNT(samples_ms)));
}

void sweep_add_result(sweep_state *sweep, sweep_result result, const char *name_format, ...)
{
    va_list arguments;
    va_start(arguments, name_format);
    vsnprintf(result.name, sizeof result.name, name_format, arguments);
    va_end(arguments);
    if (sweep->result_count < MAX_SWEEP_RESULTS)
        sweep->results[sweep->result_count++] = result;
}
