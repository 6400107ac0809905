#include "codec/kernel_dispatch.h"

#include "util/arithmetic.h"

#include <string.h>

constexpr size_t TILE_STATE_STRIDE = TXF_ROUND_UP(
    (TILE_STATE_COUNTER_COUNT + TXF_MAX_SLICE_TILES) * sizeof(uint32_t), TXF_BINDING_ALIGNMENT);

txf_result txf_reserve_scratch(const txf_codec_pass *pass, txf_error *error)
{
    if (pass->image->is_storage_compatible)
        return TXF_OK;
    size_t size = (size_t)txf_layout_get_slice(&pass->packet.layout, 0).tile_count * TXF_TILE_BYTES;
    return txf_buffer_reserve(pass->device, size, &pass->state->scratch, error);
}

txf_result txf_reserve_comparison_buffers(const txf_codec_pass *pass, txf_error *error)
{
    const txf_plane_layout *layout = &pass->packet.layout;
    TXF_TRY(txf_reserve_scratch(pass, error));
    if (!(pass->packet.flags & FLAG_NO_REFERENCE))
        TXF_TRY(txf_buffer_reserve(pass->device, layout->payload_size,
                                   &pass->state->reference_frame, error));
    return txf_buffer_reserve(pass->device, layout->slice_count * TILE_STATE_STRIDE,
                              &pass->state->tile_state, error);
}

void txf_clear_tile_table(const txf_codec_pass *pass)
{
    const txf_plane_layout *layout = &pass->packet.layout;
    if (pass->buffer->host_address)
        memset(pass->buffer->host_address + layout->table_offset, 0, layout->table_size);
    else
        pass->device->backend->clear(
            pass->job, (txf_buffer_range){pass->buffer, layout->table_offset, layout->table_size});
}

txf_buffer_range txf_get_tile_state_range(const txf_codec_pass *pass, uint32_t slice_index)
{
    return (txf_buffer_range){pass->state->tile_state, slice_index * TILE_STATE_STRIDE,
                              TILE_STATE_STRIDE};
}

static bool is_tile_kernel(txf_kernel kernel)
{
    return kernel == TXF_KERNEL_PACK_TILE || kernel == TXF_KERNEL_UNPACK_TILE;
}

/* Returns the flags that tell the tile kernels where the channels are in a word. */
static uint32_t get_channel_flags(txf_format format)
{
    if (txf_format_has_flag(format, TXF_FORMAT_FLAG_16_BIT))
        return FLAG_16_BITS |
               (txf_format_get_info(format)->packet_block_bytes == 8 ? FLAG_WIDE : 0);
    return txf_format_has_flag(format, TXF_FORMAT_FLAG_10_BIT) ? FLAG_10_BITS : 0;
}

static txf_buffer_range get_payload_range(txf_buffer *buffer, const txf_plane_layout *layout,
                                          txf_slice slice)
{
    return (txf_buffer_range){buffer, layout->payload_offset + slice.first_tile_offset,
                              (size_t)slice.tile_count * TXF_TILE_BYTES};
}

static txf_buffer_range get_table_range(txf_buffer *buffer, txf_slice slice)
{
    return (txf_buffer_range){buffer, slice.table_offset, slice.tile_count * sizeof(uint32_t)};
}

/* Returns a dispatch that binds one slice of `packet` in `buffer`, and nothing else. */
static txf_dispatch bind_packet(txf_kernel kernel, txf_buffer *buffer, const txf_packet *packet,
                                txf_slice slice)
{
    const txf_plane_layout *layout = &packet->layout;
    bool uses_channels = is_tile_kernel(kernel) && !(packet->flags & FLAG_RAW_ROWS);
    return (txf_dispatch){
        .kernel = kernel,
        .bindings[TXF_BIND_PAYLOAD] = get_payload_range(buffer, layout, slice),
        .bindings[TXF_BIND_TILE_TABLE] = get_table_range(buffer, slice),
        .row_bytes = layout->row_bytes,
        .params = {.width = TXF_DIVIDE_UP(layout->row_bytes, 4),
                   .height = layout->row_count,
                   .tile_columns = layout->tile_columns,
                   .slice_y = slice.top,
                   .flags = packet->flags | (uses_channels ? get_channel_flags(layout->format) : 0),
                   .payload_chunk_count = slice.tile_count * RAW_TILE_CHUNK_COUNT}};
}

