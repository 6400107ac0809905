/* Everything that the back end needs from CUDA apart from runtime API calls. The tests' fake
 * runtime implements these too. */
#ifndef TXF_CUDA_RUNTIME_H
#define TXF_CUDA_RUNTIME_H

#include "shaders/codec/launch.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t txf_cuda_launch(int kernel, const txf_launch *launch, uint32_t groups_x,
                            uint32_t groups_y, cudaStream_t stream);

/* These save and restore the thread's current context, which may be null. cudaSetDevice cannot
 * do that, because it creates a context for a thread that had none. */
void *txf_cuda_save_context(void);
void txf_cuda_restore_context(void *context);

/* This is declared in cuda_gl_interop.h, which would also include GL's header. */
cudaError_t cudaGraphicsGLRegisterBuffer(struct cudaGraphicsResource **resource, unsigned buffer,
                                         unsigned flags);

#ifdef __cplusplus
}
#endif
#endif
