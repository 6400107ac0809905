#include "registry/helper_device.h"

#include "registry/backends.h"
#include "registry/enumerate.h"
#include "util/gpu_identity.h"

static const txf_api helper_apis[TXF_HELPER_TYPE_COUNT] = {
    [TXF_HELPER_EXPORT] = TXF_API_VULKAN,
    [TXF_HELPER_PEER] = TXF_API_CUDA,
};

typedef struct helper_set {
    txf_mutex mutex; /* Held while a helper opens. */
    txf_device *_Atomic devices[TXF_HELPER_TYPE_COUNT];
    txf_error open_errors[TXF_HELPER_TYPE_COUNT]; /* A failed open is not repeated. */
} helper_set;

static void init_helper_set(void *state)
{
    txf_mutex_init(&((helper_set *)state)->mutex);
}

static void destroy_helper_set(void *state)
{
    helper_set *helpers = state;
    for (size_t i = 0; i < TXF_HELPER_TYPE_COUNT; i++) {
        if (helpers->devices[i])
            txf_device_release(helpers->devices[i]);
    }
    txf_mutex_destroy(&helpers->mutex);
}

static const txf_addon_type helper_addon = {sizeof(helper_set), init_helper_set,
                                            destroy_helper_set};

txf_result txf_open_device_on_same_gpu(const txf_device *device, txf_api api,
                                       txf_device **opened_device, txf_error *error)
{
    txf_device_info_list list;
    txf_enumerate_devices(api, &list);
    for (size_t i = 0; i < list.count; i++) {
        if (!txf_is_same_gpu(&list.devices[i], &device->info))
            continue;
        txf_device_options options = device->options;
        txf_result result = txf_open_device_at(api, i, &options, opened_device, error);
        if (result != TXF_ERROR_UNSUPPORTED || !options.debug)
            return result;
        /* A GL device with `debug` must keep its routes if Vulkan's validation layer is missing. */
        options.debug = false;
        return txf_open_device_at(api, i, &options, opened_device, error);
    }
    const char *problem = list.count > 0 ? list.devices[0].problem : "";
    return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "the GPU of %s has no %s device%s%s",
                    device->info.name, txf_get_backend(api)->prefix, problem[0] ? ": " : "",
                    problem);
}

txf_result txf_get_helper_device(txf_device *device, txf_helper_type type, txf_device **helper,
                                 txf_error *error)
{
    if (device->info.api == helper_apis[type]) {
        *helper = device;
        return TXF_OK;
    }
    helper_set *helpers = txf_addon_get(&device->addons, &helper_addon);
    if (!helpers)
        return TXF_OUT_OF_MEMORY(error);
    txf_error *open_error = &helpers->open_errors[type];
    txf_mutex_lock(&helpers->mutex);
    *helper = helpers->devices[type];
    if (!*helper && open_error->code == TXF_OK &&
        txf_open_device_on_same_gpu(device, helper_apis[type], helper, open_error) == TXF_OK)
        helpers->devices[type] = *helper;
    txf_mutex_unlock(&helpers->mutex);
    return *helper ? TXF_OK : txf_forward_error(error, open_error);
}

/* Returns null unless the helper is already open. */
static txf_device *find_helper(const txf_device *device, txf_helper_type type)
{
    helper_set *helpers = txf_addon_find(&device->addons, &helper_addon);
    return helpers ? helpers->devices[type] : nullptr;
}

txf_result txf_finish_with_helpers(txf_device *device, uint64_t deadline, txf_error *error)
{
    txf_result result = txf_job_queue_finish(device, deadline, error);
    /* A helper may still be working after `device` is lost. The first failure is reported. */
    for (size_t i = 0; i < TXF_HELPER_TYPE_COUNT; i++) {
        txf_device *helper = find_helper(device, (txf_helper_type)i);
        if (helper && result == TXF_OK)
            result = txf_job_queue_finish(helper, deadline, error);
        else if (helper)
            txf_job_queue_finish(helper, deadline, nullptr);
    }
    return result;
}

static txf_result run_wait_idle(void *device, txf_error *)
{
    txf_device_wait_idle_and_collect(device);
    return TXF_OK;
}

void txf_wait_idle_with_helpers(txf_device *device)
{
    txf_device *export_helper = find_helper(device, TXF_HELPER_EXPORT);
    txf_device *peer_helper = find_helper(device, TXF_HELPER_PEER);
    if (export_helper)
        txf_device_wait_idle_and_collect(export_helper);
    /* CUDA unregisters a GL buffer only while the GL context is current, so the peer helper
     * collects within a task of `device`, or not at all. */
    if (peer_helper && txf_device_run(device, run_wait_idle, peer_helper, nullptr) != TXF_OK)
        txf_job_queue_finish(peer_helper, TXF_NO_DEADLINE, nullptr);
    txf_device_wait_idle_and_collect(device);
}

void txf_image_release_and_wait(txf_image *image)
{
    if (!image)
        return;
    txf_device *device = txf_device_retain(image->object.device);
    txf_image_release(image);
    txf_wait_idle_with_helpers(device);
    txf_device_release(device);
}
