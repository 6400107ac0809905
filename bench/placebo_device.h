/* Vulkan devices that libplacebo creates. */
#ifndef BENCH_PLACEBO_DEVICE_H
#define BENCH_PLACEBO_DEVICE_H

#include <libplacebo/vulkan.h>
#include <texferry/texferry.h>

typedef struct placebo_device {
    pl_log log;
    pl_vulkan vulkan;
    pl_gpu gpu;
    bool is_software;
} placebo_device;

/* Creates `device` on the GPU that `info` describes, whatever the API of `info` is. */
[[nodiscard]] txf_result placebo_device_open(placebo_device *device, const txf_device_info *info,
                                             txf_error *error);

/* Waits for all work of `device`. No other thread may be using it. */
void placebo_device_finish(const placebo_device *device);

/* Waits until `device` has finished with `buffer`. Like texferry, it spins for
 * `device_options.spin_wait_us`, and then sleeps in vkWaitForFences. */
void placebo_device_wait_for_buffer(const placebo_device *device, pl_buf buffer);

/* Does nothing if `device` is zeroed, as it is afterwards. */
void placebo_device_close(placebo_device *device);

/* Exits with an error that names `function_name` unless `succeeded`. */
void require_placebo_success(bool succeeded, const char *function_name);

#endif
