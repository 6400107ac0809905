/* Rectangles, and regions: bounded lists of rectangles that cover a set of tiles or pixels. */
#ifndef TXF_UTIL_REGION_H
#define TXF_UTIL_REGION_H

#include <texferry/texferry.h>

constexpr uint32_t TXF_MAX_REGION_RECTS = 32;

/* The rectangles are sorted from top to bottom, and no two have a row in common. */
typedef struct txf_region {
    uint32_t rect_count;
    txf_rect rects[TXF_MAX_REGION_RECTS];
} txf_region;

/* Adds `rect`, which must be non-empty and below every rectangle in `region`. If the region is
 * full, the two adjacent rectangles whose bounding box adds the least area are merged first. */
void txf_region_append(txf_region *region, txf_rect rect);

/* Returns the part of `region` that lies in rows [top, bottom). */
txf_region txf_region_clip_rows(const txf_region *region, uint32_t top, uint32_t bottom);

uint64_t txf_region_get_area(const txf_region *region);

/* Returns the bounding box of `region`, which must not be empty. */
txf_rect txf_region_get_bounds(const txf_region *region);

/* Returns the bounding box of `a` and `b`. */
txf_rect txf_rect_join(txf_rect a, txf_rect b);

/* Returns whether `rect` lies within an area of `width` by `height`. It cannot overflow. */
bool txf_rect_is_within(txf_rect rect, uint32_t width, uint32_t height);

#endif
