/* Helper devices: devices of another API that the library opens on the same GPU as one of the
 * application's, to do what that device's API cannot. */
#ifndef TXF_REGISTRY_HELPER_DEVICE_H
#define TXF_REGISTRY_HELPER_DEVICE_H

#include "gpu/device.h"

typedef enum txf_helper_type {
    TXF_HELPER_EXPORT, /* It has `has_export_api`: Vulkan. */
    TXF_HELPER_PEER,   /* It has `has_peer_api`: CUDA. */
    TXF_HELPER_TYPE_COUNT
} txf_helper_type;

/* Opens a new device of `api` on the GPU of `device`, with the same options. */
[[nodiscard]] txf_result txf_open_device_on_same_gpu(const txf_device *device, txf_api api,
                                                     txf_device **opened_device, txf_error *error);

/* Sets `*helper` to `device` itself if its API is the one for `type`, and otherwise to a helper
 * that is opened on first use and that `device` owns. Any thread can use a helper. */
[[nodiscard]] txf_result txf_get_helper_device(txf_device *device, txf_helper_type type,
                                               txf_device **helper, txf_error *error);

/* Like txf_job_queue_finish, for `device` and its helpers. */
txf_result txf_finish_with_helpers(txf_device *device, uint64_t deadline, txf_error *error);

/* Like txf_device_wait_idle_and_collect, for `device` and its helpers. */
void txf_wait_idle_with_helpers(txf_device *device);

/* Releases `image`, and waits until no job on its device or a helper uses it. It accepts null. */
void txf_image_release_and_wait(txf_image *image);

#endif
