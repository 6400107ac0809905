#include "registry/backends.h"

#include "backends/cpu/backend.h"
#include "backends/cuda/backend.h"
#include "backends/d3d11/backend.h"
#include "backends/gl/backend.h"
#include "backends/vulkan/backend.h"

#include <stdio.h>

static const txf_backend *const backends[TXF_API_COUNT] = {
    [TXF_API_CPU] = &txf_cpu_backend,       [TXF_API_GL] = &txf_gl_backend,
    [TXF_API_VULKAN] = &txf_vulkan_backend, [TXF_API_CUDA] = &txf_cuda_backend,
    [TXF_API_D3D11] = &txf_d3d11_backend,
};

const txf_backend *txf_get_backend(txf_api api)
{
    return backends[api];
}

void txf_set_device_name(txf_device_info *info, txf_api api, size_t index)
{
    info->api = api;
    snprintf(info->name, sizeof info->name, "%s", backends[api]->prefix);
    if (api != TXF_API_CPU)
        txf_append_text(info->name, sizeof info->name, ":%zu", index);
}

txf_result txf_open_device_at(txf_api api, size_t index, const txf_device_options *options,
                              txf_device **out_device, txf_error *error)
{
    const txf_backend *backend = backends[api];
    if (!backend->open) /* A stub's `list` reports why it was left out of the build. */
        return backend->list(nullptr, 0, &(size_t){}, error);
    txf_device *device = txf_device_create(backend, options, error);
    if (!device)
        return TXF_ERROR_NO_MEMORY;
    txf_set_device_name(&device->info, api, index);
    txf_result result = backend->open(device, index, error);
    device->options.gl = nullptr; /* The request is valid only during the call. */
    if (result == TXF_OK)
        *out_device = device;
    else
        txf_device_release(device);
    return result;
}

txf_result txf_open_cpu_device(txf_device **device, txf_error *error)
{
    return txf_open_device_at(TXF_API_CPU, 0, nullptr, device, error);
}
