/* The sweep cases for costs other than the frame time of a single busy stream. */
#include "devices.h"
#include "fatal.h"
#include "method.h"
#include "os/clock.h"
#include "sweep_cases.h"
#include "timing.h"
#include "util/arithmetic.h"
#include "util/gpu_identity.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

constexpr uint32_t CONCURRENT_STREAM_COUNT = 8;
constexpr uint32_t CONCURRENT_FRAME_COUNT = 100;
constexpr uint32_t PACED_FRAME_COUNT = 120;
constexpr double STREAM_OPEN_BUDGET_MS = 300;

static double time_copy(txf_image *to, txf_image *from)
{
    double start_ms = get_time_ms();
    require_ok(txf_copy(to, from, &(txf_copy_options){.routes = HOST_MEMORY_ROUTES}, &last_error));
    return get_time_ms() - start_ms;
}

static double time_memcpy_to_new_memory(const video_clip *clip)
{
    double start_ms = get_time_ms();
    /* The volatile pointer stops the compiler from removing the allocation and the copy. */
    uint8_t *volatile target = allocate_zeroed(clip_get_frame_size(clip));
    memcpy(target, clip->frames[0], clip_get_frame_size(clip));
    double elapsed_ms = get_time_ms() - start_ms;
    free(target);
    return elapsed_ms;
}

static void measure_copies_between(sweep_state *sweep, const char *from_name, const char *to_name)
{
    sweep_open_workload(sweep, from_name, to_name, WIDTH_4K, HEIGHT_4K);
    const transfer_workload *workload = &sweep->workload;
    txf_image *target = workload_create_target(workload);
    double samples_ms[21];
    for (size_t i = 0; i < TXF_COUNT(samples_ms); i++)
        samples_ms[i] = time_copy(target, workload->images[clip_get_frame_index(&sweep->clip, i)]);

    double memcpy_ms = time_memcpy_to_new_memory(&sweep->clip);
    sweep_add_result(sweep, make_time_result(samples_ms[0], "memcpy to new memory", memcpy_ms),
                     "4K txf_copy once, %s to %s", from_name, to_name);
    double median_ms = sort_and_get_median(samples_ms, TXF_COUNT(samples_ms));
    sweep_add_result(sweep, sweep_compare_with_memcpy(sweep, median_ms),
                     "4K txf_copy in a loop, %s to %s", from_name, to_name);
    txf_image_destroy(target);
    sweep_close_workload(sweep);
}

void measure_one_shot_copies(sweep_state *sweep)
{
    measure_copies_between(sweep, sweep->from_name, sweep->to_name);
    measure_copies_between(sweep, "cpu", sweep->to_name);
    measure_copies_between(sweep, sweep->from_name, "cpu");
}

static txf_stream *open_stream(txf_device *from, txf_device *to, uint32_t routes)
{
    txf_stream_desc desc = {.from = from, .to = to, .routes = routes};
    txf_stream *stream = txf_stream_open(&desc, &last_error);
    require(stream);
    return stream;
}

void measure_stream_opening(sweep_state *sweep)
{
    txf_device *from = open_device(sweep->from_name);
    txf_device *to = open_device(sweep->to_name);
    for (int i = 0; i < 2; i++) {
        double start_ms = get_time_ms();
        txf_stream *stream = open_stream(from, to, TXF_ROUTE_AUTO);
        double elapsed_ms = get_time_ms() - start_ms;
        sweep_add_result(sweep, make_time_result(elapsed_ms, "the limit", STREAM_OPEN_BUDGET_MS),
                         "opening %s stream", i == 0 ? "the first" : "another");
        txf_stream_close(stream);
    }
    txf_device_close(from);
    txf_device_close(to);
}

typedef struct stream_runner {
    const transfer_workload *workload;
    txf_stream *stream;
    uint32_t sent_count;
    double latencies_ms[PACED_FRAME_COUNT];
} stream_runner;

static void send_frame(stream_runner *runner)
{
    uint32_t frame_index = clip_get_frame_index(runner->workload->clip, runner->sent_count++);
    txf_image *image = runner->workload->images[frame_index];
    require_ok(txf_stream_send(runner->stream, image, nullptr, TIMEOUT_MS, &last_error));
}

/* Returns the time at which the frame was sent, in milliseconds. */
static double receive_frame(stream_runner *runner)
{
    txf_frame frame;
    txf_acquire_options options = {.replace = true};
    require_ok(txf_stream_acquire(runner->stream, &frame, &options, TIMEOUT_MS, &last_error));
    wait_for_device(runner->workload->to);
    return (double)frame.sent_ns / 1e6;
}

static void transfer_frames(stream_runner *runner, uint32_t frame_count)
{
    for (uint32_t i = 0; i < frame_count; i++) {
        send_frame(runner);
        receive_frame(runner);
    }
}

/* Opens a stream, and transfers enough frames to allocate every slot of its ring. */
static stream_runner start_runner(const transfer_workload *workload)
{
    stream_runner runner = {.workload = workload,
                            .stream =
                                open_stream(workload->from, workload->to, HOST_MEMORY_ROUTES)};
    transfer_frames(&runner, 3 * RING_DEPTH);
    return runner;
}

static pthread_t start_thread(void *(*function)(void *runner), stream_runner *runner)
{
    pthread_t thread;
    int error_number = pthread_create(&thread, nullptr, function, runner);
    if (error_number != 0)
        exit_with_error("pthread_create failed: %s", strerror(error_number));
    return thread;
}

static void *run_concurrent_stream(void *runner)
{
    transfer_frames(runner, CONCURRENT_FRAME_COUNT);
    return nullptr;
}

