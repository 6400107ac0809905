#include "backends/cuda/image.h"

void txf_cuda_set_linear_memory(txf_image *image, void *address, size_t pitch)
{
    txf_image_set_linear_memory(image, address, pitch);
    image->is_storage_compatible = true;
    image->needs_compute_access = txf_format_has_flag(image->desc.format, TXF_FORMAT_FLAG_24_BIT);
}

txf_rect txf_cuda_get_blocks(const txf_image *image)
{
    return txf_format_to_blocks(image->desc.format,
                                (txf_rect){0, 0, image->desc.width, image->desc.height});
}

txf_result txf_cuda_image_create(txf_image *base, txf_error *error)
{
    void *address = nullptr;
    size_t pitch = 0;
    CUDA_TRY(cudaMallocPitch, &address, &pitch,
             txf_format_get_row_bytes(base->desc.format, base->desc.width),
             txf_cuda_get_blocks(base).height);
    txf_cuda_set_linear_memory(base, address, pitch);
    return TXF_OK;
}

void txf_cuda_image_destroy(txf_image *base)
{
    if (!((cuda_image *)base)->is_wrapped)
        CUDA_CALL(nullptr, cudaFree, base->planes[0].address);
}
