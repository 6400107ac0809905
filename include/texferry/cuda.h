/* CUDA: adopt an application's device and stream, wrap its memory, and get the native handles of
 * texferry's objects. This header includes no CUDA header.
 *
 * texferry works in the device's primary context, on one stream, so its work is ordered with
 * everything else on that stream. Any thread may call, and its current context is preserved. The
 * library has its own copy of the CUDA runtime, so it never changes the application's last
 * error. A stream on the `peer` route enables peer access, and leaves it enabled.
 *
 * In a build without CUDA, txf_cuda_adopt fails with TXF_ERROR_UNSUPPORTED. */
#ifndef TEXFERRY_CUDA_H
#define TEXFERRY_CUDA_H

#include <texferry/texferry.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct txf_cuda_context {
    int device;   /* The CUDA device ordinal. */
    void *stream; /* A cudaStream_t of that device. Default: the legacy default stream. */
    uint64_t reserved[4];
} txf_cuda_context;

typedef struct txf_cuda_image_desc {
    /* Set either `pointer` or `array`. This is linear device memory, such as a tensor in height,
     * width, channel order. */
    void *pointer;
    size_t pitch; /* The bytes from one row to the next. Default: tightly packed. */
    /* A cudaArray_t whose element is one pixel or one block. For a mip level, get the array from
     * cudaGetMipmappedArrayLevel. */
    void *array;
    uint32_t layer;
    uint32_t width, height; /* Required. */
    txf_format format;
    uint64_t reserved[4];
} txf_cuda_image_desc;

/* Creates a device that works on `context->stream`, which the application keeps alive until the
 * device and its objects are closed. It blocks while the driver loads. */
TXF_API txf_device *txf_cuda_adopt(const txf_cuda_context *context,
                                   const txf_device_options *options, txf_error *error);

/* Creates an image from the memory in `desc`, which the application keeps alive until the image
 * is destroyed. The bytes between rows are never accessed. It never blocks. */
TXF_API txf_image *txf_cuda_wrap(txf_device *device, const txf_cuda_image_desc *desc,
                                 txf_error *error);

/* Returns the ordinal and stream of `device`, which owns the result, or NULL if it is not a CUDA
 * device. */
TXF_API const txf_cuda_context *txf_cuda_get_context(txf_device *device);

/* Returns the memory of `image`, which still owns it, or NULL if it is an array or not a CUDA
 * image. txf_image_get_desc gives its pitch. */
TXF_API void *txf_cuda_pointer(const txf_image *image);

#ifdef __cplusplus
}
#endif
#endif
