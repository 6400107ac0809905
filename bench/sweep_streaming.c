/* The sweep cases for a stream's frame time, measured as in the transfer benchmark. */
#include "fatal.h"
#include "measure.h"
#include "sweep_cases.h"
#include "util/arithmetic.h"

/* Compares `methods[0]` with the fastest of the other methods, or with memcpy if none of them is
 * supported. */
static sweep_result compare_methods(sweep_state *sweep, const transfer_method *const *methods,
                                    size_t method_count)
{
    measurement measurements[MAX_METHODS];
    measure_methods(methods, method_count, &sweep->workload, nullptr, measurements);
    if (!measurements[0].is_supported)
        exit_with_error("method %s does not support the selected devices", methods[0]->name);
    if (!measurements[0].is_exact)
        exit_with_error("method %s delivered incorrect pixels", methods[0]->name);
    sweep_result result = make_time_result(measurements[0].end_to_end_ms, nullptr, 0);
    for (size_t i = 1; i < method_count; i++) {
        if (measurements[i].is_supported &&
            (!result.baseline_name || measurements[i].end_to_end_ms < result.baseline_value)) {
            result.baseline_name = methods[i]->name;
            result.baseline_value = measurements[i].end_to_end_ms;
        }
    }
    return result.baseline_name ? result : sweep_compare_with_memcpy(sweep, result.value);
}

static sweep_result compare_auto_with_memcpy(sweep_state *sweep)
{
    return compare_methods(sweep, (const transfer_method *[]){&auto_method}, 1);
}

static void replace_clip(sweep_state *sweep, uint32_t width, uint32_t height, txf_format format)
{
    workload_destroy_images(&sweep->workload);
    clip_free_frames(&sweep->clip);
    sweep_load_clip(sweep, width, height);
    clip_convert(&sweep->clip, format);
    workload_upload_clip(&sweep->workload);
}

void measure_frame_sizes(sweep_state *sweep)
{
    static const struct {
        uint32_t width, height;
    } sizes[] = {{64, 64}, {1366, 768}, {1920, 1080}, {WIDTH_4K, HEIGHT_4K}, {7680, 4320}};
    const transfer_method *methods[] = {&auto_method, &staged_method, &libplacebo_shared_method,
                                        &libplacebo_bands_method};
    sweep_open_workload(sweep, sweep->from_name, sweep->to_name, 1, 1);
    for (size_t i = 0; i < TXF_COUNT(sizes); i++) {
        replace_clip(sweep, sizes[i].width, sizes[i].height, TXF_FORMAT_RGBA8);
        sweep_add_result(sweep, compare_methods(sweep, methods, TXF_COUNT(methods)), "%ux%u",
                         sizes[i].width, sizes[i].height);
    }
    sweep_close_workload(sweep);
}

void measure_formats(sweep_state *sweep)
{
    sweep_open_workload(sweep, sweep->from_name, sweep->to_name, 1, 1);
    uint64_t common_formats = txf_device_get_info(sweep->workload.from)->formats &
                              txf_device_get_info(sweep->workload.to)->formats;
    for (txf_format format = TXF_FORMAT_RGBA8; txf_format_name(format); format++) {
        if (!(common_formats & txf_format_to_bit(format)))
            continue;
        replace_clip(sweep, 1920, 1080, format);
        sweep_add_result(sweep, compare_auto_with_memcpy(sweep), "1080p %s",
                         txf_format_name(format));
    }
    sweep_close_workload(sweep);
}

static bool can_open_device(const char *name)
{
    txf_device *device = txf_device_open(name, nullptr, nullptr);
    txf_device_close(device);
    return device != nullptr;
}

static void measure_device_pair(sweep_state *sweep, const char *from_name, const char *to_name)
{
    sweep_open_workload(sweep, from_name, to_name, WIDTH_4K, HEIGHT_4K);
    sweep_add_result(sweep, compare_auto_with_memcpy(sweep), "4K %s to %s", from_name, to_name);
    sweep_close_workload(sweep);
}

void measure_software_device_pairs(sweep_state *sweep)
{
    static const char *const software_names[] = {"cpu", "vk:llvmpipe", "gl:llvmpipe"};
    for (size_t i = 0; i < TXF_COUNT(software_names); i++) {
        if (!can_open_device(software_names[i]))
            continue;
        measure_device_pair(sweep, software_names[i], sweep->to_name);
        measure_device_pair(sweep, sweep->from_name, software_names[i]);
    }
}

void measure_interprocess_stream(sweep_state *sweep)
{
    const transfer_method *methods[] = {&process_method, &auto_method};
    sweep_open_workload(sweep, sweep->from_name, sweep->to_name, WIDTH_4K, HEIGHT_4K);
    sweep_add_result(sweep, compare_methods(sweep, methods, TXF_COUNT(methods)),
                     "4K between processes");
    sweep_close_workload(sweep);
}
