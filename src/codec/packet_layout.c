#include "codec/packet_layout.h"

#include "gpu/commands.h"
#include "util/arithmetic.h"

constexpr size_t TABLE_STRIDE = TXF_MAX_SLICE_TILES * sizeof(uint32_t);

bool txf_frame_shape_is_equal(const txf_frame_shape *a, const txf_frame_shape *b)
{
    bool is_equal = a->plane_count == b->plane_count;
    for (uint32_t i = 0; is_equal && i < a->plane_count; i++)
        is_equal = a->planes[i].width == b->planes[i].width &&
                   a->planes[i].height == b->planes[i].height &&
                   a->planes[i].format == b->planes[i].format;
    return is_equal;
}

static txf_plane_layout get_plane_layout(txf_plane_shape shape, size_t offset)
{
    const txf_format_info *format = txf_format_get_info(shape.format);
    txf_rect blocks =
        txf_format_to_blocks(shape.format, (txf_rect){0, 0, shape.width, shape.height});
    txf_plane_layout layout = {.format = shape.format,
                               .width = shape.width,
                               .height = shape.height,
                               .tile_width = TXF_TILE_ROW_BYTES / format->packet_block_bytes *
                                             format->block_size,
                               .tile_height = TILE_HEIGHT * format->block_size,
                               .row_bytes = blocks.width * format->packet_block_bytes,
                               .row_count = blocks.height,
                               .table_offset = offset};
    layout.tile_columns = TXF_DIVIDE_UP(shape.width, layout.tile_width);
    layout.tile_rows = TXF_DIVIDE_UP(shape.height, layout.tile_height);
    layout.tile_rows_per_slice = TXF_MAX_SLICE_TILES / layout.tile_columns;
    layout.slice_count = TXF_DIVIDE_UP(layout.tile_rows, layout.tile_rows_per_slice);
    layout.pitch = (size_t)layout.tile_columns * TXF_TILE_ROW_BYTES;
    txf_slice last_slice = txf_layout_get_slice(&layout, layout.slice_count - 1);
    layout.payload_offset = TXF_ROUND_UP(
        last_slice.table_offset + last_slice.tile_count * sizeof(uint32_t), TXF_BINDING_ALIGNMENT);
    layout.table_size = layout.payload_offset - offset;
    layout.payload_size = (size_t)layout.tile_columns * layout.tile_rows * TXF_TILE_BYTES;
    return layout;
}

txf_packet_layout txf_get_packet_layout(const txf_frame_shape *shape)
{
    txf_packet_layout layout = {.plane_count = shape->plane_count};
    for (uint32_t i = 0; i < shape->plane_count; i++) {
        layout.planes[i] = get_plane_layout(shape->planes[i], layout.size);
        layout.size = layout.planes[i].payload_offset + layout.planes[i].payload_size;
    }
    return layout;
}

txf_slice txf_layout_get_slice(const txf_plane_layout *layout, uint32_t slice_index)
{
    uint32_t top = slice_index * layout->tile_rows_per_slice;
    uint32_t bottom = TXF_MIN(top + layout->tile_rows_per_slice, layout->tile_rows);
    return (txf_slice){.index = slice_index,
                       .top = top,
                       .bottom = bottom,
                       .tile_count = (bottom - top) * layout->tile_columns,
                       .table_offset = layout->table_offset + slice_index * TABLE_STRIDE,
                       .first_tile_offset = (size_t)top * layout->tile_columns * TXF_TILE_BYTES};
}

txf_region txf_layout_get_full_region(const txf_plane_layout *layout)
{
    return (txf_region){1, {{0, 0, layout->tile_columns, layout->tile_rows}}};
}

static txf_rect scale_and_clip(txf_rect tiles, uint32_t tile_width, uint32_t tile_height,
                               uint32_t width, uint32_t height)
{
    uint32_t x = tiles.x * tile_width;
    uint32_t y = tiles.y * tile_height;
    return (txf_rect){x, y, TXF_MIN(tiles.width * tile_width, width - x),
                      TXF_MIN(tiles.height * tile_height, height - y)};
}

txf_rect txf_layout_tiles_to_pixels(const txf_plane_layout *layout, txf_rect tiles)
{
    return scale_and_clip(tiles, layout->tile_width, layout->tile_height, layout->width,
                          layout->height);
}

txf_rect txf_layout_tiles_to_bytes(const txf_plane_layout *layout, txf_rect tiles)
{
    return scale_and_clip(tiles, TXF_TILE_ROW_BYTES, TILE_HEIGHT, layout->row_bytes,
                          layout->row_count);
}

size_t txf_layout_get_raw_offset(const txf_plane_layout *layout, txf_rect tiles)
{
    txf_rect bytes = txf_layout_tiles_to_bytes(layout, tiles);
    return layout->payload_offset + bytes.y * layout->pitch + bytes.x;
}
