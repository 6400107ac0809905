#include "cli/device_list.h"

#include "util/arithmetic.h"
#include "util/gpu_identity.h"

#include <string.h>

const txf_device_info *get_device_list(size_t *device_count)
{
    static txf_device_info devices[MAX_DEVICES];
    static size_t total_count;
    if (total_count == 0)
        total_count = txf_device_list(devices, MAX_DEVICES);
    *device_count = TXF_MIN(total_count, MAX_DEVICES);
    return devices;
}

const txf_device_info *find_gpu_with_api(txf_api api, const txf_device_info *excluded)
{
    size_t device_count = 0;
    const txf_device_info *devices = get_device_list(&device_count);
    for (size_t i = 0; i < device_count; i++) {
        const txf_device_info *info = &devices[i];
        bool is_excluded = excluded && (txf_is_same_gpu(info, excluded) ||
                                        strcmp(info->name, excluded->name) == 0);
        if (info->api == api && !info->problem[0] && !info->software && !is_excluded)
            return info;
    }
    return nullptr;
}

const txf_device_info *find_gpu(const txf_device_info *excluded)
{
    static constexpr txf_api apis[] = {TXF_API_VULKAN, TXF_API_D3D11, TXF_API_GL, TXF_API_CUDA};
    const txf_device_info *gpu = nullptr;
    for (size_t i = 0; !gpu && i < TXF_COUNT(apis); i++)
        gpu = find_gpu_with_api(apis[i], excluded);
    return gpu;
}

txf_result open_device(const char *name, txf_device **device, txf_error *error)
{
    *device = txf_device_open(name, nullptr, error);
    return *device ? TXF_OK : error->code;
}
