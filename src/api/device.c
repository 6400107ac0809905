/* The public functions for devices. */
#include "api/copy_cache.h"
#include "registry/backends.h"
#include "registry/device_name.h"
#include "registry/enumerate.h"
#include "registry/helper_device.h"

size_t txf_device_list(txf_device_info *devices, size_t capacity)
{
    size_t device_count = 0;
    for (uint32_t api = 0; api < TXF_API_COUNT; api++) {
        txf_device_info_list list;
        txf_enumerate_devices((txf_api)api, &list);
        for (size_t i = 0; i < list.count; i++, device_count++) {
            if (devices && device_count < capacity)
                devices[device_count] = list.devices[i];
        }
    }
    return device_count;
}

txf_device *txf_device_open(const char *name, const txf_device_options *options, txf_error *error)
{
    txf_device *device = nullptr;
    return txf_open_device_by_name(name ? name : "", options, &device, error) == TXF_OK ? device
                                                                                        : nullptr;
}

void txf_device_close(txf_device *device)
{
    if (!device)
        return;
    device->is_closed = true;
    txf_copy_cache_clear(device);
    txf_wait_idle_with_helpers(device);
    txf_device_release(device);
}

const txf_device_info *txf_device_get_info(const txf_device *device)
{
    return device ? &device->info : nullptr;
}

txf_result txf_device_finish(txf_device *device, uint32_t timeout_ms, txf_error *error)
{
    if (!device)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "txf_device_finish needs a device");
    return txf_finish_with_helpers(device, txf_make_deadline(timeout_ms), error);
}
