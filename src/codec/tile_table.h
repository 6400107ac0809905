/* Reads the tile table of a packet on the CPU. Another process may be writing the table, so
 * nothing here trusts it. */
#ifndef TXF_CODEC_TILE_TABLE_H
#define TXF_CODEC_TILE_TABLE_H

#include "codec/codec_pass.h"

typedef struct txf_payload_usage {
    uint32_t chunk_count; /* The total size of the tiles. */
    /* The end of the last tile, which exceeds the slice's capacity if the table is corrupt. */
    uint32_t end_chunk;
} txf_payload_usage;

/* If `region` is not null, the slice's tiles are appended to it. */
txf_payload_usage txf_tile_table_scan_slice(const txf_packet *packet, txf_slice slice,
                                            txf_region *region);

/* Implements txf_codec.inspect for a packet whose table lists its tiles. */
[[nodiscard]] txf_result txf_tile_table_inspect_rows(const txf_packet *packet, uint32_t top,
                                                     uint32_t bottom, txf_region *region,
                                                     uint64_t *byte_count, txf_error *error);

/* The functions below are for packets with FLAG_FIXED_OFFSETS. */

/* Returns the offset in the packet of the tile in column `x` and row `y`. */
size_t txf_get_fixed_tile_offset(const txf_plane_layout *layout, uint32_t x, uint32_t y);

/* Returns the total size of the tiles in `region`. If `to` is not null, they are also copied to the
 * same offsets from `to`. */
uint64_t txf_tile_table_measure_tiles(const txf_packet *packet, const txf_region *region,
                                      uint8_t *to);

/* Copies the entries of the tiles that `packet` holds to `merged_table`, sets `*region` to cover
 * those tiles, and returns their total size. */
uint64_t txf_tile_table_merge(const txf_packet *packet, uint32_t *merged_table, txf_region *region);

#endif
