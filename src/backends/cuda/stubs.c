/* Replaces the CUDA back end in a build without it, so that programs still link. */
#include "backends/cuda/backend.h"

#include <texferry/cuda.h>

static txf_result report_unavailable(txf_result code, txf_error *error)
{
    return TXF_FAIL(error, code,
                    "texferry was built without the CUDA toolkit, which it supports only on Linux");
}

static txf_result list_devices(txf_device_info *, size_t, size_t *count, txf_error *error)
{
    *count = 0;
    return report_unavailable(TXF_ERROR_NOT_FOUND, error);
}

txf_device *txf_cuda_adopt(const txf_cuda_context *, const txf_device_options *, txf_error *error)
{
    report_unavailable(TXF_ERROR_UNSUPPORTED, error);
    return nullptr;
}

txf_image *txf_cuda_wrap(txf_device *, const txf_cuda_image_desc *, txf_error *error)
{
    report_unavailable(TXF_ERROR_UNSUPPORTED, error);
    return nullptr;
}

const txf_cuda_context *txf_cuda_get_context(txf_device *)
{
    return nullptr;
}

void *txf_cuda_pointer(const txf_image *)
{
    return nullptr;
}

const txf_backend txf_cuda_backend = {.prefix = "cuda", .list = list_devices};
