#include "support/known_devices.h"

#include "support/assertions.h"

static known_device identify_gl_device(const test_device *device, bool is_software, bool is_nvidia)
{
    if (!device->has_compute)
        return KNOWN_DEVICE_COUNT;
    if (device->has_no_host_import)
        return KNOWN_LLVMPIPE_NO_IMPORT;
    if (is_software)
        return device->is_thread_bound ? KNOWN_LLVMPIPE_ADOPTED : KNOWN_LLVMPIPE;
    if (is_nvidia)
        return device->is_thread_bound ? KNOWN_NVIDIA_GL_ADOPTED : KNOWN_NVIDIA_GL;
    return KNOWN_DEVICE_COUNT;
}

static known_device identify_vulkan_device(const test_device *device, bool is_software,
                                           bool is_nvidia)
{
    if (is_software)
        return device->has_no_extensions ? KNOWN_LAVAPIPE_NO_EXTENSIONS : KNOWN_LAVAPIPE;
    if (is_nvidia)
        return device->has_no_extensions ? KNOWN_NVIDIA_VULKAN_NO_EXTENSIONS : KNOWN_NVIDIA_VULKAN;
    return KNOWN_DEVICE_COUNT;
}

static known_device identify_device(const test_device *device)
{
    const txf_device_info *info = txf_device_get_info(device->source);
    bool is_nvidia = strcmp(info->vendor, "NVIDIA") == 0;
    switch (info->api) {
    case TXF_API_GL:
        return identify_gl_device(device, info->software, is_nvidia);
    case TXF_API_VULKAN:
        return identify_vulkan_device(device, info->software, is_nvidia);
    case TXF_API_CUDA:
        return KNOWN_CUDA;
    case TXF_API_D3D11:
        return KNOWN_D3D11;
    default:
        return KNOWN_CPU;
    }
}

known_device require_known_device(const test_device *device)
{
    known_device type = identify_device(device);
    if (type == KNOWN_DEVICE_COUNT)
        skip_test("there are no expected values for %s (%s)", device->name,
                  txf_device_get_info(device->source)->model);
    return type;
}
