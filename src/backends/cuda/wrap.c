/* The public functions that wrap an application's memory, and that expose an image's memory. */
#include "backends/cuda/backend.h"
#include "backends/cuda/image.h"
#include "util/arithmetic.h"

typedef struct wrap_args {
    cuda_image *image;
    const txf_cuda_image_desc *desc;
} wrap_args;

static txf_result wrap_pointer(void *user, txf_error *error)
{
    const wrap_args *args = user;
    txf_image *image = &args->image->base;
    int ordinal = ((cuda_device *)image->object.device)->context.device;
    size_t pitch = args->desc->pitch
                       ? args->desc->pitch
                       : txf_format_get_row_bytes(image->desc.format, image->desc.width);
    TXF_TRY(txf_check_pitch(&image->desc, pitch, error));
    struct cudaPointerAttributes attributes;
    CUDA_TRY(cudaPointerGetAttributes, &attributes, args->desc->pointer);
    if (attributes.type == cudaMemoryTypeUnregistered)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "the pointer is not CUDA memory; wrap host memory on a cpu device");
    if (attributes.type == cudaMemoryTypeDevice && attributes.device != ordinal)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "the memory is on CUDA device %d, not %d",
                        attributes.device, ordinal);
    txf_cuda_set_linear_memory(image, attributes.devicePointer, pitch);
    return TXF_OK;
}

static txf_result wrap_array(void *user, txf_error *error)
{
    const wrap_args *args = user;
    cuda_image *image = args->image;
    struct cudaChannelFormatDesc channels;
    struct cudaExtent extent;
    CUDA_TRY(cudaArrayGetInfo, &channels, &extent, nullptr, args->desc->array);
    const txf_format_info *format = txf_format_get_info(image->base.desc.format);
    uint32_t element_bytes = (uint32_t)(channels.x + channels.y + channels.z + channels.w) / 8;
    txf_rect blocks = txf_cuda_get_blocks(&image->base);
    if (channels.f > cudaChannelFormatKindFloat && format->block_size > 1)
        return TXF_FAIL(
            error, TXF_ERROR_UNSUPPORTED,
            "an array for a block-compressed format must have unsigned integer elements");
    if (element_bytes != format->memory_block_bytes || extent.width != blocks.width ||
        TXF_MAX(extent.height, 1) != blocks.height)
        return TXF_FAIL(
            error, TXF_ERROR_INVALID,
            "the array is %zux%zu elements of %u bytes, and the image needs %ux%u of %u",
            extent.width, extent.height, element_bytes, blocks.width, blocks.height,
            format->memory_block_bytes);
    if (args->desc->layer >= TXF_MAX(extent.depth, 1))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "the array has no layer %u", args->desc->layer);
    image->array = args->desc->array;
    image->layer = args->desc->layer;
    return TXF_OK;
}

txf_image *txf_cuda_wrap(txf_device *device, const txf_cuda_image_desc *desc, txf_error *error)
{
    if (!txf_cuda_get_context(device) || !desc || !desc->pointer == !desc->array) {
        txf_set_error(error, TXF_ERROR_INVALID,
                      "txf_cuda_wrap needs a CUDA device, and either a pointer or an array");
        return nullptr;
    }
    txf_image_desc image_desc = {
        .width = desc->width, .height = desc->height, .format = desc->format};
    wrap_args args = {(cuda_image *)txf_image_create_base(device, &image_desc, error), desc};
    if (!args.image)
        return nullptr;
    args.image->is_wrapped = true;
    if (txf_device_run(device, desc->array ? wrap_array : wrap_pointer, &args, error) != TXF_OK) {
        txf_image_release(&args.image->base);
        return nullptr;
    }
    return &args.image->base;
}

void *txf_cuda_pointer(const txf_image *image)
{
    return image && image->object.device->backend == &txf_cuda_backend ? image->planes[0].address
                                                                       : nullptr;
}
