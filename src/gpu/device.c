#include "gpu/device.h"

#include "gpu/backend.h"

#include <stdio.h>
#include <stdlib.h>

txf_device *txf_device_create(const txf_backend *backend, const txf_device_options *options,
                              txf_error *error)
{
    txf_device *device = calloc(1, backend->device_size);
    if (!device) {
        (void)TXF_OUT_OF_MEMORY(error);
        return nullptr;
    }
    device->backend = backend;
    snprintf(device->info.name, sizeof device->info.name, "%s", backend->prefix);
    if (options)
        device->options = *options;
    if (device->options.stall_timeout_ms == 0)
        device->options.stall_timeout_ms = TXF_DEFAULT_STALL_TIMEOUT_MS;
    device->reference_count = 1;
    txf_job_queue_init(&device->job_queue);
    return device;
}

txf_device *txf_device_retain(txf_device *device)
{
    device->reference_count++;
    return device;
}

static txf_result destroy_all_objects(void *device, txf_error *)
{
    txf_job_queue_destroy_all(device);
    return TXF_OK;
}

void txf_device_release(txf_device *device)
{
    if (--device->reference_count > 0)
        return;
    txf_job_queue_finish(device, TXF_NO_DEADLINE, nullptr);
    txf_job_queue_stop(&device->job_queue);
    /* Leaking the device is safer than freeing memory that the GPU may still write to. */
    if (txf_job_queue_is_hung(device))
        return;
    if (device->backend->run(device, destroy_all_objects, device, nullptr) != TXF_OK)
        txf_job_queue_destroy_all(device);
    device->backend->close(device);
    txf_addon_list_destroy(&device->addons);
    txf_job_queue_destroy(&device->job_queue);
    free(device);
}

void txf_device_set_caps(txf_device *device, const txf_caps *caps)
{
    device->caps = *caps;
    device->quirks = txf_find_quirks(&device->info);
}

void txf_device_override_caps(txf_device *device, const txf_device_info *info, const txf_caps *caps)
{
    device->info = *info;
    txf_device_set_caps(device, caps);
}

void txf_device_disable_compute(txf_device *device, const char *reason)
{
    device->caps.has_compute = false;
    snprintf(device->compute_unavailable_reason, sizeof device->compute_unavailable_reason,
             "%.255s", reason);
}

txf_result txf_device_check_usable(txf_device *device, txf_error *error)
{
    TXF_TRY(txf_job_queue_get_error(device, error));
    return device->backend->check_usable ? device->backend->check_usable(device, error) : TXF_OK;
}

typedef struct task_closure {
    txf_device *device;
    txf_task task;
    void *user;
} task_closure;

static txf_result collect_and_run_task(void *user, txf_error *error)
{
    const task_closure *closure = user;
    txf_job_queue_collect(closure->device);
    return closure->task ? closure->task(closure->user, error) : TXF_OK;
}

txf_result txf_device_run(txf_device *device, txf_task task, void *user, txf_error *error)
{
    task_closure closure = {device, task, user};
    return device->backend->run(device, collect_and_run_task, &closure, error);
}

txf_result txf_submit_empty_job(void *device, txf_error *error)
{
    txf_job *job = nullptr;
    TXF_TRY(txf_job_begin(device, nullptr, &job, error));
    return txf_job_submit(job, error);
}

void txf_device_wait_idle_and_collect(txf_device *device)
{
    txf_device_run(device, txf_submit_empty_job, device, nullptr);
    txf_job_queue_finish(device, TXF_NO_DEADLINE, nullptr);
    txf_device_run(device, nullptr, nullptr, nullptr);
}

void txf_object_discard(txf_object *object)
{
    txf_device *device = object->device;
    txf_job_queue_defer_destroy(object);
    txf_device_release(device);
}

void txf_device_log(const txf_device *device, const char *message)
{
    if (device->options.log)
        device->options.log(device->options.log_user, message);
}

txf_result txf_list_by_opening(const txf_backend *backend, txf_device_info *devices,
                               size_t capacity, size_t *count, txf_error *error)
{
    for (*count = 0;; ++*count) {
        txf_error open_error;
        txf_device *device = txf_device_create(backend, nullptr, error);
        if (!device)
            return TXF_ERROR_NO_MEMORY;
        txf_result result = backend->open(device, *count, &open_error);
        txf_device_info info = device->info;
        txf_device_release(device);
        if (result == TXF_ERROR_NOT_FOUND || *count == TXF_MAX_DEVICES_PER_API)
            return *count > 0 ? TXF_OK : txf_forward_error(error, &open_error);
        if (result != TXF_OK)
            snprintf(info.problem, sizeof info.problem, "%.255s", open_error.message);
        if (*count < capacity)
            devices[*count] = info;
    }
}
