/* What a device can do. API-neutral code tests these and txf_quirks, never an API or a vendor. */
#ifndef TXF_GPU_CAPS_H
#define TXF_GPU_CAPS_H

#include <stdint.h>

typedef struct txf_caps {
    /* The device is the CPU: its images are host memory, and it has no memory of its own. */
    bool is_cpu;
    /* The route probe compares other devices with this one, and does not probe it. */
    bool is_reference_implementation;

    /* It can use host memory that it did not allocate (TXF_BUFFER_IMPORTED). */
    bool has_host_import;
    /* The back end emulates access to host memory with a CPU copy. */
    bool needs_cpu_staging;
    /* It can run kernels. If not, txf_device.compute_unavailable_reason says why. */
    bool has_compute;
    /* Its kernels are shaders that a software driver interprets or compiles for the CPU. */
    bool has_emulated_compute;
    /* The set of FLAG_SWAP_RED_BLUE, FLAG_OPAQUE and FLAG_FLIP that `upload` can apply. */
    uint32_t upload_conversions;

    /* The back end implements `wait`. If not, `submit` blocks until the job is complete. */
    bool has_async_completion;
    /* Any thread may call `wait`. If not, only the job queue's completion thread may. */
    bool can_wait_on_any_thread;
    /* Tasks run only on a thread where the application has made the context current, so deferred
     * destruction may be delayed indefinitely. */
    bool is_thread_bound;
    /* The application may pass a txf_sync with an image. */
    bool has_explicit_sync;

    /* It can import memory and semaphores by opaque file descriptor (TXF_BUFFER_EXTERNAL). */
    bool has_external_memory, has_external_semaphores;
    /* The extension that `has_external_memory` depends on, for error messages. */
    const char *external_memory_extension;
    /* Exporter and importer must have the same driver. An API that only the GPU's own driver
     * implements reports no UUID. */
    bool has_driver_uuid;
    uint8_t driver_uuid[16];

    /* Its API can allocate TXF_BUFFER_EXPORTED, so it is its own TXF_HELPER_EXPORT. */
    bool has_export_api;
    /* Its API has TXF_BUFFER_PEER and TXF_BUFFER_REGISTERED, so it is its own TXF_HELPER_PEER. */
    bool has_peer_api;
    /* A device with `has_peer_api` on the same GPU can register its local buffers. */
    bool has_registrable_buffers;
    /* A helper device may copy between a local buffer and host memory that this one cannot use. */
    bool has_helper_interop;
} txf_caps;

#endif
