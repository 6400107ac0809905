#include "codec/damage.h"

#include "util/arithmetic.h"
#include "util/error.h"

#include <stdlib.h>

txf_result txf_damage_reserve(txf_damage *damage, const txf_plane_layout *layout, txf_error *error)
{
    size_t tile_count = (size_t)layout->tile_columns * layout->tile_rows;
    if (tile_count <= damage->tile_capacity)
        return TXF_OK;
    uint64_t *frames = calloc(tile_count, sizeof *frames);
    if (!frames)
        return TXF_OUT_OF_MEMORY(error);
    /* The larger frame may still fail to be sent, and then the old layout remains in use. */
    for (size_t i = 0; i < damage->tile_capacity; i++)
        frames[i] = damage->last_changed_frames[i];
    free(damage->last_changed_frames);
    damage->last_changed_frames = frames;
    damage->tile_capacity = tile_count;
    return TXF_OK;
}

void txf_damage_mark(txf_damage *damage, const txf_plane_layout *layout, uint64_t frame,
                     const txf_rect *rects, size_t rect_count)
{
    if (!rects) {
        damage->last_full_frame = frame;
        return;
    }
    for (size_t i = 0; i < rect_count; i++) {
        txf_rect rect = rects[i];
        if (rect.x >= layout->width || rect.y >= layout->height || !rect.width || !rect.height)
            continue;
        uint32_t last_x = rect.x + TXF_MIN(rect.width, layout->width - rect.x) - 1;
        uint32_t last_y = rect.y + TXF_MIN(rect.height, layout->height - rect.y) - 1;
        for (uint32_t y = rect.y / layout->tile_height; y <= last_y / layout->tile_height; y++) {
            for (uint32_t x = rect.x / layout->tile_width; x <= last_x / layout->tile_width; x++)
                damage->last_changed_frames[y * layout->tile_columns + x] = frame;
        }
    }
}

txf_region txf_damage_get_region(const txf_damage *damage, const txf_plane_layout *layout,
                                 uint64_t base_frame)
{
    if (damage->last_full_frame > base_frame)
        return txf_layout_get_full_region(layout);
    txf_region region = {};
    for (uint32_t y = 0; y < layout->tile_rows; y++) {
        const uint64_t *row = damage->last_changed_frames + (size_t)y * layout->tile_columns;
        uint32_t left = 0;
        uint32_t right = layout->tile_columns;
        while (left < right && row[left] <= base_frame)
            left++;
        while (left < right && row[right - 1] <= base_frame)
            right--;
        if (left < right)
            txf_region_append(&region, (txf_rect){left, y, right - left, 1});
    }
    return region;
}

void txf_damage_reset(txf_damage *damage)
{
    free(damage->last_changed_frames);
    *damage = (txf_damage){};
}
