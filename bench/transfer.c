/* texferry-bench transfer: measures each selected method for each pair of devices and clip.
 *
 * Drivers keep state after a device is closed, such as a CUDA context that holds the GPU's clocks
 * up. Each pair therefore runs in a process of its own, and this one loads no driver. */
#include "child_process.h"
#include "devices.h"
#include "fatal.h"
#include "json_output.h"
#include "measure.h"
#include "subcommands.h"
#include "transfer_options.h"
#include "transfer_report.h"
#include "util/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_LISTED_DEVICES = 64;
constexpr size_t MAX_CLIPS = 64;
constexpr size_t GENERATED_CLIP_COUNT = 2;

static const transfer_method *const all_methods[] = {
    &auto_method,
    &staged_method,
    &tiles_method,
    &packed_method,
    &cpu_copy_method,
    &guest_method,
    &process_method,
    &shared_method,
    &interop_method,
    &peer_method,
    &map_memcpy_method,
#ifdef WITH_CUDA
    &map_copy_unmap_method,
#endif
    &libplacebo_method,
    &libplacebo_shared_method,
    &libplacebo_bands_method,
    &bus_method,
#ifdef WITH_NVCOMP
    &nvcomp_method,
    &nvcomp_xor_method,
#endif
};
static_assert(TXF_COUNT(all_methods) <= MAX_METHODS);

typedef struct transfer_benchmark {
    transfer_options options;
    size_t method_count, clip_count;
    const transfer_method *methods[MAX_METHODS];
    video_clip clips[MAX_CLIPS];
} transfer_benchmark;

/* The arguments and results of one pair's process. */
typedef struct pair_job {
    const transfer_benchmark *benchmark;
    const char *from_name, *to_name;
    txf_device_info from_info, to_info;
    measurement results[MAX_CLIPS][MAX_METHODS];
} pair_job;

typedef struct default_devices {
    char names[256];
} default_devices;

static void measure_unthrottled(pair_job *job, transfer_workload workload,
                                const helper_process *load)
{
    const transfer_benchmark *benchmark = job->benchmark;
    for (size_t i = 0; i < benchmark->clip_count; i++) {
        workload.clip = &benchmark->clips[i];
        workload_upload_clip(&workload);
        measure_methods(benchmark->methods, benchmark->method_count, &workload, load,
                        job->results[i]);
        workload_destroy_images(&workload);
    }
}

/* Uploads and pixel verification would raise the GPU's clocks, so every method is opened for every
 * clip before the warm-up, and verified after the last sample. */
static void measure_paced(pair_job *job, transfer_workload workload, const helper_process *load)
{
    const transfer_benchmark *benchmark = job->benchmark;
    size_t method_count = benchmark->method_count;
    transfer_workload workloads[MAX_CLIPS];
    method_run *runs[MAX_CLIPS * MAX_METHODS] = {};
    workload.is_paced = true;
    for (size_t i = 0; i < benchmark->clip_count; i++) {
        workloads[i] = workload;
        workloads[i].clip = &benchmark->clips[i];
        workload_upload_clip(&workloads[i]);
        for (size_t j = 0; j < method_count; j++)
            runs[i * method_count + j] = method_run_start(benchmark->methods[j], &workloads[i]);
    }
    measure_paced_runs(runs, benchmark->clip_count * method_count, &benchmark->options.pacing,
                       load);
    for (size_t i = 0; i < benchmark->clip_count; i++) {
        for (size_t j = 0; j < method_count; j++)
            job->results[i][j] = method_run_finish(runs[i * method_count + j]);
        workload_destroy_images(&workloads[i]);
    }
}

static void measure_pair(void *user)
{
    pair_job *job = user;
    const transfer_options *options = &job->benchmark->options;
    transfer_workload workload = {.cpu = open_device("cpu")};
    workload.from = open_device(job->from_name);
    workload.to = open_device(job->to_name);
    job->from_info = *txf_device_get_info(workload.from);
    job->to_info = *txf_device_get_info(workload.to);
    fprintf(stderr, "from %s (%s; %s) to %s (%s)\n", job->from_info.name, job->from_info.model,
            job->from_info.driver, job->to_info.name, job->to_info.model);

    helper_process *load = options->has_load ? &(helper_process){} : nullptr;
    if (load)
        gpu_load_start(load, &job->from_info);
    if (options->pacing.rate_hz > 0)
        measure_paced(job, workload, load);
    else
        measure_unthrottled(job, workload, load);
    if (load)
        helper_process_stop(load);

    txf_device_close(workload.to);
    txf_device_close(workload.from);
    txf_device_close(workload.cpu);
}

/* Reports whatever the pair's process completed. Returns false if that process failed, or if a
 * method delivered incorrect pixels. */
