/* The API-neutral part of a txf_sprites. */
#ifndef TXF_SPRITES_SPRITES_H
#define TXF_SPRITES_SPRITES_H

#include "sprites/method_selector.h"
#include "sprites/renderer.h"

/* A renderer's type starts with this one. */
struct txf_sprites {
    txf_object object;
    const txf_sprite_renderer *renderer;
    txf_atlas atlas;
    uint64_t atlas_version; /* Incremented each time the atlas is replaced. */
    txf_sprite_method last_method;
    txf_timing_stats timing_stats[TXF_SCENE_CLASS_COUNT];
};

/* `renderer` must be the one for the API of `device`. */
txf_sprites *txf_sprites_create_with_renderer(txf_device *device,
                                              const txf_sprite_renderer *renderer,
                                              txf_error *error);

/* Validates `cells` and prepares an atlas of them. Unless `atlas->is_borrowed` is set, the caller
 * must then create `atlas->image` and copy the cells to it. */
[[nodiscard]] txf_result txf_sprites_prepare_atlas(const txf_sprites *sprites,
                                                   const txf_cell *cells, size_t cell_count,
                                                   txf_atlas *atlas, txf_error *error);

/* Replaces the atlas of `sprites`, which takes ownership of `atlas`. */
void txf_sprites_set_atlas(txf_sprites *sprites, const txf_atlas *atlas);

#endif
