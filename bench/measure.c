#include "measure.h"

#include "method_run.h"
#include "timing.h"

constexpr size_t ROUND_COUNT = 5;

/* Each round runs three timing loops. A loop transfers at least RING_DEPTH frames, and then stops
 * at the first of these limits. */
constexpr uint32_t MAX_LOOP_FRAMES = 24;
constexpr double MAX_LOOP_MS = 80;

static bool should_continue_loop(uint32_t frame_count, double loop_start_ms)
{
    return frame_count < RING_DEPTH ||
           (frame_count < MAX_LOOP_FRAMES && get_time_ms() - loop_start_ms < MAX_LOOP_MS);
}

static void time_end_to_end(method_run *run, const helper_process *load)
{
    load_progress start_progress = gpu_load_get_progress(load);
    double loop_start_ms = get_time_ms();
    double start_cpu_ms = method_run_get_cpu_time_ms(run);
    for (uint32_t frame_count = 0; should_continue_loop(frame_count, loop_start_ms); frame_count++)
        method_run_record_frame(run, method_run_transfer(run));
    run->total_cpu_ms += method_run_get_cpu_time_ms(run) - start_cpu_ms;
    gpu_load_accumulate_progress(load, start_progress, &run->load_progress);
}

/* Fills the ring and then drains it, so that each pass is timed with the other device idle. */
static void time_passes(method_run *run)
{
    method_state *state = run->state;
    double loop_start_ms = get_time_ms();
    for (uint32_t frame_count = 0; should_continue_loop(frame_count, loop_start_ms);
         frame_count += RING_DEPTH) {
        for (uint32_t i = 0; i < RING_DEPTH; i++) {
            double start_ms = get_time_ms();
            method_run_send(run);
            state->method->finish_sending(state);
            add_sample(&run->send_pass_ms, get_time_ms() - start_ms);
            add_sample(&run->send_call_ms, state->send_call_ms);
        }
        for (uint32_t i = 0; i < RING_DEPTH; i++) {
            double start_ms = get_time_ms();
            add_sample(&run->receive_pass_ms, method_run_receive(run) - start_ms);
            add_sample(&run->acquire_call_ms, state->acquire_call_ms);
        }
    }
}

static void time_pipelined(method_run *run)
{
    double loop_start_ms = get_time_ms();
    uint32_t frame_count = 1;
    method_run_send(run);
    for (; should_continue_loop(frame_count, loop_start_ms); frame_count++) {
        method_run_send(run);
        method_run_receive(run);
    }
    add_sample(&run->fps, 1e3 * frame_count / (method_run_receive(run) - loop_start_ms));
}

void measure_methods(const transfer_method *const *methods, size_t method_count,
                     const transfer_workload *workload, const helper_process *load,
                     measurement *out_measurements)
{
    method_run *runs[MAX_METHODS] = {};
    for (size_t i = 0; i < method_count; i++)
        runs[i] = method_run_start(methods[i], workload);
    for (size_t round_index = 0; round_index < ROUND_COUNT; round_index++) {
        double load_throughput = gpu_load_measure_throughput(load, MAX_LOOP_MS);
        for (size_t i = 0; i < method_count; i++) {
            if (!runs[i])
                continue;
            runs[i]->reference_load_throughput += load_throughput / ROUND_COUNT;
            time_end_to_end(runs[i], load);
            time_passes(runs[i]);
            time_pipelined(runs[i]);
        }
    }
    for (size_t i = 0; i < method_count; i++)
        out_measurements[i] = method_run_finish(runs[i]);
}