static bool run_pair(const transfer_benchmark *benchmark, const char *from_name,
                     const char *to_name)
{
    const transfer_options *options = &benchmark->options;
    pair_job job = {.benchmark = benchmark, .from_name = from_name, .to_name = to_name};
    bool succeeded = call_in_child_process(measure_pair, &job, sizeof job);
    for (size_t i = 0; i < benchmark->clip_count; i++) {
        for (size_t j = 0; j < benchmark->method_count; j++) {
            transfer_row row = {.case_name = benchmark->clips[i].name,
                                .from_name = job.from_info.name,
                                .to_name = job.to_info.name,
                                .method_name = benchmark->methods[j]->name,
                                .rate_hz = options->pacing.rate_hz,
                                .has_load = options->has_load,
                                .result = &job.results[i][j]};
            if (!row.result->is_supported)
                continue;
            succeeded &= row.result->is_exact;
            if (options->common.json_rows)
                add_transfer_json_row(options->common.json_rows, &row);
            else
                print_transfer_row(&row);
        }
    }
    return succeeded;
}

/* Lists the first device of each GPU API. The library lists the CPU and then each API's devices. */
static void list_default_devices(void *user)
{
    char *names = ((default_devices *)user)->names;
    static txf_device_info infos[MAX_LISTED_DEVICES];
    size_t info_count = txf_device_list(infos, MAX_LISTED_DEVICES);
    for (size_t i = TXF_MIN(info_count, MAX_LISTED_DEVICES); i-- > 1;) {
        if (infos[i].api != infos[i - 1].api && !infos[i].problem[0])
            txf_append_text(names, sizeof(default_devices), "%s%s", names[0] ? "," : "",
                            infos[i].name);
    }
    if (!names[0])
        txf_append_text(names, sizeof(default_devices), "cpu");
}

static bool run_all_pairs(const transfer_benchmark *benchmark)
{
    const transfer_options *options = &benchmark->options;
    default_devices defaults = {};
    if ((!options->from_names || !options->to_names) &&
        !call_in_child_process(list_default_devices, &defaults, sizeof defaults))
        return false;
    bool succeeded = true;
    list_iterator from = {.remaining = options->from_names ? options->from_names : defaults.names};
    while (advance_list_iterator(&from)) {
        list_iterator to = {.remaining = options->to_names ? options->to_names : defaults.names};
        while (advance_list_iterator(&to))
            succeeded &= run_pair(benchmark, from.item, to.item);
    }
    return succeeded;
}

static void select_methods(transfer_benchmark *benchmark)
{
    const transfer_options *options = &benchmark->options;
    const char *names[TXF_COUNT(all_methods)];
    for (size_t i = 0; i < TXF_COUNT(all_methods); i++) {
        const transfer_method *method = all_methods[i];
        names[i] = method->name;
        if (is_selected(options->common.method_names, method->name) &&
            (options->format == TXF_FORMAT_RGBA8 || method->supports_all_formats))
            benchmark->methods[benchmark->method_count++] = method;
    }
    require_known_names("--methods", options->common.method_names, names, TXF_COUNT(names));
}

/* Returns an empty clip, or null if the case `name` is not selected. */
static video_clip *add_clip_if_selected(transfer_benchmark *benchmark, const char *name)
{
    const transfer_options *options = &benchmark->options;
    if (!is_selected(options->common.case_names, name))
        return nullptr;
    video_clip *clip = &benchmark->clips[benchmark->clip_count++];
    *clip = (video_clip){.width = options->width, .height = options->height};
    return clip;
}

static void load_clips(transfer_benchmark *benchmark)
{
    char **directories = benchmark->options.clip_directories;
    const char *names[MAX_CLIPS] = {"grain", "noise"};
    char **directory_names = (char **)names + GENERATED_CLIP_COUNT;
    size_t directory_count = 0;
    for (; directories[directory_count]; directory_count++) {
        if (directory_count == MAX_CLIPS - GENERATED_CLIP_COUNT)
            exit_with_error("there are more than %zu clip directories", directory_count);
        directory_names[directory_count] = clip_get_name(directories[directory_count]);
    }
    require_known_names("--cases", benchmark->options.common.case_names, names,
                        GENERATED_CLIP_COUNT + directory_count);

    const char *game_directory = nullptr;
    for (size_t i = 0; i < directory_count; i++) {
        video_clip *clip = add_clip_if_selected(benchmark, directory_names[i]);
        if (clip)
            clip_load(clip, directories[i]);
        if (strcmp(directory_names[i], "game") == 0)
            game_directory = directories[i];
        free(directory_names[i]);
    }
    video_clip *grain = add_clip_if_selected(benchmark, "grain");
    if (grain)
        clip_generate_grain(grain, game_directory);
    video_clip *noise = add_clip_if_selected(benchmark, "noise");
    if (noise)
        clip_generate_noise(noise);
    for (size_t i = 0; i < benchmark->clip_count; i++)
        clip_convert(&benchmark->clips[i], benchmark->options.format);
}

int run_transfer_benchmark(int argc, char **argv)
{
    static transfer_benchmark benchmark;
    if (!parse_transfer_options(argc, argv, &benchmark.options))
        return EXIT_USAGE;
    select_methods(&benchmark);
    load_clips(&benchmark);

    if (!benchmark.options.common.json_rows)
        print_transfer_header();
    bool succeeded = run_all_pairs(&benchmark);
    print_and_delete_json(benchmark.options.common.json_rows);

    for (size_t i = 0; i < benchmark.clip_count; i++)
        clip_free_frames(&benchmark.clips[i]);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
