#include "backends/cpu/parallel.h"

#include "backends/cpu/kernels.h"
#include "format/copy_rows.h"

constexpr size_t MIN_BYTES_PER_THREAD = 1 << 20;

static void run_parallel(txf_job *job, txf_range_function function, const void *context,
                         size_t row_count, size_t row_bytes)
{
    txf_thread_pool_run(&((cpu_device *)job->device)->thread_pool, function, context, row_count,
                        row_bytes * row_count / MIN_BYTES_PER_THREAD);
}

typedef struct copy_args {
    txf_rows to, from;
    uint32_t conversions;
} copy_args;

static void copy_row_range(const void *context, size_t first, size_t count)
{
    const copy_args *args = context;
    size_t first_destination_row =
        args->conversions & FLAG_FLIP ? args->to.row_count - first - count : first;
    txf_copy_rows(args->to.address + first_destination_row * args->to.pitch, args->to.pitch,
                  args->from.address + first * args->from.pitch, args->from.pitch,
                  args->to.row_bytes, count, args->conversions);
}

void txf_cpu_copy_rows(txf_job *job, txf_rows to, txf_rows from, uint32_t conversions)
{
    run_parallel(job, copy_row_range, &(copy_args){to, from, conversions}, to.row_count,
                 to.row_bytes);
}

static void run_groups(const void *context, size_t first, size_t count)
{
    const txf_dispatch *dispatch = context;
    txf_launch launch = txf_linear_get_launch(dispatch);
    launch.params.first_y += (uint32_t)first;
    txf_cpu_run_kernel(dispatch->kernel, &launch, dispatch->groups_x, (uint32_t)count);
}

/* Packing stays on one thread, because its tiles allocate their offsets from one counter. */
void txf_cpu_dispatch(txf_job *job, const txf_dispatch *dispatch)
{
    size_t row_bytes = (size_t)dispatch->groups_x * RAW_TILE_CHUNK_COUNT * CHUNK_SIZE;
    run_parallel(job, run_groups, dispatch, dispatch->groups_y,
                 dispatch->kernel == TXF_KERNEL_PACK_TILE ? 0 : row_bytes);
}
