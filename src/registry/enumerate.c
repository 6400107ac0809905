#include "registry/enumerate.h"

#include "registry/backends.h"
#include "util/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>

/* The caller and the thread each hold a reference, because either may finish first. */
typedef struct enumeration_task {
    atomic_uint reference_count;
    txf_api api;
    txf_device_info_list list;
    txf_error error;
    txf_eventcount finished;
} enumeration_task;

static void release_task(enumeration_task *task)
{
    if (--task->reference_count == 0)
        free(task);
}

static void *run_enumeration(void *argument)
{
    enumeration_task *task = argument;
    task->error.code = txf_get_backend(task->api)->list(task->list.devices, TXF_MAX_DEVICES_PER_API,
                                                        &task->list.count, &task->error);
    txf_eventcount_notify_all(&task->finished);
    release_task(task);
    return nullptr;
}

static txf_result enumerate_on_thread(enumeration_task *task, uint32_t timeout_ms,
                                      txf_device_info_list *list, txf_error *error)
{
    txf_thread thread;
    uint64_t deadline = txf_make_deadline(timeout_ms);
    task->reference_count++;
    txf_result result = txf_thread_start(&thread, run_enumeration, task, error);
    if (result != TXF_OK) {
        task->reference_count--;
        return result;
    }
    while (txf_eventcount_get_sequence(&task->finished) == 0) {
        if (!txf_eventcount_wait(&task->finished, 0, deadline)) {
            txf_thread_detach(thread);
            return TXF_FAIL(error, TXF_ERROR_DRIVER, "the driver did not respond within %g seconds",
                            timeout_ms / 1e3);
        }
    }
    txf_thread_join(thread);
    *list = task->list;
    return task->error.code ? txf_forward_error(error, &task->error) : TXF_OK;
}

void txf_enumerate_devices_with_timeout(txf_api api, uint32_t timeout_ms,
                                        txf_device_info_list *list)
{
    txf_error error;
    enumeration_task *task = calloc(1, sizeof *task);
    txf_result result = TXF_OUT_OF_MEMORY(&error);
    if (task) {
        task->api = api;
        task->reference_count = 1;
        result = enumerate_on_thread(task, timeout_ms, list, &error);
        release_task(task);
    }
    if (result != TXF_OK) {
        *list = (txf_device_info_list){.count = 1, .devices = {{.api = api}}};
        txf_device_info *info = &list->devices[0];
        snprintf(info->name, sizeof info->name, "%s", txf_get_backend(api)->prefix);
        snprintf(info->problem, sizeof info->problem, "%.255s", error.message);
        return;
    }
    list->count = TXF_MIN(list->count, TXF_MAX_DEVICES_PER_API);
    for (size_t i = 0; i < list->count; i++)
        txf_set_device_name(&list->devices[i], api, i);
}

void txf_enumerate_devices(txf_api api, txf_device_info_list *list)
{
    txf_enumerate_devices_with_timeout(api, TXF_DEFAULT_STALL_TIMEOUT_MS, list);
}
