#include "cli/async_task.h"

#include "util/arithmetic.h"
#include "util/error.h"

size_t get_parallel_task_count(void)
{
    return TXF_MIN(txf_get_core_count(), MAX_PARALLEL_TASKS);
}

void async_task_init(async_task *task, async_task_function function, void *argument)
{
    *task = (async_task){.function = function, .argument = argument};
    txf_worker_init(&task->worker);
}

void async_task_destroy(async_task *task)
{
    txf_worker_destroy(&task->worker);
}

static void run_task(void *argument)
{
    async_task *task = argument;
    task->error.code = task->function(task->argument, &task->error);
}

void async_task_start(async_task *task)
{
    if (txf_worker_post(&task->worker, run_task, task, nullptr) != TXF_OK)
        run_task(task);
}

txf_result async_task_wait(async_task *task, txf_error *error)
{
    txf_worker_wait(&task->worker);
    txf_result result = task->error.code ? txf_forward_error(error, &task->error) : TXF_OK;
    task->error.code = TXF_OK;
    return result;
}
