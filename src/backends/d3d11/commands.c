#include "backends/d3d11/commands.h"

#include "backends/d3d11/formats.h"
#include "format/copy_rows.h"
#include "util/arithmetic.h"

static void add_transfer(d3d_job *job, const txf_transfer *transfer, bool is_download)
{
    bool can_batch = job->transfer_count == 0 || (job->transfer_count < TXF_COUNT(job->transfers) &&
                                                  job->is_download == is_download);
    if (!can_batch || !transfer->buffer->host_address) {
        txf_set_error(&job->base.error, TXF_ERROR_UNSUPPORTED,
                      "a Direct3D job can transfer only one region, in one direction, to or from "
                      "host memory");
        return;
    }
    job->bounds = job->transfer_count ? txf_rect_join(job->bounds, transfer->rect) : transfer->rect;
    job->is_download = is_download;
    job->format = transfer->image->desc.format;
    job->transfers[job->transfer_count++] = *transfer;
}

void txf_d3d_download(txf_job *base, const txf_transfer *transfer)
{
    add_transfer((d3d_job *)base, transfer, true);
}

void txf_d3d_upload(txf_job *base, const txf_transfer *transfer)
{
    add_transfer((d3d_job *)base, transfer, false);
}

static txf_rect to_staging_rect(const d3d_job *job, txf_rect rect)
{
    return (txf_rect){rect.x - job->bounds.x, rect.y - job->bounds.y, rect.width, rect.height};
}

/* Copies between host memory and the staging texture. The GPU is not using that, so mapping it
 * does not stall. */
static txf_result copy_staging_rows(const d3d_job *job, txf_error *error)
{
    ID3D11DeviceContext1 *context = get_job_device(job)->context;
    size_t block_bytes = txf_format_get_info(job->format)->packet_block_bytes;
    D3D11_MAPPED_SUBRESOURCE mapped;
    COM_TRY(ID3D11DeviceContext1_Map, context, AS_RESOURCE(job->staging.texture), 0,
            job->is_download ? D3D11_MAP_READ : D3D11_MAP_WRITE, 0, &mapped);
    for (uint32_t i = 0; i < job->transfer_count; i++) {
        const txf_transfer *transfer = &job->transfers[i];
        txf_rect blocks = txf_format_to_blocks(job->format, to_staging_rect(job, transfer->rect));
        uint8_t *host_rows = transfer->buffer->host_address + transfer->offset;
        uint8_t *staging_rows =
            (uint8_t *)mapped.pData + (size_t)blocks.y * mapped.RowPitch + blocks.x * block_bytes;
        if (job->is_download)
            txf_copy_rows(host_rows, transfer->pitch, staging_rows, mapped.RowPitch,
                          blocks.width * block_bytes, blocks.height, 0);
        else
            txf_copy_rows(staging_rows, mapped.RowPitch, host_rows, transfer->pitch,
                          blocks.width * block_bytes, blocks.height, transfer->conversions);
    }
    ID3D11DeviceContext1_Unmap(context, AS_RESOURCE(job->staging.texture), 0);
    return TXF_OK;
}

static void copy_box(const d3d_device *device, const d3d_image *to, txf_rect position,
                     const d3d_image *from, D3D11_BOX box)
{
    ID3D11DeviceContext1_CopySubresourceRegion(device->context, AS_RESOURCE(to->texture),
                                               to->subresource, position.x, position.y, 0,
                                               AS_RESOURCE(from->texture), from->subresource, &box);
}

txf_result txf_d3d_stage_transfers(d3d_job *job, txf_error *error)
{
    d3d_device *device = get_job_device(job);
    TXF_TRY(txf_d3d_reserve_texture(device, &job->staging, txf_d3d_formats[job->format].typed,
                                    job->bounds, D3D11_USAGE_STAGING, error));
    if (!job->is_download)
        TXF_TRY(copy_staging_rows(job, error));
    d3d_image staging = {.texture = job->staging.texture};
    txf_d3d_enter_context(device);
    for (uint32_t i = 0; i < job->transfer_count; i++) {
        const d3d_image *image = (d3d_image *)job->transfers[i].image;
        txf_rect rect = job->transfers[i].rect;
        txf_rect staging_rect = to_staging_rect(job, rect);
        if (job->is_download)
            copy_box(device, &staging, staging_rect, image, txf_d3d_get_box(job->format, rect));
        else
            copy_box(device, image, rect, &staging, txf_d3d_get_box(job->format, staging_rect));
    }
    txf_d3d_leave_context(device);
    return TXF_OK;
}

txf_result txf_d3d_finish_transfers(d3d_job *job, txf_error *error)
{
    return job->is_download ? copy_staging_rows(job, error) : TXF_OK;
}

void txf_d3d_blit(txf_job *base, txf_image *to, uint32_t x, uint32_t y, txf_image *from,
                  txf_rect rect)
{
    d3d_job *job = (d3d_job *)base;
    d3d_device *device = get_job_device(job);
    const d3d_image *target = (d3d_image *)to;
    const d3d_image *source = (d3d_image *)from;
    txf_format format = from->desc.format;
    txf_rect staging_rect = {0, 0, rect.width, rect.height};
    /* The blit may read pixels that the pending uploads write. */
    if (job->transfer_count > 0 && !job->is_download) {
        if (txf_d3d_stage_transfers(job, &base->error) != TXF_OK)
            return;
        job->transfer_count = 0;
    }
    /* Direct3D cannot copy within a subresource. */
    bool is_same_subresource =
        target->texture == source->texture && target->subresource == source->subresource;
    if (is_same_subresource &&
        txf_d3d_reserve_texture(device, &job->staging, txf_d3d_formats[format].typed, rect,
                                D3D11_USAGE_STAGING, &base->error) != TXF_OK)
        return;
    d3d_image staging = {.texture = job->staging.texture};
    txf_d3d_enter_context(device);
    if (is_same_subresource)
        copy_box(device, &staging, staging_rect, source, txf_d3d_get_box(format, rect));
    copy_box(device, target, (txf_rect){.x = x, .y = y}, is_same_subresource ? &staging : source,
             txf_d3d_get_box(format, is_same_subresource ? staging_rect : rect));
    txf_d3d_leave_context(device);
}
