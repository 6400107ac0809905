/* Timing of transfer methods at a display's frame rate, with the sender and the receiver on their
 * own threads. */
#ifndef BENCH_MEASURE_PACED_H
#define BENCH_MEASURE_PACED_H

#include "method_run.h"

typedef struct pacing_options {
    double rate_hz;
    double warm_up_seconds;  /* Before the first sample of the first run. */
    double measured_seconds; /* For each run. */
} pacing_options;

/* Collects samples for each of `runs` that is not null, one after another. One warm-up serves all
 * of them, because the GPU has neither a pause nor unthrottled work in between. `load` is a running
 * GPU load, or null. */
void measure_paced_runs(method_run *const *runs, size_t run_count, const pacing_options *options,
                        const helper_process *load);

#endif
