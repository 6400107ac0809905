/* The parameters of one txf_sprites_draw call. In this module, `draw->alike` is the prototype: the
 * sprite that supplies every attribute except the position. */
#ifndef TXF_SPRITES_PASS_H
#define TXF_SPRITES_PASS_H

#include "sprites/atlas.h"

typedef struct txf_viewport {
    int32_t x, y, width, height;
} txf_viewport;

typedef struct txf_sprite_pass {
    txf_sprites *sprites;
    const txf_atlas *atlas;
    const txf_sprite_draw *draw;
    txf_sprite_method method;
    size_t stride; /* The size of one sprite in `draw->sprites` or `draw->buffer`. */
    /* The renderer sets `viewport`, and then calls txf_sprite_pass_init_camera. */
    txf_viewport viewport;
    float camera[6]; /* Transforms to pixels, relative to the viewport's origin. */
} txf_sprite_pass;

/* Sets `pass->camera`. `is_bottom_up` means that row 0 of the target is displayed at the bottom. */
void txf_sprite_pass_init_camera(txf_sprite_pass *pass, bool is_bottom_up);

#endif
