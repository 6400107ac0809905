/* A method run: one open method, and the samples that are collected from it. */
#ifndef BENCH_METHOD_RUN_H
#define BENCH_METHOD_RUN_H

#include "gpu_load.h"
#include "measurement.h"
#include "method.h"

typedef struct sample_list {
    size_t count, capacity;
    double *values;
} sample_list;

typedef struct method_run {
    method_state *state;
    double first_frame_ms;
    sample_list end_to_end_ms, send_pass_ms, receive_pass_ms, send_call_ms, acquire_call_ms, fps;
    /* These are summed over the frames of `end_to_end_ms`. */
    double total_cpu_ms, total_bytes, route_frame_counts[MAX_ROUTES];
    load_progress load_progress;
    double reference_load_throughput; /* With no method running, or 0 if there is no load. */
} method_run;

void add_sample(sample_list *list, double value);

/* Opens `method`, and transfers enough frames to allocate its ring. Returns null if it
 * is unsupported. */
[[nodiscard]] method_run *method_run_start(const transfer_method *method,
                                           const transfer_workload *workload);

/* Sends the clip's next frame. It may run concurrently with the next two functions. */
void method_run_send(method_run *run);

/* Receives the oldest sent frame, and returns the time at which its GPU work completed. */
double method_run_receive(method_run *run);

/* Records the last received frame as a sample of `end_to_end_ms`. */
void method_run_record_frame(method_run *run, double latency_ms);

/* Sends and receives one frame, and returns its latency in milliseconds. */
double method_run_transfer(method_run *run);

/* Returns the CPU time that this process and the method's receiver process have used. */
double method_run_get_cpu_time_ms(const method_run *run);

/* Verifies the method's pixels, frees `run`, and returns its results. It accepts null. */
measurement method_run_finish(method_run *run);

#endif
