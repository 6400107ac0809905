/* The load of --load: another process that multiplies matrices on a GPU without pause. */
#ifndef BENCH_GPU_LOAD_H
#define BENCH_GPU_LOAD_H

#include "helper_process.h"

#include <texferry/texferry.h>

/* The number of kernels that completed in a time. Every kernel does the same amount of work. */
typedef struct load_progress {
    double kernel_count, time_ms;
} load_progress;

/* Starts the load on the GPU that `info` describes, and waits until its kernels have their final
 * size. helper_process_stop stops it. */
void gpu_load_start(helper_process *load, const txf_device_info *info);

/* The next three functions do nothing, and return zeros, if `load` is null. */

/* Returns the number of completed kernels, and the time at which the last one completed. */
load_progress gpu_load_get_progress(const helper_process *load);

/* Adds to `total` the progress since `start`, which gpu_load_get_progress returned. */
void gpu_load_accumulate_progress(const helper_process *load, load_progress start,
                                  load_progress *total);

/* Sleeps for `duration_ms`, and returns the load's kernels per millisecond during that time. */
double gpu_load_measure_throughput(const helper_process *load, double duration_ms);

/* Returns kernels per millisecond. */
static inline double compute_load_throughput(load_progress progress)
{
    return progress.kernel_count > 0 ? progress.kernel_count / progress.time_ms : 0;
}

#endif
