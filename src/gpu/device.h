/* The API-neutral part of a device. It is reference counted: each image, buffer and stream retains
 * its device. */
#ifndef TXF_GPU_DEVICE_H
#define TXF_GPU_DEVICE_H

#include "gpu/addon.h"
#include "gpu/caps.h"
#include "gpu/job_queue.h"
#include "gpu/quirks.h"
#include "util/error.h"

typedef struct txf_backend txf_backend;

constexpr uint32_t TXF_DEFAULT_STALL_TIMEOUT_MS = 30'000;
constexpr size_t TXF_MAX_DEVICES_PER_API = 32;

/* A back end's device type starts with this one. */
struct txf_device {
    const txf_backend *backend;
    txf_device_info info;
    txf_device_options options;
    txf_caps caps;
    uint32_t quirks; /* A set of txf_quirks. */
    char compute_unavailable_reason[256];
    atomic_uint reference_count;
    atomic_bool is_closed; /* The application has called txf_device_close. */
    txf_job_queue job_queue;
    txf_addon_list addons;
};

/* A function that runs with exclusive use of a device, and with its context current. */
typedef txf_result (*txf_task)(void *user, txf_error *error);

/* Allocates a device with one reference, for `backend` to open or adopt. `options` may be null. */
txf_device *txf_device_create(const txf_backend *backend, const txf_device_options *options,
                              txf_error *error);
txf_device *txf_device_retain(txf_device *device);
/* Releasing the last reference waits for the device's jobs, and destroys it. */
void txf_device_release(txf_device *device);

/* Sets the capabilities, and looks up the quirks. A back end calls this once `info` is complete. */
void txf_device_set_caps(txf_device *device, const txf_caps *caps);

/* Makes an idle device report and behave as `info` and `caps` describe, so that tests can take the
 * code paths of hardware that is absent. It may only remove abilities or change identity. */
void txf_device_override_caps(txf_device *device, const txf_device_info *info,
                              const txf_caps *caps);

/* Clears `has_compute`, and records `reason` for error messages. */
void txf_device_disable_compute(txf_device *device, const char *reason);

/* Fails if the device is lost, or if the calling thread cannot run a task on it. */
[[nodiscard]] txf_result txf_device_check_usable(txf_device *device, txf_error *error);

/* Destroys the deferred objects that are no longer in use, then runs `task` (which may be null) and
 * waits for it. */
txf_result txf_device_run(txf_device *device, txf_task task, void *user, txf_error *error);

/* A task that submits a job with no commands to `device`, so that deferred objects can retire. */
txf_result txf_submit_empty_job(void *device, txf_error *error);

/* Waits for all work on the device, including the application's, and then destroys its deferred
 * objects if the calling thread can use it. */
void txf_device_wait_idle_and_collect(txf_device *device);

/* Schedules `object` for destruction, and releases its reference to its device. */
void txf_object_discard(txf_object *object);

/* Returns how long a wait for `device` spins before it sleeps. */
static inline uint64_t txf_device_get_spin_ns(const txf_device *device)
{
    return device->options.spin_wait_us * UINT64_C(1000);
}

/* Passes a driver's `message` to the application's log callback, if there is one. */
void txf_device_log(const txf_device *device, const char *message);

/* Implements a back end's `list` for an API in which only an open device can describe its GPU. */
txf_result txf_list_by_opening(const txf_backend *backend, txf_device_info *devices,
                               size_t capacity, size_t *count, txf_error *error);

#endif
