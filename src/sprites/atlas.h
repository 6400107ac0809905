/* The texture atlas: one image that holds every cell. Its alpha is premultiplied, because filtering
 * straight alpha produces dark fringes. */
#ifndef TXF_SPRITES_ATLAS_H
#define TXF_SPRITES_ATLAS_H

#include "gpu/image.h"

#include <texferry/sprites.h>

/* Shaders read the regions from a table with this many columns, and at most this many rows. */
constexpr uint32_t TXF_ATLAS_TABLE_WIDTH = 1024;

/* The rectangle of one cell. This is also the layout of a texel of the table. */
typedef struct txf_atlas_region {
    uint16_t x, y, width, height;
} txf_atlas_region;

typedef struct txf_atlas {
    txf_image *image;
    bool is_borrowed; /* The application owns `image`. */
    uint32_t width, height;
    uint32_t region_count;
    txf_atlas_region *regions; /* Padded with zeros to a whole number of table rows. */
} txf_atlas;

/* Returns the rectangle of `cell` in its own image. */
txf_rect txf_cell_get_rect(const txf_cell *cell);

/* Validates `cells`, and creates an atlas that has no image and whose regions are their rectangles.
 * Follow it with either txf_atlas_borrow_image or txf_atlas_pack. */
[[nodiscard]] txf_result txf_atlas_init(txf_atlas *atlas, const txf_cell *cells, size_t cell_count,
                                        txf_error *error);

/* Uses `image`, which must be the image of every cell, without copying it. */
void txf_atlas_borrow_image(txf_atlas *atlas, txf_image *image);

/* Moves the regions so that they do not overlap, and sets the atlas's width and height. Fails if
 * either would exceed `max_size`. */
[[nodiscard]] txf_result txf_atlas_pack(txf_atlas *atlas, uint32_t max_size, txf_error *error);

/* Multiplies colour by alpha in `region` of `image`, which is RGBA8 in host memory. */
void txf_premultiply_region(const txf_image_desc *image, txf_atlas_region region);

/* Call this outside a task. It accepts a zeroed atlas. */
void txf_atlas_release(txf_atlas *atlas);

#endif
