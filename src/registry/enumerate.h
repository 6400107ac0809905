/* Device enumeration, which is bounded in time even if a driver hangs. */
#ifndef TXF_REGISTRY_ENUMERATE_H
#define TXF_REGISTRY_ENUMERATE_H

#include "gpu/device.h"

typedef struct txf_device_info_list {
    size_t count;
    txf_device_info devices[TXF_MAX_DEVICES_PER_API];
} txf_device_info_list;

/* Lists the devices of `api`. An API with no device gives one entry whose `problem` says why. */
void txf_enumerate_devices(txf_api api, txf_device_info_list *list);

/* Like txf_enumerate_devices, but reports a problem after `timeout_ms`, and leaves the driver call
 * running on a detached thread. */
void txf_enumerate_devices_with_timeout(txf_api api, uint32_t timeout_ms,
                                        txf_device_info_list *list);

#endif
