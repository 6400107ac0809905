/* Tracks, for each tile of a plane, the last frame that may have changed it. Initialize it
 * to zero. */
#ifndef TXF_CODEC_DAMAGE_H
#define TXF_CODEC_DAMAGE_H

#include "codec/packet_layout.h"

typedef struct txf_damage {
    uint64_t last_full_frame; /* The last frame that may have changed every tile. */
    uint64_t *last_changed_frames;
    size_t tile_capacity;
} txf_damage;

/* Makes `damage` large enough for `layout`, and keeps what it has recorded. */
[[nodiscard]] txf_result txf_damage_reserve(txf_damage *damage, const txf_plane_layout *layout,
                                            txf_error *error);

/* Records that `frame` changed `rects`, which are in pixels and are clipped to the plane. Null
 * means the whole plane, which must be the first thing marked after `layout` changes. */
void txf_damage_mark(txf_damage *damage, const txf_plane_layout *layout, uint64_t frame,
                     const txf_rect *rects, size_t rect_count);

/* Returns a region that covers the tiles that changed after `base_frame`. */
txf_region txf_damage_get_region(const txf_damage *damage, const txf_plane_layout *layout,
                                 uint64_t base_frame);

/* Frees the memory of `damage`, and resets it to zero. */
void txf_damage_reset(txf_damage *damage);

#endif
