/* The devices of this machine. The find functions skip software drivers, because the `cpu` device
 * does the same work faster. */
#ifndef TXF_CLI_DEVICE_LIST_H
#define TXF_CLI_DEVICE_LIST_H

#include <texferry/texferry.h>

constexpr size_t MAX_DEVICES = 64;

/* Enumerates the devices on the first call, and returns the same list afterwards. */
const txf_device_info *get_device_list(size_t *device_count);

/* Returns the first usable hardware GPU of `api` that is not the GPU of `excluded`, or null.
 * `excluded` may be null. */
const txf_device_info *find_gpu_with_api(txf_api api, const txf_device_info *excluded);

/* Like find_gpu_with_api, but tries every API in order of preference. */
const txf_device_info *find_gpu(const txf_device_info *excluded);

/* Opens the device `name` with default options. */
[[nodiscard]] txf_result open_device(const char *name, txf_device **device, txf_error *error);

#endif
