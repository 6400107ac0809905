/* CUDA has a unified address space, so no copy needs to state its direction. */
#include "backends/cuda/commands.h"

#include "backends/cuda/image.h"
#include "gpu/linear_memory.h"

/* The source or the destination of a copy: a position in an array, or rows of linear memory. */
typedef struct copy_operand {
    cudaArray_t array;
    struct cudaPos position;
    struct cudaPitchedPtr rows;
} copy_operand;

static copy_operand get_image_operand(const txf_image *base, txf_rect pixels)
{
    const cuda_image *image = (const cuda_image *)base;
    txf_rect blocks = txf_format_to_blocks(base->desc.format, pixels);
    if (image->array)
        return (copy_operand){.array = image->array,
                              .position = {blocks.x, blocks.y, image->layer}};
    txf_rows rows = txf_linear_get_rows(base, 0, pixels);
    return (copy_operand){.rows = {rows.address, rows.pitch, rows.row_bytes, rows.row_count}};
}

static copy_operand get_buffer_operand(const txf_transfer *transfer)
{
    return (copy_operand){.rows = {transfer->buffer->device_address + transfer->offset,
                                   transfer->pitch, transfer->pitch, transfer->rect.height}};
}

static void copy_pixels(txf_job *job, copy_operand to, copy_operand from, txf_format format,
                        txf_rect pixels)
{
    txf_rect blocks = txf_format_to_blocks(format, pixels);
    if (!to.array && !from.array) {
        CUDA_CALL(&job->error, cudaMemcpy2DAsync, to.rows.ptr, to.rows.pitch, from.rows.ptr,
                  from.rows.pitch, txf_format_get_row_bytes(format, pixels.width), blocks.height,
                  cudaMemcpyDefault, txf_cuda_get_stream(job));
        return;
    }
    struct cudaMemcpy3DParms copy = {from.array,
                                     from.position,
                                     from.rows,
                                     to.array,
                                     to.position,
                                     to.rows,
                                     {blocks.width, blocks.height, 1},
                                     cudaMemcpyDefault};
    CUDA_CALL(&job->error, cudaMemcpy3DAsync, &copy, txf_cuda_get_stream(job));
}

void txf_cuda_download(txf_job *job, const txf_transfer *transfer)
{
    copy_pixels(job, get_buffer_operand(transfer),
                get_image_operand(transfer->image, transfer->rect), transfer->image->desc.format,
                transfer->rect);
}

void txf_cuda_upload(txf_job *job, const txf_transfer *transfer)
{
    copy_pixels(job, get_image_operand(transfer->image, transfer->rect),
                get_buffer_operand(transfer), transfer->image->desc.format, transfer->rect);
}

void txf_cuda_blit(txf_job *job, txf_image *to, uint32_t x, uint32_t y, txf_image *from,
                   txf_rect rect)
{
    copy_pixels(job, get_image_operand(to, (txf_rect){x, y, rect.width, rect.height}),
                get_image_operand(from, rect), from->desc.format, rect);
}

void txf_cuda_copy(txf_job *job, txf_buffer *to, txf_buffer_range from)
{
    if (job->error.code == TXF_OK) /* After an error, a buffer may be unmapped. */
        CUDA_CALL(&job->error, cudaMemcpyAsync, to->device_address + from.offset,
                  from.buffer->device_address + from.offset, from.size, cudaMemcpyDefault,
                  txf_cuda_get_stream(job));
}

void txf_cuda_clear(txf_job *job, txf_buffer_range range)
{
    CUDA_CALL(&job->error, cudaMemsetAsync, range.buffer->device_address + range.offset, 0,
              range.size, txf_cuda_get_stream(job));
}

void txf_cuda_dispatch(txf_job *job, const txf_dispatch *dispatch)
{
    /* After an error a buffer may be unmapped, and an illegal address would end all CUDA work in
     * the process. */
    if (job->error.code != TXF_OK)
        return;
    txf_launch launch = txf_linear_get_launch(dispatch);
    txf_cuda_check_result(txf_cuda_launch((int)dispatch->kernel, &launch, dispatch->groups_x,
                                          dispatch->groups_y, txf_cuda_get_stream(job)),
                          "launching a kernel", &job->error);
}
