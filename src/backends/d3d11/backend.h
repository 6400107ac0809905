/* The Direct3D 11 back end. Its GPU cannot access the library's host memory, so each job copies
 * between that and staging resources: uploads when it is submitted, and downloads when it is
 * waited for. */
#ifndef TXF_BACKENDS_D3D11_BACKEND_H
#define TXF_BACKENDS_D3D11_BACKEND_H

#include "gpu/backend.h"

extern const txf_backend txf_d3d11_backend;

#endif
