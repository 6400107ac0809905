/* CUDA's results, and running code with a GPU's primary context current. */
#ifndef TXF_CUDA_CONTEXT_H
#define TXF_CUDA_CONTEXT_H

#include "backends/cuda/runtime/runtime.h"
#include "gpu/device.h"

/* Returns TXF_OK without writing `error` if `status` is a success, and otherwise an error that
 * names `call`. */
txf_result txf_cuda_check_result(cudaError_t status, const char *call, txf_error *error);

#define CUDA_CALL(error, function, ...)                                                            \
    txf_cuda_check_result(function(__VA_ARGS__), #function, error)
#define CUDA_TRY(...) TXF_TRY(CUDA_CALL(error, __VA_ARGS__))

/* Runs `task` with the context of GPU `ordinal` current, and then restores the thread's context. It
 * takes no lock. */
txf_result txf_cuda_run_in_context(int ordinal, txf_task task, void *user, txf_error *error);

#endif
