/* CUDA devices. Listing them creates no context. */
#ifndef TXF_CUDA_DEVICE_H
#define TXF_CUDA_DEVICE_H

#include "backends/cuda/context.h"
#include "gpu/backend.h"

#include <texferry/cuda.h>

typedef struct cuda_device {
    txf_device base;
    txf_cuda_context context;
    txf_mutex task_mutex;
    bool is_initialized, owns_stream;
} cuda_device;

static inline cudaStream_t txf_cuda_get_stream(const txf_job *job)
{
    return ((cuda_device *)job->device)->context.stream;
}

/* Validates `device->context`, and describes its GPU. */
[[nodiscard]] txf_result txf_cuda_init_device(cuda_device *device, txf_error *error);

/* These implement txf_backend.list, .open and .close. */
txf_result txf_cuda_list_devices(txf_device_info *devices, size_t capacity, size_t *count,
                                 txf_error *error);
txf_result txf_cuda_open_device(txf_device *base, size_t index, txf_error *error);
void txf_cuda_close_device(txf_device *base);

#endif
