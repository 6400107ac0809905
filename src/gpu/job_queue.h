/* The jobs in flight on a device, and the objects whose destruction must wait for them.
 *
 * Jobs retire in submission order. A completion thread retires them, so that `on_complete` runs
 * even if the application never calls again. A thread that has to wait anyway retires them itself
 * if it gets there first, which saves a wake-up. */
#ifndef TXF_GPU_JOB_QUEUE_H
#define TXF_GPU_JOB_QUEUE_H

#include "os/worker.h"

/* The base of an image or a buffer, which a job may still be using when it is released. */
typedef struct txf_object {
    txf_device *device;
    void (*destroy)(struct txf_object *object);
    struct txf_object *next;
    uint64_t last_serial; /* It is destroyed once the job with this serial number has retired. */
} txf_object;

typedef struct txf_job_result {
    const txf_error *error; /* Null on success. */
    uint32_t tag;
} txf_job_result;

/* The least capable type of GPU queue that can run a job. */
typedef enum txf_queue_type {
    TXF_QUEUE_GRAPHICS,
    TXF_QUEUE_COMPUTE,  /* Any command, except on depth images. */
    TXF_QUEUE_TRANSFER, /* Copy commands only. */
    TXF_QUEUE_TYPE_COUNT
} txf_queue_type;

typedef struct txf_job_desc {
    txf_queue_type queue_type;
    /* Called once for a job that was submitted, on any thread, with the queue's mutex held. */
    void (*on_complete)(void *user, const txf_job_result *result);
    void *user;
    uint32_t tag; /* Passed to `on_complete`. */
} txf_job_desc;

/* A batch of commands. A back end's job type starts with this one. */
typedef struct txf_job {
    txf_device *device;
    txf_job_desc desc;
    txf_error error; /* The first failure of its commands. */
    /* It waits for a timeline value whose signal the application may not have submitted yet. */
    bool has_wait_before_signal;
    uint64_t serial; /* Counts submissions from 1. */
    uint64_t submit_ns;
    uint64_t waited_ns; /* The time spent waiting for it, which the stall timeout limits. */
    struct txf_job *next;
} txf_job;

typedef struct txf_job_queue {
    txf_mutex mutex;
    txf_job *oldest, *newest;
    txf_job *free_list;
    txf_job *timed_out_jobs; /* Retired by device loss; the GPU may still be running them. */
    uint64_t submitted_serial, retired_serial;
    uint64_t wait_before_signal_serial; /* The last job that had `has_wait_before_signal`. */
    uint64_t last_retire_ns;
    txf_object *deferred_objects; /* Newest first. */
    txf_error lost_error;
    txf_eventcount job_submitted, job_retired;
    txf_worker completion_thread;
    bool is_completion_started, is_stopping;
    /* Only one thread waits on a fence, because NVIDIA's driver wakes a second one 10 ms late. */
    bool has_waiter;
} txf_job_queue;

void txf_job_queue_init(txf_job_queue *queue);
/* Ends the completion loop and leaves its thread idle. No job may be in flight. */
void txf_job_queue_stop(txf_job_queue *queue);
void txf_job_queue_destroy(txf_job_queue *queue);

/* Starts recording a job, within a task. `desc` may be null. The caller must submit `*job`. */
[[nodiscard]] txf_result txf_job_begin(txf_device *device, const txf_job_desc *desc, txf_job **job,
                                       txf_error *error);
/* Submits `job`, or reports the failure of one of its commands. The caller may not use it again. */
[[nodiscard]] txf_result txf_job_submit(txf_job *job, txf_error *error);

/* Waits until the jobs that have been submitted so far are complete, or `deadline` passes. */
txf_result txf_job_queue_finish(txf_device *device, uint64_t deadline, txf_error *error);

/* Like txf_eventcount_wait, for an event that a job in flight on `device` will notify. */
bool txf_job_queue_wait_for_event(txf_device *device, txf_eventcount *event,
                                  unsigned observed_sequence, uint64_t deadline);

/* Returns TXF_ERROR_DEVICE_LOST once the device is lost, and TXF_OK until then. */
[[nodiscard]] txf_result txf_job_queue_get_error(txf_device *device, txf_error *error);

/* Returns whether a job in flight has `has_wait_before_signal`, which also blocks later jobs. */
bool txf_job_queue_has_wait_before_signal(txf_device *device);

/* Returns whether the GPU is still running a job that timed out. Call txf_job_queue_stop first. */
bool txf_job_queue_is_hung(txf_device *device);

/* Schedules `object` for destruction after the next job, which also follows any work that the
 * application has queued on it. */
void txf_job_queue_defer_destroy(txf_object *object);

/* Destroys the deferred objects that are no longer in use, within a task. */
void txf_job_queue_collect(txf_device *device);
/* Destroys every deferred object and every job, when the device closes. */
void txf_job_queue_destroy_all(txf_device *device);

#endif
