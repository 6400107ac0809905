#include "backends/cuda/context.h"

txf_result txf_cuda_check_result(cudaError_t status, const char *call, txf_error *error)
{
    if (status == cudaSuccess)
        return TXF_OK;
    cudaGetLastError();
    txf_result code = status == cudaErrorMemoryAllocation ? TXF_ERROR_NO_MEMORY : TXF_ERROR_DRIVER;
    /* After one of these errors, all CUDA work fails until the process restarts. */
    if (status == cudaErrorIllegalAddress || status == cudaErrorLaunchTimeout ||
        status == cudaErrorECCUncorrectable ||
        (status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure))
        code = TXF_ERROR_DEVICE_LOST;
    return TXF_FAIL(error, code, "%s failed: %s", call, cudaGetErrorString(status));
}

txf_result txf_cuda_run_in_context(int ordinal, txf_task task, void *user, txf_error *error)
{
    void *saved_context = txf_cuda_save_context();
    txf_result result = CUDA_CALL(error, cudaSetDevice, ordinal);
    if (result == TXF_OK)
        result = task(user, error);
    txf_cuda_restore_context(saved_context);
    return result;
}
