#include "backends/d3d11/packet_staging.h"

#include "os/memory.h"
#include "util/arithmetic.h"

#include <string.h>

static size_t get_used_payload_size(const d3d_slice *slice)
{
    const uint32_t *entries = (const void *)(slice->host_address + slice->tile_table->offset);
    size_t chunk_count = 0;
    for (size_t i = 0; i < slice->tile_table->size / sizeof *entries; i++)
        chunk_count = TXF_MAX(chunk_count, txf_get_entry_end(entries[i]));
    return TXF_MIN(chunk_count * CHUNK_SIZE, slice->payload->size);
}

static void upload_segment(const d3d_device *device, const d3d_buffer_segment *segment,
                           const uint8_t *packet, size_t size)
{
    if (size > 0)
        ID3D11DeviceContext1_UpdateSubresource(device->context, AS_RESOURCE(segment->buffer), 0,
                                               (&(D3D11_BOX){0, 0, 0, (UINT)size, 1, 1}),
                                               packet + segment->offset, 0, 0);
}

txf_result txf_d3d_prepare_slice(d3d_job *job, const txf_dispatch *dispatch,
                                 const d3d_slice **out_slice, txf_error *error)
{
    const d3d_device *device = get_job_device(job);
    txf_buffer_range tile_table = dispatch->bindings[TXF_BIND_TILE_TABLE];
    d3d_slice *slice = &job->slices[job->slice_count];
    if (job->slice_count > 0 && slice[-1].tile_table->offset == tile_table.offset) {
        *out_slice = slice - 1;
        return TXF_OK;
    }
    *slice = (d3d_slice){.host_address = tile_table.buffer->host_address};
    TXF_TRY(txf_d3d_get_segment(device, tile_table, sizeof(uint32_t), &slice->tile_table, error));
    TXF_TRY(txf_d3d_get_segment(device, dispatch->bindings[TXF_BIND_PAYLOAD], CHUNK_SIZE,
                                &slice->payload, error));
    job->slice_count++;
    job->is_download = dispatch->kernel == TXF_KERNEL_PACK_TILE;
    upload_segment(device, slice->tile_table, slice->host_address, tile_table.size);
    upload_segment(device, slice->payload, slice->host_address, get_used_payload_size(slice));
    *out_slice = slice;
    return TXF_OK;
}

static txf_result stage_range(d3d_device *device, d3d_buffer_segment *segment, size_t start,
                              size_t end, txf_error *error)
{
    D3D11_BUFFER_DESC desc = {(UINT)segment->size, D3D11_USAGE_STAGING,
                              .CPUAccessFlags = D3D11_CPU_ACCESS_READ};
    if (!segment->staging)
        COM_TRY(ID3D11Device1_CreateBuffer, device->handle, &desc, nullptr, &segment->staging);
    txf_d3d_enter_context(device);
    ID3D11DeviceContext1_CopySubresourceRegion(device->context, AS_RESOURCE(segment->staging), 0,
                                               (UINT)start, 0, 0, AS_RESOURCE(segment->buffer), 0,
                                               (&(D3D11_BOX){(UINT)start, 0, 0, (UINT)end, 1, 1}));
    txf_d3d_leave_context(device);
    return TXF_OK;
}

/* Only the GPU knows the packed size. A quarter more than the previous size is nearly always
 * enough, which avoids a second round trip. */
txf_result txf_d3d_stage_packet(d3d_job *job, txf_error *error)
{
    d3d_device *device = get_job_device(job);
    for (d3d_slice *slice = job->slices; job->is_download && slice < job->slices + job->slice_count;
         slice++) {
        size_t estimated_size =
            slice->payload->last_used_size + slice->payload->last_used_size / 4 + 1;
        slice->staged_size =
            TXF_MIN(TXF_ROUND_UP(estimated_size, TXF_PAGE_ALIGNMENT), slice->payload->size);
        TXF_TRY(stage_range(device, slice->tile_table, 0, slice->tile_table->size, error));
        TXF_TRY(stage_range(device, slice->payload, 0, slice->staged_size, error));
    }
    return TXF_OK;
}

static txf_result read_staged_segment(const d3d_device *device, const d3d_buffer_segment *segment,
                                      uint8_t *packet, size_t size, txf_error *error)
{
    D3D11_MAPPED_SUBRESOURCE mapped;
    COM_TRY(ID3D11DeviceContext1_Map, device->context, AS_RESOURCE(segment->staging), 0,
            D3D11_MAP_READ, 0, &mapped);
    memcpy(packet + segment->offset, mapped.pData, size);
    ID3D11DeviceContext1_Unmap(device->context, AS_RESOURCE(segment->staging), 0);
    return TXF_OK;
}

txf_result txf_d3d_finish_packet(d3d_job *job, txf_error *error)
{
    d3d_device *device = get_job_device(job);
    d3d_slice *end = job->slices + (job->is_download ? job->slice_count : 0);
    bool is_complete = true;
    for (d3d_slice *slice = job->slices; slice < end; slice++) {
        TXF_TRY(read_staged_segment(device, slice->tile_table, slice->host_address,
                                    slice->tile_table->size, error));
        size_t used_size = slice->payload->last_used_size = get_used_payload_size(slice);
        if (used_size > slice->staged_size) {
            TXF_TRY(stage_range(device, slice->payload, slice->staged_size, used_size, error));
            slice->staged_size = used_size;
            is_complete = false;
        }
    }
    for (const d3d_slice *slice = job->slices; is_complete && slice < end; slice++)
        TXF_TRY(read_staged_segment(device, slice->payload, slice->host_address,
                                    slice->payload->last_used_size, error));
    return is_complete ? TXF_OK : TXF_TIMEOUT;
}
