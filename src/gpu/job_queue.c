#include "gpu/job_queue.h"

#include "gpu/backend.h"
#include "util/arithmetic.h"

#include <stdlib.h>

/* A poll takes a driver lock, which a submitting thread must be able to get between two polls. */
constexpr uint64_t MIN_POLL_INTERVAL_NS = 4'000;
constexpr uint64_t MAX_POLL_INTERVAL_NS = 1'000'000;
/* A thread that waits on a fence misses notifications of its own event, so it leaves a job that
 * takes longer than this to the completion thread. */
constexpr uint64_t INLINE_WAIT_NS = 4'000'000;
/* The stall timeout counts waits of at most this length, so that it excludes the time for which the
 * process is suspended. */
constexpr uint64_t WAIT_SLICE_NS = 100'000'000;

void txf_job_queue_init(txf_job_queue *queue)
{
    txf_mutex_init(&queue->mutex);
    txf_worker_init(&queue->completion_thread);
}

void txf_job_queue_stop(txf_job_queue *queue)
{
    txf_mutex_lock(&queue->mutex);
    queue->is_stopping = true;
    txf_mutex_unlock(&queue->mutex);
    txf_eventcount_notify_all(&queue->job_submitted);
    txf_worker_wait(&queue->completion_thread);
}

void txf_job_queue_destroy(txf_job_queue *queue)
{
    txf_worker_destroy(&queue->completion_thread);
    txf_mutex_destroy(&queue->mutex);
}

static void push_job(txf_job **list, txf_job *job)
{
    job->next = *list;
    *list = job;
}

/* Spins until `spin_deadline`, and then blocks in the driver or sleeps between polls. */
static txf_result wait_for_job(txf_job *job, uint64_t spin_deadline, uint64_t deadline,
                               txf_error *error)
{
    const txf_device *device = job->device;
    bool needs_polling = device->quirks & TXF_QUIRK_NEEDS_POLLING;
    for (;;) {
        uint64_t now = txf_get_time_ns();
        bool is_blocking = now >= spin_deadline && !needs_polling;
        txf_result result = device->backend->wait(job, is_blocking ? deadline : 0, error);
        if (result != TXF_TIMEOUT || is_blocking || now >= deadline)
            return result;
        if (now >= spin_deadline) {
            /* The interval grows with the job's age, so it adds about 3% to the latency. */
            uint64_t interval_ns = TXF_MIN((now - job->submit_ns) / 32, MAX_POLL_INTERVAL_NS);
            txf_sleep_ns(TXF_MIN(interval_ns, deadline - now));
        }
        while (needs_polling && txf_get_time_ns() < now + MIN_POLL_INTERVAL_NS)
            continue;
    }
}

/* The caller holds the mutex. */
static void retire_oldest_job(txf_job_queue *queue)
{
    txf_job *job = queue->oldest;
    bool is_lost = queue->lost_error.code != TXF_OK;
    queue->oldest = job->next;
    queue->retired_serial = job->serial;
    queue->last_retire_ns = txf_get_time_ns();
    txf_job_result result = {.error = is_lost ? &queue->lost_error : nullptr, .tag = job->desc.tag};
    if (job->desc.on_complete)
        job->desc.on_complete(job->desc.user, &result);
    push_job(is_lost ? &queue->timed_out_jobs : &queue->free_list, job);
    txf_eventcount_notify_all(&queue->job_retired);
}

/* The caller holds the mutex. */
static void mark_device_lost(txf_device *device, const char *reason)
{
    txf_job_queue *queue = &device->job_queue;
    if (queue->lost_error.code == TXF_OK)
        txf_set_error(&queue->lost_error, TXF_ERROR_DEVICE_LOST, "device %s is lost: %s",
                      device->info.name, reason);
    while (queue->oldest)
        retire_oldest_job(queue);
}

/* The caller holds the mutex, which this releases while it waits. */
static void wait_for_oldest_job(txf_device *device, uint64_t deadline)
{
    txf_job_queue *queue = &device->job_queue;
    txf_job *job = queue->oldest;
    uint64_t job_start_ns = TXF_MAX(job->submit_ns, queue->last_retire_ns);
    uint64_t wait_start_ns = txf_get_time_ns();
    uint64_t spin_deadline = job->next ? 0 : job_start_ns + txf_device_get_spin_ns(device);
    txf_error error = {};

    queue->has_waiter = true;
    txf_mutex_unlock(&queue->mutex);
    txf_result result =
        wait_for_job(job, spin_deadline, TXF_MIN(deadline, wait_start_ns + WAIT_SLICE_NS), &error);
    txf_mutex_lock(&queue->mutex);
    queue->has_waiter = false;

    if (job != queue->oldest) /* A failed submission lost the device, and retired the job. */
        return;
    job->waited_ns += TXF_MIN(txf_get_time_ns() - wait_start_ns, WAIT_SLICE_NS);
    if (result == TXF_OK)
        retire_oldest_job(queue);
    else if (result != TXF_TIMEOUT)
        mark_device_lost(device, error.message);
    else if (job->waited_ns / TXF_NS_PER_MS >= device->options.stall_timeout_ms)
        mark_device_lost(device, "a job did not finish within the stall timeout");
}

