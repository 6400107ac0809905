/* Opening a device by the name that a user gives, such as "cpu", "vk:1" or "gl:nvidia". */
#ifndef TXF_REGISTRY_DEVICE_NAME_H
#define TXF_REGISTRY_DEVICE_NAME_H

#include "gpu/device.h"

/* Implements txf_device_open. If nothing matches `name`, the error lists the available devices. */
[[nodiscard]] txf_result txf_open_device_by_name(const char *name,
                                                 const txf_device_options *options,
                                                 txf_device **device, txf_error *error);

#endif
