#include "placebo_device.h"

#include "devices.h"
#include "fatal.h"
#include "timing.h"

#include <string.h>

txf_result placebo_device_open(placebo_device *device, const txf_device_info *info,
                               txf_error *error)
{
    struct pl_vulkan_params params = pl_vulkan_default_params;
    params.allow_software = true;
    params.async_compute = false; /* Shaders run on the graphics queue, as most of a game's do. */
    params.device_name = info->model; /* libplacebo uses this only if the UUID is zero. */
    memcpy(params.device_uuid, info->uuid, sizeof params.device_uuid);
    struct pl_log_params log_params = {.log_cb = pl_log_simple, .log_level = PL_LOG_FATAL};
    device->log = pl_log_create(PL_API_VER, &log_params);
    device->vulkan = pl_vulkan_create(device->log, &params);
    if (!device->vulkan) {
        pl_log_destroy(&device->log);
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                        "libplacebo cannot create a Vulkan device on the GPU of %s (%s)",
                        info->name, info->model);
    }
    device->gpu = device->vulkan->gpu;
    device->is_software = info->software;
    return TXF_OK;
}

void placebo_device_finish(const placebo_device *device)
{
    /* lavapipe 22.3 still accesses a timeline semaphore after it has signalled it, and libplacebo
     * destroys its semaphores as soon as it sees the signal. */
    if (device->is_software) {
        pl_gpu_flush(device->gpu);
        vkDeviceWaitIdle(device->vulkan->device);
    }
    pl_gpu_finish(device->gpu);
}

void placebo_device_wait_for_buffer(const placebo_device *device, pl_buf buffer)
{
    double spin_end_ms = get_time_ms() + (device_options.spin_wait_us / 1e3);
    /* A blocking poll returns after one command buffer, which need not be the last to use it. */
    while (pl_buf_poll(device->gpu, buffer, get_time_ms() < spin_end_ms ? 0 : UINT64_MAX))
        continue;
}

void placebo_device_close(placebo_device *device)
{
    pl_vulkan_destroy(&device->vulkan);
    pl_log_destroy(&device->log);
    *device = (placebo_device){};
}

void require_placebo_success(bool succeeded, const char *function_name)
{
    if (!succeeded)
        exit_with_error("%s failed", function_name);
}
