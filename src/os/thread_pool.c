#include "os/thread_pool.h"

#include "util/arithmetic.h"

typedef struct work_range {
    txf_range_function function;
    const void *context;
    size_t first, count;
} work_range;

void txf_thread_pool_init(txf_thread_pool *pool)
{
    txf_mutex_init(&pool->mutex);
    pool->worker_count = TXF_MIN(txf_get_core_count() - 1, TXF_MAX_POOL_WORKERS);
    for (uint32_t i = 0; i < pool->worker_count; i++)
        txf_worker_init(&pool->workers[i]);
}

void txf_thread_pool_destroy(txf_thread_pool *pool)
{
    for (uint32_t i = 0; i < pool->worker_count; i++)
        txf_worker_destroy(&pool->workers[i]);
    txf_mutex_destroy(&pool->mutex);
}

static void run_range(void *argument)
{
    const work_range *range = argument;
    range->function(range->context, range->first, range->count);
}

void txf_thread_pool_run(txf_thread_pool *pool, txf_range_function function, const void *context,
                         size_t item_count, size_t max_thread_count)
{
    size_t thread_count = TXF_MIN(max_thread_count, pool->worker_count + 1);
    if (thread_count <= 1 || !txf_mutex_try_lock(&pool->mutex)) {
        function(context, 0, item_count);
        return;
    }
    work_range ranges[TXF_MAX_POOL_WORKERS];
    size_t first = 0;
    for (size_t i = 0; i + 1 < thread_count; i++) {
        ranges[i] =
            (work_range){function, context, first, (item_count - first) / (thread_count - i)};
        first += ranges[i].count;
        if (txf_worker_post(&pool->workers[i], run_range, &ranges[i], nullptr) != TXF_OK)
            run_range(&ranges[i]);
    }
    function(context, first, item_count - first);
    for (size_t i = 0; i + 1 < thread_count; i++)
        txf_worker_wait(&pool->workers[i]);
    txf_mutex_unlock(&pool->mutex);
}
