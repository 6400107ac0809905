/* The codec of the `packed` route. The encoder compares each tile with the previous frame, and
 * packs the tiles that changed directly into the packet. packet_format.h defines the format. */
#include "codec/kernel_dispatch.h"
#include "codec/tile_table.h"
#include "util/arithmetic.h"

#include <string.h>

/* Tiles at fixed offsets have gaps between them. Up to this size, copying the gaps too costs less
 * than the GPU context switch that a kernel needs. */
constexpr size_t MAX_RANGE_COPY_BYTES = 8 << 20;
constexpr uint32_t MIN_BYTES_PER_JOB = 1536 << 10;

static void begin_encode(const txf_codec_pass *pass)
{
    txf_clear_tile_table(pass);
    txf_codec_state *state = pass->state;
    state->counter_parity ^= state->dispatched_slices;
    state->dispatched_slices = 0;
    if (!(pass->packet.flags & FLAG_KEY_FRAME))
        return;
    state->counter_parity = 0;
    for (uint32_t i = 0; i < pass->packet.layout.slice_count; i++) {
        txf_buffer_range first_counter = txf_get_tile_state_range(pass, i);
        first_counter.size = sizeof(uint32_t);
        pass->device->backend->clear(pass->job, first_counter);
    }
}

static void decode_tiles(const txf_codec_pass *pass, const txf_region *region)
{
    txf_dispatch_kernel(pass, TXF_KERNEL_UNPACK_TILE, region);
}

static bool is_copy_only(const txf_codec_pass *)
{
    return false;
}

/* The decoder's kernel applies every conversion. */
static uint32_t get_cpu_conversions(const txf_codec_pass *)
{
    return 0;
}

static txf_result inspect_packet(const txf_packet *packet, uint32_t top, uint32_t bottom,
                                 txf_region *region, uint64_t *byte_count, txf_error *error)
{
    if (!(packet->flags & FLAG_FIXED_OFFSETS))
        return txf_tile_table_inspect_rows(packet, top, bottom, region, byte_count, error);
    /* The packet holds every tile, so the table does not narrow the region. */
    *region = txf_region_clip_rows(region, top, bottom);
    *byte_count = txf_tile_table_measure_tiles(packet, region, nullptr);
    return TXF_OK;
}

/* Returns the tile table, and the used part of each slice's payload. */
static txf_copy_plan plan_contiguous_copy(const txf_packet *packet)
{
    const txf_plane_layout *layout = &packet->layout;
    txf_copy_plan plan = {.range_count = 1, .ranges = {{layout->table_offset, layout->table_size}}};
    for (uint32_t i = 0; i < layout->slice_count; i++) {
        txf_slice slice = txf_layout_get_slice(layout, i);
        uint32_t chunk_count = txf_tile_table_scan_slice(packet, slice, nullptr).end_chunk;
        chunk_count = TXF_MIN(chunk_count, slice.tile_count * RAW_TILE_CHUNK_COUNT);
        if (chunk_count > 0)
            plan.ranges[plan.range_count++] = (txf_byte_range){
                layout->payload_offset + slice.first_tile_offset, (size_t)chunk_count * CHUNK_SIZE};
    }
    return plan;
}

static txf_copy_plan plan_copy(const txf_packet *packet, const txf_region *region)
{
    if (!(packet->flags & FLAG_FIXED_OFFSETS))
        return plan_contiguous_copy(packet);
    const txf_plane_layout *layout = &packet->layout;
    txf_copy_plan plan = {.range_count = 1, .ranges = {{layout->table_offset, layout->table_size}}};
    size_t total_size = layout->table_size;
    for (uint32_t i = 0; i < region->rect_count; i++) {
        txf_rect rect = region->rects[i];
        size_t start = txf_get_fixed_tile_offset(layout, rect.x, rect.y);
        size_t end =
            txf_get_fixed_tile_offset(layout, rect.x + rect.width, rect.y + rect.height - 1);
        plan.ranges[plan.range_count++] = (txf_byte_range){start, end - start};
        total_size += end - start;
    }
    /* While a packet is being encoded, only a kernel can tell which of the region's
     * tiles changed. */
    return !packet->data || total_size > MAX_RANGE_COPY_BYTES ? (txf_copy_plan){.uses_kernel = true}
                                                              : plan;
}

static void copy_on_cpu(uint8_t *to, const txf_packet *packet, const txf_region *region, uint32_t)
{
    const txf_plane_layout *layout = &packet->layout;
    if (packet->flags & FLAG_FIXED_OFFSETS) {
        txf_tile_table_measure_tiles(packet, region, to);
        memcpy(to + layout->table_offset, packet->data + layout->table_offset, layout->table_size);
        return;
    }
    txf_copy_plan plan = plan_contiguous_copy(packet);
    for (uint32_t i = 0; i < plan.range_count; i++)
        memcpy(to + plan.ranges[i].offset, packet->data + plan.ranges[i].offset,
               plan.ranges[i].size);
}

const txf_codec txf_tile_codec = {
    .uses_reference = true,
    .min_bytes_per_job = MIN_BYTES_PER_JOB,
    .prepare_encode = txf_reserve_comparison_buffers,
    .prepare_decode = txf_reserve_scratch,
    .begin_encode = begin_encode,
    .encode = txf_encode_changed_tiles,
    .decode = decode_tiles,
    .is_copy_only = is_copy_only,
    .get_cpu_conversions = get_cpu_conversions,
    .inspect = inspect_packet,
    .copy_on_cpu = copy_on_cpu,
    .plan_copy = plan_copy,
};
