#include "method_run.h"

#include "fatal.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void add_sample(sample_list *list, double value)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 256;
        list->values = reallocarray(list->values, list->capacity, sizeof *list->values);
        if (!list->values)
            exit_with_error("failed to allocate %zu samples", list->capacity);
    }
    list->values[list->count++] = value;
}

/* Empties `list`, and returns its median, or NaN if it had no samples. */
static double consume_median(sample_list *list)
{
    double median = list->count > 0 ? sort_and_get_median(list->values, list->count) : NAN;
    free(list->values);
    *list = (sample_list){};
    return median;
}

method_run *method_run_start(const transfer_method *method, const transfer_workload *workload)
{
    txf_error error = {};
    method_state *state = allocate_zeroed(method->state_size);
    state->method = method;
    state->workload = workload;
    state->transferred_bytes = clip_get_frame_size(workload->clip);
    state->send_call_ms = state->acquire_call_ms = NAN;
    if (!method->open(state, &error)) {
        if (error.code != TXF_OK)
            fprintf(stderr, "skipped method %s: %s\n", method->name, error.message);
        free(state);
        return nullptr;
    }
    method_run *run = allocate_zeroed(sizeof *run);
    run->state = state;
    run->first_frame_ms = method_run_transfer(run);
    for (uint32_t i = 0; i < RING_DEPTH; i++)
        method_run_transfer(run);
    return run;
}

void method_run_send(method_run *run)
{
    method_state *state = run->state;
    state->method->send(state, clip_get_frame_index(state->workload->clip, state->sent_count));
    state->sent_count++;
}

double method_run_receive(method_run *run)
{
    method_state *state = run->state;
    state->method->receive(state);
    state->received_count++;
    state->method->finish_receiving(state);
    return state->receiver_pid ? state->remote_completion_ms : get_time_ms();
}

void method_run_record_frame(method_run *run, double latency_ms)
{
    add_sample(&run->end_to_end_ms, latency_ms);
    run->total_bytes += (double)run->state->transferred_bytes;
    for (size_t i = 0; i < MAX_ROUTES; i++)
        run->route_frame_counts[i] += run->state->route == get_route_at_index(i);
}

double method_run_transfer(method_run *run)
{
    double start_ms = get_time_ms();
    method_run_send(run);
    return method_run_receive(run) - start_ms;
}

double method_run_get_cpu_time_ms(const method_run *run)
{
    pid_t receiver_pid = run->state->receiver_pid;
    return get_cpu_time_ms() + (receiver_pid ? get_process_cpu_time_ms(receiver_pid) : 0);
}

/* Checks the last timed frame, and then transfers and checks as many more as the clip has. */
static bool verify_pixels(method_run *run)
{
    method_state *state = run->state;
    const video_clip *clip = state->workload->clip;
    size_t frame_size = clip_get_frame_size(clip);
    uint8_t *actual = allocate_zeroed(frame_size);
    bool is_exact = true;
    for (uint32_t i = 0; i <= clip->frame_count; i++) {
        if (i > 0)
            method_run_transfer(run);
        const uint8_t *expected = clip->frames[clip_get_frame_index(clip, state->sent_count - 1)];
        state->method->read_back(state, actual);
        is_exact &= memcmp(actual, expected, frame_size) == 0;
    }
    free(actual);
    return is_exact;
}

measurement method_run_finish(method_run *run)
{
    if (!run)
        return (measurement){};
    double frame_count = (double)run->end_to_end_ms.count;
    measurement result = {
        .is_supported = true,
        .frame_count = run->end_to_end_ms.count,
        .p95_ms = sort_and_get_percentile(run->end_to_end_ms.values, run->end_to_end_ms.count, 95),
        .send_pass_ms = consume_median(&run->send_pass_ms),
        .send_call_ms = consume_median(&run->send_call_ms),
        .acquire_call_ms = consume_median(&run->acquire_call_ms),
        .first_frame_ms = run->first_frame_ms,
        .fps = consume_median(&run->fps),
        .cpu_ms = run->total_cpu_ms / frame_count,
        .transferred_bytes = run->total_bytes / frame_count,
        .load_loss = NAN,
    };
    result.end_to_end_ms = consume_median(&run->end_to_end_ms);
    result.passes_ms = result.send_pass_ms + consume_median(&run->receive_pass_ms);
    if (run->reference_load_throughput > 0)
        result.load_loss =
            1 - compute_load_throughput(run->load_progress) / run->reference_load_throughput;
    for (size_t i = 0; i < MAX_ROUTES; i++)
        result.route_shares[i] = run->route_frame_counts[i] / frame_count;
    result.is_exact = verify_pixels(run);
    run->state->method->close(run->state);
    free(run->state);
    free(run);
    return result;
}
