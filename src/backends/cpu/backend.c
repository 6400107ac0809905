#include "backends/cpu/backend.h"

#include "backends/cpu/parallel.h"
#include "util/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct cpu_image {
    txf_image base;
    void *allocation;
} cpu_image;

static void describe_device(txf_device_info *info)
{
    info->api = TXF_API_CPU;
    info->software = true;
    info->max_size = TXF_MAX_SIZE;
    info->formats = TXF_ALL_FORMATS;
    snprintf(info->model, sizeof info->model, "host memory");
    snprintf(info->driver, sizeof info->driver, "texferry %s", TXF_VERSION);
}

static txf_result list_devices(txf_device_info *devices, size_t capacity, size_t *count,
                               txf_error *)
{
    if (capacity > 0)
        describe_device(devices);
    *count = 1;
    return TXF_OK;
}

static txf_result open_device(txf_device *device, size_t, txf_error *)
{
    describe_device(&device->info);
    txf_device_set_caps(
        device, &(txf_caps){.is_cpu = true,
                            .is_reference_implementation = true,
                            .has_host_import = true,
                            .has_compute = true,
                            .upload_conversions = FLAG_SWAP_RED_BLUE | FLAG_OPAQUE | FLAG_FLIP});
    txf_thread_pool_init(&((cpu_device *)device)->thread_pool);
    return TXF_OK;
}

static void close_device(txf_device *device)
{
    txf_thread_pool_destroy(&((cpu_device *)device)->thread_pool);
}

static txf_result run_task(txf_device *, txf_task task, void *user, txf_error *error)
{
    return task(user, error);
}

static txf_result image_create(txf_image *image, txf_error *error)
{
    txf_image_desc *desc = &image->desc;
    image->is_storage_compatible = true;
    image->needs_compute_access = txf_format_has_flag(desc->format, TXF_FORMAT_FLAG_24_BIT);
    if (desc->pitch == 0)
        desc->pitch = txf_format_get_row_bytes(desc->format, desc->width);
    uint32_t row_count =
        txf_format_to_blocks(desc->format, (txf_rect){.height = desc->height}).height;
    if (desc->shareable) {
        /* The size is rounded up to whole tiles, so that the image can serve as a packet. */
        TXF_TRY(txf_host_memory_create(TXF_ROUND_UP(row_count, TILE_HEIGHT) * desc->pitch, true,
                                       &image->shared_memory, error));
        desc->pixels = image->shared_memory->host_address;
    }
    if (!desc->pixels)
        desc->pixels = ((cpu_image *)image)->allocation = calloc(row_count, desc->pitch);
    txf_image_set_linear_memory(image, desc->pixels, desc->pitch);
    return desc->pixels ? TXF_OK : TXF_OUT_OF_MEMORY(error);
}

static void image_destroy(txf_image *image)
{
    free(((cpu_image *)image)->allocation);
    txf_buffer_release(&image->shared_memory);
}

static txf_result buffer_create(txf_buffer *buffer, txf_error *error)
{
    if (!buffer->origin)
        TXF_TRY(txf_host_memory_create(buffer->size, false, &buffer->origin, error));
    buffer->device_address = buffer->host_address = buffer->origin->host_address;
    return TXF_OK;
}

static void buffer_destroy(txf_buffer *)
{
}

static void ignore_job(txf_job *)
{
}

static txf_rows get_buffer_rows(const txf_transfer *transfer, txf_rows image_rows)
{
    return (txf_rows){transfer->buffer->host_address + transfer->offset, transfer->pitch,
                      image_rows.row_bytes, image_rows.row_count};
}

static void download(txf_job *job, const txf_transfer *transfer)
{
    txf_rows from = txf_linear_get_rows(transfer->image, transfer->plane_index, transfer->rect);
    txf_cpu_copy_rows(job, get_buffer_rows(transfer, from), from, 0);
}

static void upload(txf_job *job, const txf_transfer *transfer)
{
    txf_rows to = txf_linear_get_rows(transfer->image, transfer->plane_index, transfer->rect);
    txf_cpu_copy_rows(job, to, get_buffer_rows(transfer, to), transfer->conversions);
}

static void blit(txf_job *job, txf_image *target, uint32_t x, uint32_t y, txf_image *source,
                 txf_rect rect)
{
    txf_cpu_copy_rows(job,
                      txf_linear_get_rows(target, 0, (txf_rect){x, y, rect.width, rect.height}),
                      txf_linear_get_rows(source, 0, rect), 0);
}

static void clear(txf_job *, txf_buffer_range range)
{
    memset(range.buffer->host_address + range.offset, 0, range.size);
}

const txf_backend txf_cpu_backend = {
    .prefix = "cpu",
    .device_size = sizeof(cpu_device),
    .image_size = sizeof(cpu_image),
    .buffer_size = sizeof(txf_buffer),
    .job_size = sizeof(txf_job),
    .list = list_devices,
    .open = open_device,
    .close = close_device,
    .run = run_task,
    .image_create = image_create,
    .image_destroy = image_destroy,
    .buffer_create = buffer_create,
    .buffer_destroy = buffer_destroy,
    .job_destroy = ignore_job,
    .begin = ignore_job,
    .download = download,
    .upload = upload,
    .blit = blit,
    .clear = clear,
    .dispatch = txf_cpu_dispatch,
    .submit = ignore_job,
};
