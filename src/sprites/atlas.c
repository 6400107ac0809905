#include "sprites/atlas.h"

#include "util/arithmetic.h"
#include "util/region.h"

#include <math.h>
#include <stdlib.h>

constexpr size_t MAX_CELL_COUNT = TXF_ATLAS_TABLE_WIDTH * TXF_ATLAS_TABLE_WIDTH;

txf_rect txf_cell_get_rect(const txf_cell *cell)
{
    txf_rect rect = cell->rect;
    bool has_rect = rect.x || rect.y || rect.width || rect.height;
    return has_rect ? rect : (txf_rect){0, 0, cell->image->desc.width, cell->image->desc.height};
}

static txf_result validate_cell(const txf_cell *cell, size_t index, txf_error *error)
{
    if (!cell->image)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "cell %zu has no image", index);
    const txf_image_desc *desc = &cell->image->desc;
    txf_rect rect = txf_cell_get_rect(cell);
    if (txf_format_get_info(desc->format)->compatibility_class != TXF_FORMAT_RGBA8)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "cell %zu has format %s; it must be 8-bit RGB or RGBA", index,
                        txf_format_get_name(desc->format));
    if (!rect.width || !rect.height || !txf_rect_is_within(rect, desc->width, desc->height))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "cell %zu, %ux%u at %u,%u, is not within its image of %ux%u", index,
                        rect.width, rect.height, rect.x, rect.y, desc->width, desc->height);
    return TXF_OK;
}

txf_result txf_atlas_init(txf_atlas *atlas, const txf_cell *cells, size_t cell_count,
                          txf_error *error)
{
    if (!cells || cell_count == 0 || cell_count > MAX_CELL_COUNT)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "`cells` must be an array of 1 to %zu cells; count=%zu", MAX_CELL_COUNT,
                        cell_count);
    for (size_t i = 0; i < cell_count; i++)
        TXF_TRY(validate_cell(&cells[i], i, error));
    *atlas = (txf_atlas){
        .region_count = (uint32_t)cell_count,
        .regions = calloc(TXF_ROUND_UP(cell_count, TXF_ATLAS_TABLE_WIDTH), sizeof *atlas->regions)};
    if (!atlas->regions)
        return TXF_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < cell_count; i++) {
        txf_rect rect = txf_cell_get_rect(&cells[i]);
        atlas->regions[i] = (txf_atlas_region){(uint16_t)rect.x, (uint16_t)rect.y,
                                               (uint16_t)rect.width, (uint16_t)rect.height};
    }
    return TXF_OK;
}

void txf_atlas_borrow_image(txf_atlas *atlas, txf_image *image)
{
    atlas->image = image;
    atlas->is_borrowed = true;
    atlas->width = image->desc.width;
    atlas->height = image->desc.height;
}

static int compare_by_descending_height(const void *a, const void *b)
{
    return (*(txf_atlas_region *const *)b)->height - (*(txf_atlas_region *const *)a)->height;
}

/* Aims for a roughly square atlas. A large one gets the full width, so that it is likelier
 * to fit. */
static uint32_t choose_width(const txf_atlas *atlas, uint32_t max_size)
{
    double area = 0;
    uint32_t max_region_width = 0;
    for (uint32_t i = 0; i < atlas->region_count; i++) {
        area += (double)atlas->regions[i].width * atlas->regions[i].height;
        max_region_width = TXF_MAX(max_region_width, atlas->regions[i].width);
    }
    uint32_t width = area > 0.25 * max_size * max_size ? max_size : (uint32_t)(1.2 * sqrt(area));
    return TXF_MAX(width, max_region_width);
}

/* Fills rows from left to right, with the tallest regions first. */
txf_result txf_atlas_pack(txf_atlas *atlas, uint32_t max_size, txf_error *error)
{
    txf_atlas_region **sorted = malloc(atlas->region_count * sizeof *sorted);
    if (!sorted)
        return TXF_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < atlas->region_count; i++)
        sorted[i] = &atlas->regions[i];
    qsort(sorted, atlas->region_count, sizeof *sorted, compare_by_descending_height);
    atlas->width = choose_width(atlas, max_size);
    atlas->height = 0;
    uint32_t x = atlas->width; /* This makes the first region start a row. */
    uint32_t y = 0;
    for (uint32_t i = 0; i < atlas->region_count && atlas->height <= max_size; i++) {
        txf_atlas_region *region = sorted[i];
        if (x + region->width > atlas->width) {
            x = 0;
            y = atlas->height;
            atlas->height += region->height;
        }
        region->x = (uint16_t)x;
        region->y = (uint16_t)y;
        x += region->width;
    }
    free(sorted);
    if (TXF_MAX(atlas->width, atlas->height) > max_size)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "the cells do not fit in one texture of %ux%u; divide them among several "
                        "txf_sprites",
                        max_size, max_size);
    return TXF_OK;
}

void txf_premultiply_region(const txf_image_desc *image, txf_atlas_region region)
{
    for (size_t y = region.y; y < (size_t)region.y + region.height; y++) {
        uint8_t *pixel = (uint8_t *)image->pixels + y * image->pitch + 4 * (size_t)region.x;
        for (uint32_t i = 0; i < region.width; i++, pixel += 4) {
            for (int channel = 0; channel < 3; channel++)
                pixel[channel] = (uint8_t)((pixel[channel] * pixel[3] + 127) / 255);
        }
    }
}

void txf_atlas_release(txf_atlas *atlas)
{
    if (!atlas->is_borrowed)
        txf_image_release(atlas->image);
    free(atlas->regions);
}
