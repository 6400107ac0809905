/* Identifies the test devices whose behavior is known, so that a test can look up expected values
 * in a table, and need not recompute the library's policy. */
#ifndef TEST_SUPPORT_KNOWN_DEVICES_H
#define TEST_SUPPORT_KNOWN_DEVICES_H

#include "os/fd.h"
#include "support/test_devices.h"

/* The CPU copies of a frame that needs a helper device on the receiver's GPU. A helper shares
 * memory by file descriptor, so on Windows the CPU copies instead. */
constexpr uint64_t HELPER_CPU_COPY_COUNT = TXF_HAS_FD_SHARING ? 0 : 1;

typedef enum known_device {
    KNOWN_CPU,
    KNOWN_LLVMPIPE, /* With compute. */
    KNOWN_LLVMPIPE_ADOPTED,
    KNOWN_LLVMPIPE_NO_IMPORT,
    KNOWN_LAVAPIPE,
    KNOWN_LAVAPIPE_NO_EXTENSIONS,
    KNOWN_NVIDIA_GL,
    KNOWN_NVIDIA_GL_ADOPTED,
    KNOWN_NVIDIA_VULKAN,
    KNOWN_NVIDIA_VULKAN_NO_EXTENSIONS,
    KNOWN_CUDA, /* Real or fake. */
    KNOWN_D3D11,
    KNOWN_DEVICE_COUNT
} known_device;

/* Skips the test if `device` is none of them, so call it after the assertions that hold for every
 * device. */
known_device require_known_device(const test_device *device);

#endif