static txf_dispatch bind_pass(const txf_codec_pass *pass, txf_kernel kernel, txf_slice slice)
{
    txf_dispatch dispatch = bind_packet(kernel, pass->buffer, &pass->packet, slice);
    txf_rect origin =
        txf_format_to_blocks(pass->packet.layout.format, (txf_rect){.x = pass->x, .y = pass->y});
    dispatch.image = pass->image;
    dispatch.plane_index = pass->plane_index;
    dispatch.params.origin_x = origin.x;
    dispatch.params.origin_y = origin.y;
    dispatch.params.frame = pass->frame;
    dispatch.params.base_frame = pass->base_frame;
    if (kernel != TXF_KERNEL_PACK_TILE)
        return dispatch;

    txf_buffer_range *bindings = dispatch.bindings;
    bindings[TXF_BIND_TILE_STATE] = txf_get_tile_state_range(pass, slice.index);
    /* With no reference frame the kernel never uses that binding, but it must still be valid. */
    bindings[TXF_BIND_REFERENCE_FRAME] =
        pass->packet.flags & FLAG_NO_REFERENCE
            ? bindings[TXF_BIND_TILE_STATE]
            : (txf_buffer_range){pass->state->reference_frame, slice.first_tile_offset,
                                 bindings[TXF_BIND_PAYLOAD].size};
    if (pass->state->counter_parity >> slice.index & 1)
        dispatch.params.flags |= FLAG_COUNTER_PARITY;
    return dispatch;
}

static void set_dispatch_rect(txf_dispatch *dispatch, txf_rect tiles)
{
    dispatch->params.first_x = tiles.x;
    dispatch->params.first_y = tiles.y;
    dispatch->groups_x = tiles.width;
    dispatch->groups_y = tiles.height;
}

/* Copies `tiles` of the image to the scratch buffer, runs the kernel there, and copies
 * them back. */
static void dispatch_on_scratch(const txf_codec_pass *pass, txf_dispatch dispatch, txf_rect tiles)
{
    const txf_backend *backend = pass->device->backend;
    const txf_packet *packet = &pass->packet;
    txf_rect bytes = txf_layout_tiles_to_bytes(&packet->layout, tiles);
    txf_transfer transfer = {.image = pass->image,
                             .plane_index = pass->plane_index,
                             .rect = txf_codec_pass_get_image_rect(pass, tiles),
                             .buffer = pass->state->scratch,
                             .pitch = (size_t)tiles.width * TXF_TILE_ROW_BYTES};
    uint32_t top =
        packet->flags & FLAG_FLIP ? packet->layout.row_count - bytes.y - bytes.height : bytes.y;
    dispatch.image = nullptr;
    dispatch.bindings[TXF_BIND_PIXELS] =
        (txf_buffer_range){transfer.buffer, 0, transfer.pitch * bytes.height};
    dispatch.params.pitch = tiles.width * TILE_WIDTH;
    /* The origin is negative. It wraps around, and wraps back when the kernel adds a position. */
    dispatch.params.origin_x = -(tiles.x * TILE_WIDTH);
    dispatch.params.origin_y = -top;

    bool writes_image =
        dispatch.kernel == TXF_KERNEL_WRITE_ROWS || dispatch.kernel == TXF_KERNEL_UNPACK_TILE;
    bool writes_every_pixel = dispatch.kernel == TXF_KERNEL_WRITE_ROWS ||
                              (writes_image && (packet->flags & FLAG_KEY_FRAME));
    /* Stale bytes in a row's partial last word would compare as a change. */
    if (dispatch.kernel == TXF_KERNEL_PACK_TILE && bytes.width % sizeof(uint32_t) != 0)
        backend->clear(pass->job, dispatch.bindings[TXF_BIND_PIXELS]);
    if (!writes_every_pixel)
        backend->download(pass->job, &transfer);
    backend->dispatch(pass->job, &dispatch);
    if (writes_image)
        backend->upload(pass->job, &transfer);
}

