/* Error handling for the methods that call the CUDA runtime. */
#ifndef BENCH_CUDA_STATUS_H
#define BENCH_CUDA_STATUS_H

#include "fatal.h"

#include <cuda_runtime_api.h>

static inline void require_cuda_success(cudaError_t status)
{
    if (status != cudaSuccess)
        exit_with_error("a CUDA call of a baseline method failed: %s", cudaGetErrorString(status));
}

#endif
