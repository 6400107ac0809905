/* A parallel for loop over a few worker threads, which start on first use. */
#ifndef TXF_OS_THREAD_POOL_H
#define TXF_OS_THREAD_POOL_H

#include "os/worker.h"

/* More threads than this do not speed up a memory-bound loop. The caller's thread also works. */
constexpr uint32_t TXF_MAX_POOL_WORKERS = 3;

typedef struct txf_thread_pool {
    txf_mutex mutex;
    uint32_t worker_count;
    txf_worker workers[TXF_MAX_POOL_WORKERS];
} txf_thread_pool;

/* Processes items [first, first + count). */
typedef void (*txf_range_function)(const void *context, size_t first, size_t count);

void txf_thread_pool_init(txf_thread_pool *pool);
void txf_thread_pool_destroy(txf_thread_pool *pool);

/* Divides `item_count` items among at most `max_thread_count` threads, and waits for them. If
 * another thread is using the pool, the calling thread processes every item. */
void txf_thread_pool_run(txf_thread_pool *pool, txf_range_function function, const void *context,
                         size_t item_count, size_t max_thread_count);

#endif
