#include "codec/tile_table.h"

#include "util/arithmetic.h"

#include <string.h>

/* Returns the tiles from the first nonzero entry of row `y` to the last. The result is never empty,
 * even if another process clears the entries. */
static txf_rect get_row_extent(const uint32_t *entries, uint32_t tile_columns, uint32_t y)
{
    uint32_t left = 0;
    uint32_t right = tile_columns;
    while (left + 1 < right && entries[left] == 0)
        left++;
    while (left + 1 < right && entries[right - 1] == 0)
        right--;
    return (txf_rect){left, y, right - left, 1};
}

txf_payload_usage txf_tile_table_scan_slice(const txf_packet *packet, txf_slice slice,
                                            txf_region *region)
{
    const uint32_t *entries = (const uint32_t *)(packet->data + slice.table_offset);
    uint32_t tile_columns = packet->layout.tile_columns;
    /* Grouping rows keeps the region from overflowing, as merging would take longer than
     * the scan. */
    uint32_t rows_per_group = TXF_DIVIDE_UP(packet->layout.tile_rows, TXF_MAX_REGION_RECTS);
    txf_rect group = {};
    txf_payload_usage usage = {};
    for (uint32_t y = slice.top; y < slice.bottom; y++, entries += tile_columns) {
        /* An entry's high bits are its offset, so the largest entry ends the payload. */
        uint32_t max_entry = 0;
        for (uint32_t x = 0; x < tile_columns; x++) {
            max_entry = TXF_MAX(max_entry, entries[x]);
            usage.chunk_count += entries[x] & ENTRY_SIZE_MASK;
        }
        usage.end_chunk = TXF_MAX(usage.end_chunk, txf_get_entry_end(max_entry));
        if (region && max_entry != 0) {
            txf_rect row = get_row_extent(entries, tile_columns, y);
            group = group.height ? txf_rect_join(group, row) : row;
        }
        if (group.height && ((y + 1) % rows_per_group == 0 || y + 1 == slice.bottom)) {
            txf_region_append(region, group);
            group.height = 0;
        }
    }
    return usage;
}

/* Returns the part of `slice` that is in tile rows [top, bottom), which may be empty. */
static txf_slice clip_slice(const txf_plane_layout *layout, txf_slice slice, uint32_t top,
                            uint32_t bottom)
{
    top = TXF_MIN(TXF_MAX(top, slice.top), slice.bottom);
    slice.table_offset += (size_t)(top - slice.top) * layout->tile_columns * sizeof(uint32_t);
    slice.top = top;
    slice.bottom = TXF_MIN(bottom, slice.bottom);
    return slice;
}

txf_result txf_tile_table_inspect_rows(const txf_packet *packet, uint32_t top, uint32_t bottom,
                                       txf_region *region, uint64_t *byte_count, txf_error *error)
{
    const txf_plane_layout *layout = &packet->layout;
    region->rect_count = 0;
    *byte_count = 0;
    for (uint32_t i = 0; i < layout->slice_count; i++) {
        txf_slice slice = txf_layout_get_slice(layout, i);
        txf_payload_usage usage =
            txf_tile_table_scan_slice(packet, clip_slice(layout, slice, top, bottom), region);
        uint32_t chunk_capacity = slice.tile_count * RAW_TILE_CHUNK_COUNT;
        if (usage.end_chunk > chunk_capacity)
            return TXF_FAIL(error, TXF_ERROR_DRIVER,
                            "corrupt tile table in packet: slice=%u chunk_count=%u capacity=%u", i,
                            usage.end_chunk, chunk_capacity);
        *byte_count += (uint64_t)usage.chunk_count * CHUNK_SIZE;
    }
    *byte_count += txf_region_get_area(region) * sizeof(uint32_t);
    return TXF_OK;
}

size_t txf_get_fixed_tile_offset(const txf_plane_layout *layout, uint32_t x, uint32_t y)
{
    return layout->payload_offset + ((size_t)y * layout->tile_columns + x) * TXF_TILE_BYTES;
}

/* The result is volatile so that each entry is read once, and cannot change after its check. */
static const volatile uint32_t *get_row_entries(const txf_packet *packet, uint32_t y)
{
    const txf_plane_layout *layout = &packet->layout;
    txf_slice slice = txf_layout_get_slice(layout, y / layout->tile_rows_per_slice);
    return (const uint32_t *)(packet->data + slice.table_offset) +
           (size_t)(y - slice.top) * layout->tile_columns;
}

uint64_t txf_tile_table_measure_tiles(const txf_packet *packet, const txf_region *region,
                                      uint8_t *to)
{
    uint64_t byte_count = 0;
    for (uint32_t i = 0; i < region->rect_count; i++) {
        txf_rect rect = region->rects[i];
        for (uint32_t y = rect.y; y < rect.y + rect.height; y++) {
            const volatile uint32_t *entries = get_row_entries(packet, y);
            for (uint32_t x = rect.x; x < rect.x + rect.width; x++) {
                size_t chunk_count = entries[x] & ENTRY_SIZE_MASK;
                size_t size = TXF_MIN(chunk_count, RAW_TILE_CHUNK_COUNT) * CHUNK_SIZE;
                size_t offset = txf_get_fixed_tile_offset(&packet->layout, x, y);
                if (to)
                    memcpy(to + offset, packet->data + offset, size);
                byte_count += size;
            }
        }
    }
    return byte_count;
}

uint64_t txf_tile_table_merge(const txf_packet *packet, uint32_t *merged_table, txf_region *region)
{
    const txf_plane_layout *layout = &packet->layout;
    const uint32_t *entries = (const uint32_t *)(packet->data + layout->table_offset);
    uint64_t byte_count = 0;
    region->rect_count = 0;
    for (uint32_t i = 0; i < layout->slice_count; i++)
        txf_tile_table_scan_slice(packet, txf_layout_get_slice(layout, i), region);
    for (size_t i = 0; i < layout->table_size / sizeof *entries; i++) {
        merged_table[i] = entries[i] ? entries[i] : merged_table[i];
        byte_count += (uint64_t)(entries[i] & ENTRY_SIZE_MASK) * CHUNK_SIZE;
    }
    return byte_count;
}