void measure_concurrent_streams(sweep_state *sweep)
{
    stream_runner runners[CONCURRENT_STREAM_COUNT];
    pthread_t threads[CONCURRENT_STREAM_COUNT];
    sweep_open_workload(sweep, sweep->from_name, sweep->to_name, 1920, 1080);
    for (uint32_t i = 0; i < CONCURRENT_STREAM_COUNT; i++)
        runners[i] = start_runner(&sweep->workload);

    double sequential_start_ms = get_time_ms();
    for (uint32_t i = 0; i < CONCURRENT_STREAM_COUNT; i++)
        transfer_frames(&runners[i], CONCURRENT_FRAME_COUNT);
    double concurrent_start_ms = get_time_ms();
    for (uint32_t i = 0; i < CONCURRENT_STREAM_COUNT; i++)
        threads[i] = start_thread(run_concurrent_stream, &runners[i]);
    for (uint32_t i = 0; i < CONCURRENT_STREAM_COUNT; i++)
        pthread_join(threads[i], nullptr);
    double concurrent_ms = (get_time_ms() - concurrent_start_ms) / CONCURRENT_FRAME_COUNT;
    double sequential_ms = (concurrent_start_ms - sequential_start_ms) / CONCURRENT_FRAME_COUNT;

    sweep_add_result(sweep, make_time_result(concurrent_ms, "sequential streams", sequential_ms),
                     "a 1080p frame on each of eight streams");
    for (uint32_t i = 0; i < CONCURRENT_STREAM_COUNT; i++)
        txf_stream_close(runners[i].stream);
    sweep_close_workload(sweep);
}

/* Returns the free memory of the GPU of `device`, as CUDA reports it, or else as Vulkan does.
 * Returns 0 if neither reports it. */
static double get_free_megabytes(const txf_device *device)
{
    static txf_device_info infos[64];
    size_t info_count = txf_device_list(infos, TXF_COUNT(infos));
    for (size_t i = TXF_MIN(info_count, TXF_COUNT(infos)); i-- > 0;) {
        if (infos[i].memory_free && txf_is_same_gpu(&infos[i], txf_device_get_info(device)))
            return (double)infos[i].memory_free / 1e6;
    }
    return 0;
}

void measure_gpu_memory(sweep_state *sweep)
{
    sweep_open_workload(sweep, sweep->from_name, sweep->to_name, WIDTH_4K, HEIGHT_4K);
    const transfer_workload *workload = &sweep->workload;
    /* The first stream and the first query can make one-time allocations, so neither is counted. */
    stream_runner first = start_runner(workload);
    get_free_megabytes(workload->to);
    double initial_free_megabytes = get_free_megabytes(workload->to);
    stream_runner second = start_runner(workload);
    if (initial_free_megabytes > 0) {
        bool is_same_gpu =
            txf_is_same_gpu(txf_device_get_info(workload->from), txf_device_get_info(workload->to));
        double frame_megabytes = (double)clip_get_frame_size(&sweep->clip) / 1e6;
        sweep_result result = {.unit = "MB",
                               .value = initial_free_megabytes - get_free_megabytes(workload->to),
                               .baseline_name = "two frames per endpoint",
                               .baseline_value = (is_same_gpu ? 4 : 2) * frame_megabytes};
        sweep_add_result(sweep, result, "GPU memory of a 4K stream");
    }
    txf_stream_close(first.stream);
    txf_stream_close(second.stream);
    sweep_close_workload(sweep);
}

static void *record_latencies(void *argument)
{
    stream_runner *runner = argument;
    for (uint32_t i = 0; i < PACED_FRAME_COUNT; i++) {
        double sent_ms = receive_frame(runner);
        runner->latencies_ms[i] = get_time_ms() - sent_ms;
    }
    return nullptr;
}

/* Returns the CPU time that the process uses while this thread sleeps for one second. It is never
 * zero, because drivers have threads of their own. */
static double measure_background_cpu_ms(void)
{
    double start_cpu_ms = get_cpu_time_ms();
    txf_sleep_ns(TXF_NS_PER_SECOND);
    return get_cpu_time_ms() - start_cpu_ms;
}

void measure_paced_stream(sweep_state *sweep)
{
    sweep_open_workload(sweep, sweep->from_name, sweep->to_name, WIDTH_4K, HEIGHT_4K);
    stream_runner runner = start_runner(&sweep->workload);
    double idle_cpu_ms = measure_background_cpu_ms();
    pthread_t receiver_thread = start_thread(record_latencies, &runner);
    double waiting_cpu_ms = measure_background_cpu_ms();
    sweep_add_result(sweep, make_time_result(waiting_cpu_ms, "an idle second", idle_cpu_ms),
                     "CPU time of a second's wait");

    double start_cpu_ms = get_cpu_time_ms();
    for (uint32_t i = 0; i < PACED_FRAME_COUNT; i++) {
        send_frame(&runner);
        txf_sleep_ns(TXF_NS_PER_SECOND / 60);
    }
    pthread_join(receiver_thread, nullptr);
    double frame_cpu_ms = (get_cpu_time_ms() - start_cpu_ms) / PACED_FRAME_COUNT;
    sweep_add_result(sweep, sweep_compare_with_memcpy(sweep, frame_cpu_ms),
                     "CPU time of a 4K frame at 60 Hz");
    double latency_ms = sort_and_get_median(runner.latencies_ms, PACED_FRAME_COUNT);
    sweep_add_result(sweep, sweep_compare_with_memcpy(sweep, latency_ms),
                     "latency of a 4K frame at 60 Hz");
    txf_stream_close(runner.stream);
    sweep_close_workload(sweep);
}
