#include "util/region.h"

#include "util/arithmetic.h"

static uint64_t get_area(txf_rect rect)
{
    return (uint64_t)rect.width * rect.height;
}

txf_rect txf_rect_join(txf_rect a, txf_rect b)
{
    uint32_t x = TXF_MIN(a.x, b.x);
    uint32_t y = TXF_MIN(a.y, b.y);
    return (txf_rect){x, y, TXF_MAX(a.x + a.width, b.x + b.width) - x,
                      TXF_MAX(a.y + a.height, b.y + b.height) - y};
}

bool txf_rect_is_within(txf_rect rect, uint32_t width, uint32_t height)
{
    return rect.x <= width && rect.width <= width - rect.x && rect.y <= height &&
           rect.height <= height - rect.y;
}

/* Returns the area that the bounding box adds to two disjoint rectangles. */
static uint64_t get_merge_cost(txf_rect upper, txf_rect lower)
{
    return get_area(txf_rect_join(upper, lower)) - get_area(upper) - get_area(lower);
}

static void merge_cheapest_pair(txf_region *region)
{
    txf_rect *rects = region->rects;
    uint32_t best = 0;
    for (uint32_t i = 1; i + 1 < region->rect_count; i++) {
        if (get_merge_cost(rects[i], rects[i + 1]) < get_merge_cost(rects[best], rects[best + 1]))
            best = i;
    }
    rects[best] = txf_rect_join(rects[best], rects[best + 1]);
    region->rect_count--;
    for (uint32_t i = best + 1; i < region->rect_count; i++)
        rects[i] = rects[i + 1];
}

void txf_region_append(txf_region *region, txf_rect rect)
{
    if (region->rect_count > 0) {
        txf_rect *last = &region->rects[region->rect_count - 1];
        if (get_merge_cost(*last, rect) == 0) {
            last->height += rect.height;
            return;
        }
    }
    if (region->rect_count == TXF_MAX_REGION_RECTS)
        merge_cheapest_pair(region);
    region->rects[region->rect_count++] = rect;
}

txf_region txf_region_clip_rows(const txf_region *region, uint32_t top, uint32_t bottom)
{
    txf_region clipped = {};
    for (uint32_t i = 0; i < region->rect_count; i++) {
        txf_rect rect = region->rects[i];
        uint32_t first_row = TXF_MAX(rect.y, top);
        uint32_t end_row = TXF_MIN(rect.y + rect.height, bottom);
        if (first_row < end_row)
            clipped.rects[clipped.rect_count++] =
                (txf_rect){rect.x, first_row, rect.width, end_row - first_row};
    }
    return clipped;
}

uint64_t txf_region_get_area(const txf_region *region)
{
    uint64_t area = 0;
    for (uint32_t i = 0; i < region->rect_count; i++)
        area += get_area(region->rects[i]);
    return area;
}

txf_rect txf_region_get_bounds(const txf_region *region)
{
    txf_rect bounds = region->rects[0];
    for (uint32_t i = 1; i < region->rect_count; i++)
        bounds = txf_rect_join(bounds, region->rects[i]);
    return bounds;
}