/* The tile kernels skip unchanged tiles, which costs a GPU less than the barrier between two
 * dispatches. A packet with fixed offsets is the exception: it has an entry for every tile, so the
 * decoder skips none, and must not read tiles that were not copied. */
static bool should_dispatch_bounds(const txf_codec_pass *pass, txf_kernel kernel,
                                   const txf_region *region)
{
    if (region->rect_count <= 1 || pass->device->info.software || !is_tile_kernel(kernel))
        return false;
    if (kernel == TXF_KERNEL_PACK_TILE || !(pass->packet.flags & FLAG_FIXED_OFFSETS) ||
        pass->coverage == TXF_COVERAGE_BOUNDS)
        return true;
    txf_rect bounds = txf_region_get_bounds(region);
    return pass->coverage == TXF_COVERAGE_ALL &&
           2 * txf_region_get_area(region) > (uint64_t)bounds.width * bounds.height;
}

void txf_dispatch_kernel(const txf_codec_pass *pass, txf_kernel kernel, const txf_region *region)
{
    for (uint32_t slice_index = 0; slice_index < pass->packet.layout.slice_count; slice_index++) {
        txf_slice slice = txf_layout_get_slice(&pass->packet.layout, slice_index);
        txf_dispatch dispatch = bind_pass(pass, kernel, slice);
        txf_region clipped = txf_region_clip_rows(region, slice.top, slice.bottom);
        if (should_dispatch_bounds(pass, kernel, &clipped))
            clipped = (txf_region){1, {txf_region_get_bounds(&clipped)}};
        if (kernel == TXF_KERNEL_PACK_TILE && clipped.rect_count > 0)
            pass->state->dispatched_slices |= UINT64_C(1) << slice_index;
        for (uint32_t i = 0; i < clipped.rect_count; i++) {
            set_dispatch_rect(&dispatch, clipped.rects[i]);
            if (pass->image->is_storage_compatible)
                pass->device->backend->dispatch(pass->job, &dispatch);
            else
                dispatch_on_scratch(pass, dispatch, clipped.rects[i]);
        }
    }
}

void txf_encode_changed_tiles(const txf_codec_pass *pass, const txf_region *region)
{
    txf_dispatch_kernel(pass, TXF_KERNEL_PACK_TILE, region);
}

/* Copies the tiles in the bounding box of `region`, and their table entries. */
static void dispatch_tile_copy(txf_job *job, txf_buffer *to, txf_buffer *from,
                               const txf_packet *packet, const txf_region *region)
{
    const txf_plane_layout *layout = &packet->layout;
    /* The entries outside the bounding box must say that their tiles are absent. */
    if (to->host_address)
        memset(to->host_address + layout->table_offset, 0, layout->table_size);
    for (uint32_t slice_index = 0; slice_index < layout->slice_count; slice_index++) {
        txf_slice slice = txf_layout_get_slice(layout, slice_index);
        txf_region clipped = txf_region_clip_rows(region, slice.top, slice.bottom);
        if (clipped.rect_count == 0)
            continue;
        /* The kernel writes its output through the encoder's two other bindings. It does not use
         * TXF_BIND_PIXELS, but that must still be valid. */
        txf_dispatch dispatch = bind_packet(TXF_KERNEL_MOVE_TILE, from, packet, slice);
        dispatch.bindings[TXF_BIND_REFERENCE_FRAME] = get_payload_range(to, layout, slice);
        dispatch.bindings[TXF_BIND_TILE_STATE] = get_table_range(to, slice);
        dispatch.bindings[TXF_BIND_PIXELS] = dispatch.bindings[TXF_BIND_PAYLOAD];
        set_dispatch_rect(&dispatch, txf_region_get_bounds(&clipped));
        job->device->backend->dispatch(job, &dispatch);
    }
}

void txf_record_packet_copy(txf_job *job, txf_buffer *to, txf_buffer *from,
                            const txf_packet *packet, const txf_region *region,
                            const txf_copy_plan *plan)
{
    if (plan->uses_kernel)
        dispatch_tile_copy(job, to, from, packet, region);
    for (uint32_t i = 0; i < plan->range_count; i++)
        job->device->backend->copy(
            job, to, (txf_buffer_range){from, plan->ranges[i].offset, plan->ranges[i].size});
}
