/* The tile kernels. The row kernels are never dispatched, because uploads do every conversion. */
#ifndef TXF_BACKENDS_D3D11_KERNELS_H
#define TXF_BACKENDS_D3D11_KERNELS_H

#include "gpu/backend.h"

void txf_d3d_dispatch(txf_job *base, const txf_dispatch *dispatch);

#endif
