/* The interface that a back end implements for one graphics or compute API. Callers validate every
 * argument, so a back end does not. */
#ifndef TXF_GPU_BACKEND_H
#define TXF_GPU_BACKEND_H

#include "gpu/commands.h"
#include "gpu/sync.h"

struct txf_backend {
    const char *prefix; /* The start of its device names, such as "vk". */
    /* The sizes of its own types, which extend txf_device, txf_image, txf_buffer and txf_job. They
     * are allocated zeroed. */
    size_t device_size, image_size, buffer_size, job_size;

    /* Describes up to `capacity` devices, GPUs first, except for their names, and sets `*count` to
     * the number that exist. It runs on a thread of its own. */
    txf_result (*list)(txf_device_info *devices, size_t capacity, size_t *count, txf_error *error);
    /* Opens the device at `index` in that list. It is null in a stub, whose `list` gives the
     * reason. */
    txf_result (*open)(txf_device *device, size_t index, txf_error *error);
    /* This is also called after a failed open or adoption. */
    void (*close)(txf_device *device);

    /* Optional. Fails if `run` would fail on the calling thread. */
    txf_result (*check_usable)(txf_device *device, txf_error *error);
    /* Runs `task` with exclusive use of the device, and waits for it. */
    txf_result (*run)(txf_device *device, txf_task task, void *user, txf_error *error);
    /* Optional. Like `run`, but does nothing if it would have to wait for another thread. */
    void (*run_if_idle)(txf_device *device, txf_task task, void *user);

    /* Waits for `job` until `deadline`. It is needed only with `has_async_completion`. */
    txf_result (*wait)(txf_job *job, uint64_t deadline, txf_error *error);

    /* The rest are called within a task. A destroy function is also called after a failed create,
     * and outside a task if the device is released on a thread that cannot use it. */
    txf_result (*image_create)(txf_image *image, txf_error *error);
    void (*image_destroy)(txf_image *image);
    txf_result (*buffer_create)(txf_buffer *buffer, txf_error *error);
    void (*buffer_destroy)(txf_buffer *buffer);
    void (*job_destroy)(txf_job *job);

    /* Commands take effect in order, after all earlier work on the device, and report a failure in
     * `job->error`. A job is reused: `begin` is called again after it retires. */
    void (*begin)(txf_job *job);
    /* Optional. They transfer ownership of `image` from the application before its first command,
     * and back after its last. */
    void (*acquire_image)(txf_job *job, txf_image *image, const txf_sync *sync);
    void (*release_image)(txf_job *job, txf_image *image, const txf_sync *sync);
    /* Optional. They transfer ownership of a buffer that another API may share, and wait on or
     * signal its semaphore if `wait` or `signal` is set. */
    void (*acquire_buffer)(txf_job *job, txf_buffer *buffer, bool wait);
    void (*release_buffer)(txf_job *job, txf_buffer *buffer, bool signal);
    void (*download)(txf_job *job, const txf_transfer *transfer);
    void (*upload)(txf_job *job, const txf_transfer *transfer);
    /* Copies `rect` of `from` to position (x, y) of `to`. */
    void (*blit)(txf_job *job, txf_image *to, uint32_t x, uint32_t y, txf_image *from,
                 txf_rect rect);
    /* Copies `from` to the same offset in `to`. Only helper devices need it. */
    void (*copy)(txf_job *job, txf_buffer *to, txf_buffer_range from);
    /* Fills `range` with zeros. */
    void (*clear)(txf_job *job, txf_buffer_range range);
    void (*dispatch)(txf_job *job, const txf_dispatch *dispatch);
    void (*submit)(txf_job *job);
};

#endif
