/* The CUDA back end. */
#ifndef TXF_BACKENDS_CUDA_BACKEND_H
#define TXF_BACKENDS_CUDA_BACKEND_H

#include "gpu/backend.h"

extern const txf_backend txf_cuda_backend;

#endif
