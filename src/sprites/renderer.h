/* The interface that draws sprites with one graphics API. The front end validates every argument
 * that does not depend on the API. */
#ifndef TXF_SPRITES_RENDERER_H
#define TXF_SPRITES_RENDERER_H

#include "sprites/pass.h"

typedef struct txf_sprite_renderer {
    /* The size of its own type, which extends txf_sprites and is allocated zeroed. */
    size_t sprites_size;
    /* Returns null if `device` supports `method`, and otherwise what the method requires, such as
     * an API version. `method` is not TXF_SPRITES_AUTO. Every device
     * supports TXF_SPRITES_BATCHED. */
    const char *(*get_missing_requirement)(const txf_device *device, txf_sprite_method method);
    /* Returns whether `image`, which is 8-bit colour on the renderer's device, can be the atlas. */
    bool (*can_use_as_atlas)(const txf_image *image);
    /* Draws `pass` within a task, and sets `last_method` of its txf_sprites. The method is
     * TXF_SPRITES_AUTO only if the renderer must choose it with method_selector.h. */
    txf_result (*draw)(const txf_sprite_pass *pass, txf_error *error);
    /* Frees the renderer's resources. It is called outside a task if the device is released on a
     * thread that cannot use it. */
    void (*destroy)(txf_sprites *sprites);
} txf_sprite_renderer;

#endif
