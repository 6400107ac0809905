/* Runs large copies and dispatches on several cores, because one core cannot saturate the memory
 * bus. */
#ifndef TXF_CPU_PARALLEL_H
#define TXF_CPU_PARALLEL_H

#include "gpu/linear_memory.h"
#include "os/thread_pool.h"

typedef struct cpu_device {
    txf_device base;
    txf_thread_pool thread_pool;
} cpu_device;

/* Copies `to.row_count` rows. `conversions` is as for txf_copy_rows. */
void txf_cpu_copy_rows(txf_job *job, txf_rows to, txf_rows from, uint32_t conversions);

/* Implements txf_backend.dispatch. */
void txf_cpu_dispatch(txf_job *job, const txf_dispatch *dispatch);

#endif
