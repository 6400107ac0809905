/* The public functions that adopt an application's stream, and that expose a device's stream. */
#include "backends/cuda/backend.h"
#include "backends/cuda/device.h"

const txf_cuda_context *txf_cuda_get_context(txf_device *device)
{
    return device && device->backend == &txf_cuda_backend ? &((cuda_device *)device)->context
                                                          : nullptr;
}

txf_device *txf_cuda_adopt(const txf_cuda_context *context, const txf_device_options *options,
                           txf_error *error)
{
    if (context && context->stream == cudaStreamPerThread) {
        txf_set_error(
            error, TXF_ERROR_INVALID,
            "cudaStreamPerThread is a different stream on each thread, so it cannot be adopted");
        return nullptr;
    }
    cuda_device *device = (cuda_device *)txf_device_create(&txf_cuda_backend, options, error);
    if (!device)
        return nullptr;
    if (context)
        device->context = *context;
    if (txf_cuda_init_device(device, error) != TXF_OK) {
        txf_device_release(&device->base);
        return nullptr;
    }
    return &device->base;
}