static void run_completion_loop(void *argument)
{
    txf_device *device = argument;
    txf_job_queue *queue = &device->job_queue;
    txf_mutex_lock(&queue->mutex);
    while (!queue->is_stopping) {
        if (queue->oldest && !queue->has_waiter) {
            wait_for_oldest_job(device, TXF_NO_DEADLINE);
            continue;
        }
        unsigned sequence = txf_eventcount_get_sequence(&queue->job_submitted);
        txf_mutex_unlock(&queue->mutex);
        txf_eventcount_wait(&queue->job_submitted, sequence, TXF_NO_DEADLINE);
        txf_mutex_lock(&queue->mutex);
    }
    txf_mutex_unlock(&queue->mutex);
}

static txf_job *allocate_job(txf_device *device)
{
    txf_job_queue *queue = &device->job_queue;
    txf_mutex_lock(&queue->mutex);
    txf_job *job = queue->free_list;
    if (job)
        queue->free_list = job->next;
    txf_mutex_unlock(&queue->mutex);
    return job ? job : calloc(1, device->backend->job_size);
}

txf_result txf_job_begin(txf_device *device, const txf_job_desc *desc, txf_job **out_job,
                         txf_error *error)
{
    txf_job_queue *queue = &device->job_queue;
    TXF_TRY(txf_job_queue_get_error(device, error));
    if (device->caps.has_async_completion && !queue->is_completion_started) {
        TXF_TRY(txf_worker_post(&queue->completion_thread, run_completion_loop, device, error));
        queue->is_completion_started = true;
    }
    txf_job *job = allocate_job(device);
    if (!job)
        return TXF_OUT_OF_MEMORY(error);
    job->device = device;
    job->desc = desc ? *desc : (txf_job_desc){};
    job->error.code = TXF_OK;
    job->waited_ns = 0;
    job->has_wait_before_signal = false;
    device->backend->begin(job);
    if (job->error.code != TXF_OK) /* Submitting a failed job reports the error and recycles it. */
        return txf_job_submit(job, error);
    *out_job = job;
    return TXF_OK;
}

/* The caller holds the mutex. */
static void enqueue_job(txf_job_queue *queue, txf_job *job)
{
    job->serial = ++queue->submitted_serial;
    if (job->has_wait_before_signal)
        queue->wait_before_signal_serial = job->serial;
    job->next = nullptr;
    if (queue->oldest)
        queue->newest->next = job;
    else
        queue->oldest = job;
    queue->newest = job;
}

txf_result txf_job_submit(txf_job *job, txf_error *error)
{
    txf_device *device = job->device;
    txf_job_queue *queue = &device->job_queue;
    if (job->error.code == TXF_OK)
        device->backend->submit(job);
    job->submit_ns = txf_get_time_ns();

    txf_result result = job->error.code;
    txf_mutex_lock(&queue->mutex);
    if (result == TXF_OK) {
        enqueue_job(queue, job);
        if (!device->caps.has_async_completion || queue->lost_error.code != TXF_OK)
            retire_oldest_job(queue);
    } else {
        txf_forward_error(error, &job->error);
        push_job(&queue->free_list, job);
        if (result == TXF_ERROR_DEVICE_LOST)
            mark_device_lost(device, job->error.message);
    }
    txf_mutex_unlock(&queue->mutex);
    txf_eventcount_notify_all(&queue->job_submitted);
    return result;
}

