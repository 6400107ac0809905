#include "os/worker.h"

#include "util/error.h"

static void spin_until_state(txf_worker *worker, bool is_busy)
{
    uint64_t deadline = txf_get_time_ns() + worker->spin_ns;
    while (worker->is_busy != is_busy && txf_get_time_ns() < deadline)
        txf_thread_yield();
}

static void sleep_until_state(txf_worker *worker, bool is_busy)
{
    txf_eventcount *event = is_busy ? &worker->task_posted : &worker->task_finished;
    for (;;) {
        unsigned sequence = txf_eventcount_get_sequence(event);
        if (worker->is_busy == is_busy)
            return;
        txf_eventcount_wait(event, sequence, TXF_NO_DEADLINE);
    }
}

static void *run_worker(void *argument)
{
    txf_worker *worker = argument;
    for (;;) {
        spin_until_state(worker, true);
        sleep_until_state(worker, true);
        if (!worker->function)
            return nullptr;
        worker->function(worker->argument);
        worker->is_busy = false;
        txf_eventcount_notify_all(&worker->task_finished);
    }
}

void txf_worker_init(txf_worker *worker)
{
    *worker = (txf_worker){};
    txf_mutex_init(&worker->submit_mutex);
}

void txf_worker_destroy(txf_worker *worker)
{
    if (worker->is_started && txf_worker_post(worker, nullptr, nullptr, nullptr) == TXF_OK)
        txf_thread_join(worker->thread);
    txf_mutex_destroy(&worker->submit_mutex);
}

void txf_worker_wait(txf_worker *worker)
{
    sleep_until_state(worker, false);
}

/* The caller holds `submit_mutex`. */
static txf_result post_task(txf_worker *worker, txf_worker_function function, void *argument,
                            txf_error *error)
{
    if (!worker->is_started) {
        TXF_TRY(txf_thread_start(&worker->thread, run_worker, worker, error));
        worker->is_started = true;
    }
    txf_worker_wait(worker);
    worker->function = function;
    worker->argument = argument;
    worker->is_busy = true;
    txf_eventcount_notify_all(&worker->task_posted);
    return TXF_OK;
}

txf_result txf_worker_post(txf_worker *worker, txf_worker_function function, void *argument,
                           txf_error *error)
{
    txf_mutex_lock(&worker->submit_mutex);
    txf_result result = post_task(worker, function, argument, error);
    txf_mutex_unlock(&worker->submit_mutex);
    return result;
}

txf_result txf_worker_call(txf_worker *worker, txf_worker_function function, void *argument,
                           txf_error *error)
{
    if (worker->is_started && txf_thread_is_current(worker->thread)) {
        function(argument);
        return TXF_OK;
    }
    txf_mutex_lock(&worker->submit_mutex);
    txf_result result = post_task(worker, function, argument, error);
    spin_until_state(worker, false);
    txf_worker_wait(worker);
    txf_mutex_unlock(&worker->submit_mutex);
    return result;
}

void txf_worker_call_if_idle(txf_worker *worker, txf_worker_function function, void *argument)
{
    if (!txf_mutex_try_lock(&worker->submit_mutex))
        return;
    post_task(worker, function, argument, nullptr);
    txf_worker_wait(worker);
    txf_mutex_unlock(&worker->submit_mutex);
}

void txf_run_on_temporary_thread(txf_worker_function function, void *argument)
{
    txf_worker worker;
    txf_worker_init(&worker);
    if (txf_worker_post(&worker, function, argument, nullptr) != TXF_OK)
        function(argument);
    txf_worker_destroy(&worker);
}
