/* The layout of a packet: the memory that carries one frame.
 *
 * Each plane has a tile table for each of its slices, and then a payload with room for every tile.
 * Raw rows and packed tiles use the same payload, so the codec may change from frame to frame. */
#ifndef TXF_CODEC_PACKET_LAYOUT_H
#define TXF_CODEC_PACKET_LAYOUT_H

#include "format/format.h"
#include "shaders/codec/packet_format.h"
#include "util/region.h"

/* A slice is a run of tile rows that one dispatch can bind. Every device with compute can bind 64
 * MB. */
constexpr uint32_t TXF_MAX_SLICE_TILES = 16384;
constexpr uint32_t TXF_MAX_SLICES = 64;
constexpr uint32_t TXF_TILE_BYTES = RAW_TILE_CHUNK_COUNT * CHUNK_SIZE;
constexpr uint32_t TXF_TILE_ROW_BYTES = TXF_TILE_BYTES / TILE_HEIGHT;

typedef struct txf_plane_shape {
    uint32_t width, height; /* In pixels. */
    txf_format format;
} txf_plane_shape;

typedef struct txf_frame_shape {
    uint32_t plane_count;
    txf_plane_shape planes[TXF_MAX_PLANES];
} txf_frame_shape;

typedef struct txf_plane_layout {
    txf_format format;
    uint32_t width, height;           /* In pixels. */
    uint32_t tile_width, tile_height; /* In pixels. */
    uint32_t row_bytes, row_count;    /* The plane as rows of blocks. */
    uint32_t tile_columns, tile_rows;
    uint32_t tile_rows_per_slice, slice_count;
    size_t pitch; /* The bytes between raw rows. */
    /* The offsets are from the start of the packet. */
    size_t table_offset, table_size;
    size_t payload_offset, payload_size;
} txf_plane_layout;

typedef struct txf_packet_layout {
    uint32_t plane_count;
    txf_plane_layout planes[TXF_MAX_PLANES];
    size_t size;
} txf_packet_layout;

typedef struct txf_slice {
    uint32_t index;
    uint32_t top, bottom; /* The slice holds tile rows [top, bottom). */
    uint32_t tile_count;
    size_t table_offset;      /* From the start of the packet. */
    size_t first_tile_offset; /* From the start of the plane's payload. */
} txf_slice;

bool txf_frame_shape_is_equal(const txf_frame_shape *a, const txf_frame_shape *b);

txf_packet_layout txf_get_packet_layout(const txf_frame_shape *shape);

txf_slice txf_layout_get_slice(const txf_plane_layout *layout, uint32_t slice_index);

/* Returns the region of all tiles. */
txf_region txf_layout_get_full_region(const txf_plane_layout *layout);

/* Converts a rectangle of tiles to pixels, clipped to the plane. */
txf_rect txf_layout_tiles_to_pixels(const txf_plane_layout *layout, txf_rect tiles);

/* Converts a rectangle of tiles to bytes (x, width) and rows (y, height), clipped to the plane. */
txf_rect txf_layout_tiles_to_bytes(const txf_plane_layout *layout, txf_rect tiles);

/* Returns the offset of the first byte of `tiles` in a packet of raw rows. */
size_t txf_layout_get_raw_offset(const txf_plane_layout *layout, txf_rect tiles);

#endif
