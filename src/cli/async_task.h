/* A function that runs on a worker thread and keeps its error. Encoding or decoding an image file
 * takes one core tens of milliseconds, so several run in parallel. */
#ifndef TXF_CLI_ASYNC_TASK_H
#define TXF_CLI_ASYNC_TASK_H

#include "os/worker.h"

constexpr size_t MAX_PARALLEL_TASKS = 8;

/* Larger images are processed one at a time, to bound memory use. */
constexpr uint64_t MAX_PARALLEL_IMAGE_PIXELS = 1 << 24;

typedef txf_result (*async_task_function)(void *argument, txf_error *error);

typedef struct async_task {
    txf_worker worker;
    async_task_function function;
    void *argument;
    txf_error error;
} async_task;

/* Returns how many tasks should run in parallel on this machine. */
size_t get_parallel_task_count(void);

/* Each run of `task` calls `function` with `argument`. */
void async_task_init(async_task *task, async_task_function function, void *argument);

/* Waits for a pending run, and discards its result. */
void async_task_destroy(async_task *task);

/* Starts a run, on the calling thread if no thread can be started. No run may be pending. */
void async_task_start(async_task *task);

/* Waits for the pending run and returns its result, or returns TXF_OK if none is pending. */
[[nodiscard]] txf_result async_task_wait(async_task *task, txf_error *error);

#endif