bool txf_job_queue_wait_for_event(txf_device *device, txf_eventcount *event,
                                  unsigned observed_sequence, uint64_t deadline)
{
    txf_job_queue *queue = &device->job_queue;
    txf_mutex_lock(&queue->mutex);
    uint64_t inline_deadline = txf_get_time_ns() + INLINE_WAIT_NS;
    bool waits_inline = queue->oldest && !queue->has_waiter &&
                        queue->oldest->waited_ns < INLINE_WAIT_NS &&
                        device->caps.can_wait_on_any_thread &&
                        txf_eventcount_get_sequence(event) == observed_sequence;
    if (waits_inline)
        wait_for_oldest_job(device, TXF_MIN(deadline, inline_deadline));
    bool needs_completion_thread = waits_inline && queue->oldest;
    /* The completion thread is spinning on the fence; sleeping here would lose what that gains. */
    uint64_t spin_deadline =
        !waits_inline && queue->oldest ? txf_get_time_ns() + txf_device_get_spin_ns(device) : 0;
    txf_mutex_unlock(&queue->mutex);

    if (needs_completion_thread)
        txf_eventcount_notify_all(&queue->job_submitted);
    while (txf_eventcount_get_sequence(event) == observed_sequence &&
           txf_get_time_ns() < TXF_MIN(spin_deadline, deadline))
        txf_thread_yield();
    if (txf_eventcount_get_sequence(event) != observed_sequence)
        return true;
    return waits_inline ? txf_get_remaining_ns(deadline) > 0
                        : txf_eventcount_wait(event, observed_sequence, deadline);
}

txf_result txf_job_queue_finish(txf_device *device, uint64_t deadline, txf_error *error)
{
    txf_job_queue *queue = &device->job_queue;
    txf_mutex_lock(&queue->mutex);
    uint64_t last_serial = queue->submitted_serial;
    for (bool has_time = true; has_time && queue->retired_serial < last_serial;) {
        unsigned sequence = txf_eventcount_get_sequence(&queue->job_retired);
        txf_mutex_unlock(&queue->mutex);
        has_time = txf_job_queue_wait_for_event(device, &queue->job_retired, sequence, deadline);
        txf_mutex_lock(&queue->mutex);
    }
    bool is_finished = queue->retired_serial >= last_serial;
    txf_mutex_unlock(&queue->mutex);
    if (!is_finished)
        return TXF_FAIL(error, TXF_TIMEOUT, "device %s did not finish its work within the timeout",
                        device->info.name);
    return txf_job_queue_get_error(device, error);
}

txf_result txf_job_queue_get_error(txf_device *device, txf_error *error)
{
    txf_job_queue *queue = &device->job_queue;
    txf_mutex_lock(&queue->mutex);
    txf_result result =
        queue->lost_error.code == TXF_OK ? TXF_OK : txf_forward_error(error, &queue->lost_error);
    txf_mutex_unlock(&queue->mutex);
    return result;
}

bool txf_job_queue_has_wait_before_signal(txf_device *device)
{
    txf_job_queue *queue = &device->job_queue;
    txf_mutex_lock(&queue->mutex);
    bool is_in_flight = queue->retired_serial < queue->wait_before_signal_serial;
    txf_mutex_unlock(&queue->mutex);
    return is_in_flight;
}

typedef struct poll_args {
    txf_job *job;
    bool is_running;
} poll_args;

static void poll_job(void *argument)
{
    poll_args *args = argument;
    args->is_running = args->job->device->backend->wait(args->job, 0, nullptr) == TXF_TIMEOUT;
}

bool txf_job_queue_is_hung(txf_device *device)
{
    poll_args args = {.job = device->job_queue.timed_out_jobs, .is_running = true};
    if (!args.job || !device->caps.has_async_completion)
        return false;
    txf_worker_call(&device->job_queue.completion_thread, poll_job, &args, nullptr);
    return args.is_running;
}

void txf_job_queue_defer_destroy(txf_object *object)
{
    txf_job_queue *queue = &object->device->job_queue;
    txf_mutex_lock(&queue->mutex);
    object->last_serial = queue->submitted_serial + 1;
    object->next = queue->deferred_objects;
    queue->deferred_objects = object;
    txf_mutex_unlock(&queue->mutex);
}

static void destroy_objects(txf_object *object)
{
    while (object) {
        txf_object *next = object->next;
        object->destroy(object);
        object = next;
    }
}

void txf_job_queue_collect(txf_device *device)
{
    txf_job_queue *queue = &device->job_queue;
    txf_mutex_lock(&queue->mutex);
    txf_object **link = &queue->deferred_objects;
    while (*link && (queue->timed_out_jobs || (*link)->last_serial > queue->retired_serial))
        link = &(*link)->next;
    txf_object *unused_objects = *link;
    *link = nullptr;
    txf_mutex_unlock(&queue->mutex);
    destroy_objects(unused_objects);
}

static void destroy_jobs(txf_job *job)
{
    while (job) {
        txf_job *next = job->next;
        job->device->backend->job_destroy(job);
        free(job);
        job = next;
    }
}

void txf_job_queue_destroy_all(txf_device *device)
{
    txf_job_queue *queue = &device->job_queue;
    destroy_jobs(queue->free_list);
    destroy_jobs(queue->timed_out_jobs);
    destroy_objects(queue->deferred_objects);
}
