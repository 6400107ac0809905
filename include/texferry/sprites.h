/* Sprite rendering on any GL device, from OpenGL 2.1 and ES 2.
 *
 * Sprites are always drawn in array order, and no valid sprite is dropped. A sprite is skipped,
 * without affecting the others, if a value is not finite, if its position or extent exceeds a
 * million pixels, or if its cell does not exist.
 *
 * Only one thread at a time may use a txf_sprites. The rules of gl.h apply: work is ordered with
 * the context's other commands, and the application's GL state is preserved. */
#ifndef TEXFERRY_SPRITES_H
#define TEXFERRY_SPRITES_H

#include <texferry/texferry.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct txf_sprites txf_sprites;

/* A cell is a region of the texture atlas: a rectangle of an image that sprites can show. */
typedef struct txf_cell {
    txf_image *image; /* Required. It has 8-bit colour, and may be on any device. */
    txf_rect rect;    /* Default: the whole image. */
    bool premultiplied;
} txf_cell;

/* An array of sprites in a GL buffer has the same layout. */
typedef struct txf_sprite {
    float x, y;          /* The position of the sprite's centre. */
    float width, height; /* A negative size mirrors the sprite. */
    float rotation;      /* In radians, clockwise. */
    uint32_t cell;
    uint8_t colour[4]; /* RGBA, not premultiplied. It multiplies the texels. */
    uint32_t unused;
} txf_sprite;

typedef enum txf_sprite_method {
    TXF_SPRITES_AUTO,      /* Measures the methods, and uses the fastest for this GPU and scene. */
    TXF_SPRITES_BATCHED,   /* The CPU generates the quads. */
    TXF_SPRITES_INSTANCED, /* It needs OpenGL 3.3 or ES 3. */
    TXF_SPRITES_TILED      /* It skips occluded sprites, and needs OpenGL 4.3. */
} txf_sprite_method;

typedef struct txf_sprite_draw {
    /* An image on the renderer's device, with row 0 at the top. Default: the viewport of the
     * bound framebuffer, with its scissor test, stencil test and colour mask. No transfer
     * function is applied, except to an sRGB target by an ES driver without
     * EXT_sRGB_write_control. */
    txf_image *target;
    const float *clear; /* If not NULL, an RGBA colour to clear the target to first. */

    size_t count;
    const void *sprites; /* The sprites in CPU memory. They are read before the call returns. */
    uint32_t buffer;     /* Or, a GL buffer that holds them. ES 2 does not support this. */
    size_t offset;       /* The byte offset in `buffer`, which is a multiple of 4. */
    /* If not NULL, a prototype: each element is then two floats, x and y, and takes its other
     * attributes from this sprite. */
    const txf_sprite *alike;

    /* An affine transform {a, b, c, d, e, f} to pixels from the top left: (a x + c y + e, b x +
     * d y + f). Default: the identity. */
    float camera[6];
    bool additive; /* Additive blending. Default: premultiplied alpha. */
    bool nearest;  /* Nearest filtering, with hard edges. Default: linear, with smooth edges. */
    txf_sprite_method method;
    uint64_t reserved[4];
} txf_sprite_draw;

/* Creates a renderer on `device`, which the caller destroys. It never blocks. */
TXF_API txf_sprites *txf_sprites_create(txf_device *device, txf_error *error);

/* Replaces the cells, which txf_sprite.cell indexes, with the `count` entries of `cells`. It
 * blocks while it copies them into one texture, in which they must fit. If all are premultiplied
 * and in one image on the renderer's device, no copy is made: each draw samples that image,
 * which the caller keeps until the cells are replaced. */
TXF_API txf_result txf_sprites_set_cells(txf_sprites *sprites, const txf_cell *cells, size_t count,
                                         txf_error *error);

/* Queues `draw`, and returns. The first use of a method blocks to compile its shaders. */
TXF_API txf_result txf_sprites_draw(txf_sprites *sprites, const txf_sprite_draw *draw,
                                    txf_error *error);

/* Returns the method that the most recent txf_sprites_draw call used. */
TXF_API txf_sprite_method txf_sprites_last_method(const txf_sprites *sprites);

/* Returns the name of `method`, such as "auto" or "batched", or NULL for any other value. */
TXF_API const char *txf_sprite_method_name(txf_sprite_method method);

/* Waits for queued work, and destroys `sprites`. It accepts NULL. */
TXF_API void txf_sprites_destroy(txf_sprites *sprites);

#ifdef __cplusplus
}
#endif
#endif
