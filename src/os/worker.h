/* A thread that runs one function at a time for other threads. It starts on first use. */
#ifndef TXF_OS_WORKER_H
#define TXF_OS_WORKER_H

#include "os/clock.h"
#include "os/eventcount.h"
#include "os/thread.h"

typedef void (*txf_worker_function)(void *argument);

typedef struct txf_worker {
    txf_thread thread;
    atomic_bool is_started;
    txf_mutex submit_mutex;
    txf_eventcount task_posted, task_finished;
    atomic_bool is_busy;
    /* How long the worker and txf_worker_call spin before they sleep. The owner may set it. */
    _Atomic uint64_t spin_ns;
    txf_worker_function function; /* A null function ends the thread. */
    void *argument;
} txf_worker;

void txf_worker_init(txf_worker *worker);

/* Waits for the posted function, if any, and joins the thread. */
void txf_worker_destroy(txf_worker *worker);

/* Waits for the previous function to return, and then starts `function` without waiting for it.
 * Fails only if the thread cannot be started. */
[[nodiscard]] txf_result txf_worker_post(txf_worker *worker, txf_worker_function function,
                                         void *argument, txf_error *error);

/* Runs `function` on the worker and waits for it. The worker's own thread may call this too. */
txf_result txf_worker_call(txf_worker *worker, txf_worker_function function, void *argument,
                           txf_error *error);

/* Like txf_worker_call, but does nothing if another thread's call is in progress. */
void txf_worker_call_if_idle(txf_worker *worker, txf_worker_function function, void *argument);

/* Waits for the posted function, if any, to return. */
void txf_worker_wait(txf_worker *worker);

/* Runs `function` on a new thread and waits for it. If no thread can be started, it runs on the
 * calling thread. */
void txf_run_on_temporary_thread(txf_worker_function function, void *argument);

#endif
