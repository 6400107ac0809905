/* A CUDA image is pitched memory, which kernels access directly, or an array, which only copies can
 * access. */
#ifndef TXF_CUDA_IMAGE_H
#define TXF_CUDA_IMAGE_H

#include "backends/cuda/device.h"

typedef struct cuda_image {
    txf_image base;
    cudaArray_t array;
    uint32_t layer;
    bool is_wrapped;
} cuda_image;

void txf_cuda_set_linear_memory(txf_image *image, void *address, size_t pitch);

/* Returns the size of `image` in blocks. */
txf_rect txf_cuda_get_blocks(const txf_image *image);

/* These implement the txf_backend functions with the same names. */
txf_result txf_cuda_image_create(txf_image *base, txf_error *error);
void txf_cuda_image_destroy(txf_image *base);

#endif
