/* The table of back ends, and opening a device by its API and index. */
#ifndef TXF_REGISTRY_BACKENDS_H
#define TXF_REGISTRY_BACKENDS_H

#include "gpu/backend.h"

constexpr uint32_t TXF_API_COUNT = TXF_API_D3D11 + 1;

const txf_backend *txf_get_backend(txf_api api);

/* Sets the API and the name, such as "vk:1", of the device at `index` in the list of `api`. */
void txf_set_device_name(txf_device_info *info, txf_api api, size_t index);

/* Opens the device at `index` in the list of `api`. `options` may be null. */
[[nodiscard]] txf_result txf_open_device_at(txf_api api, size_t index,
                                            const txf_device_options *options, txf_device **device,
                                            txf_error *error);

/* Opens a new CPU device. */
[[nodiscard]] txf_result txf_open_cpu_device(txf_device **device, txf_error *error);

#endif
