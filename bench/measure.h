/* Timing of transfer methods with unthrottled frames. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "helper_process.h"
#include "measurement.h"
#include "method.h"

constexpr size_t MAX_METHODS = 32;

/* Times each of `methods` on `workload`, and fills the same index of `out_measurements`. The
 * methods run in interleaved rounds, so that drift in the machine's speed affects them equally.
 * `method_count` must not exceed MAX_METHODS. `load` is a running GPU load, or null. */
void measure_methods(const transfer_method *const *methods, size_t method_count,
                     const transfer_workload *workload, const helper_process *load,
                     measurement *out_measurements);

#endif
