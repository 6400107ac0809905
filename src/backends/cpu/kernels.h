/* The codec's kernels, compiled as C. They are the reference for the other APIs. */
#ifndef TXF_CPU_KERNELS_H
#define TXF_CPU_KERNELS_H

#include "gpu/linear_memory.h"

/* Runs `groups_x` by `groups_y` workgroups of `kernel` on the calling thread. */
void txf_cpu_run_kernel(txf_kernel kernel, const txf_launch *launch, uint32_t groups_x,
                        uint32_t groups_y);

#endif
