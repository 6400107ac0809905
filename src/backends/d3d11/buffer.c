#include "backends/d3d11/buffer.h"

#include <stdlib.h>

txf_result txf_d3d_buffer_create(txf_buffer *base, txf_error *error)
{
    if (base->type == TXF_BUFFER_MAPPED) {
        TXF_TRY(txf_host_memory_create(base->size, false, &base->origin, error));
        base->host_address = base->origin->host_address;
    }
    return TXF_OK;
}

static void remove_segment(d3d_buffer_segment **link)
{
    d3d_buffer_segment *segment = *link;
    *link = segment->next;
    COM_RELEASE(segment->view);
    COM_RELEASE(segment->staging);
    COM_RELEASE(segment->buffer);
    free(segment);
}

void txf_d3d_buffer_destroy(txf_buffer *base)
{
    d3d_buffer *buffer = (d3d_buffer *)base;
    while (buffer->segments)
        remove_segment(&buffer->segments);
}

static txf_result allocate_segment(const d3d_device *device, d3d_buffer_segment *segment,
                                   txf_error *error)
{
    D3D11_BUFFER_DESC desc = {(UINT)segment->size,
                              D3D11_USAGE_DEFAULT,
                              D3D11_BIND_UNORDERED_ACCESS,
                              0,
                              D3D11_RESOURCE_MISC_BUFFER_STRUCTURED,
                              segment->stride};
    COM_TRY(ID3D11Device1_CreateBuffer, device->handle, &desc, nullptr, &segment->buffer);
    COM_TRY(ID3D11Device1_CreateUnorderedAccessView, device->handle, AS_RESOURCE(segment->buffer),
            nullptr, &segment->view);
    ID3D11DeviceContext1_ClearUnorderedAccessViewUint(device->context, segment->view, (UINT[4]){});
    return TXF_OK;
}

/* Ranges change only with the frame layout, which invalidates their contents. So overlapping
 * segments are discarded. */
txf_result txf_d3d_get_segment(const d3d_device *device, txf_buffer_range range, UINT stride,
                               d3d_buffer_segment **segment, txf_error *error)
{
    d3d_buffer_segment **link = &((d3d_buffer *)range.buffer)->segments;
    while ((*segment = *link) != nullptr) {
        const d3d_buffer_segment *existing = *segment;
        if (existing->offset == range.offset && existing->size == range.size &&
            existing->stride == stride)
            return TXF_OK;
        if (existing->offset < range.offset + range.size &&
            range.offset < existing->offset + existing->size)
            remove_segment(link);
        else
            link = &(*link)->next;
    }
    *segment = *link = malloc(sizeof **segment);
    if (!*segment)
        return TXF_OUT_OF_MEMORY(error);
    **segment = (d3d_buffer_segment){range.offset, range.size, .stride = stride};
    txf_result result = allocate_segment(device, *segment, error);
    if (result != TXF_OK)
        remove_segment(link);
    return result;
}

/* As every image is storage compatible, the codec clears only a counter at the start of a tile
 * state buffer. A segment that does not exist yet will be created zeroed. */
void txf_d3d_clear(txf_job *base, txf_buffer_range range)
{
    d3d_device *device = (d3d_device *)base->device;
    const d3d_buffer_segment *segment = ((d3d_buffer *)range.buffer)->segments;
    while (segment && segment->offset != range.offset)
        segment = segment->next;
    if (range.size != sizeof(uint32_t)) {
        txf_set_error(&base->error, TXF_ERROR_UNSUPPORTED,
                      "a Direct3D job can clear only 4 bytes, not %zu", range.size);
    } else if (segment) {
        txf_d3d_enter_context(device);
        ID3D11DeviceContext1_UpdateSubresource(device->context, AS_RESOURCE(segment->buffer), 0,
                                               (&(D3D11_BOX){0, 0, 0, sizeof(uint32_t), 1, 1}),
                                               &(uint32_t){}, 0, 0);
        txf_d3d_leave_context(device);
    }
}
