/* The tiled method: compute shaders draw the sprites front to back into a layer and skip occluded
 * ones, and then one triangle blends the layer into the target. See shaders/sprites/tiles.glsl. */
#ifndef TXF_SPRITES_GL_TILED_H
#define TXF_SPRITES_GL_TILED_H

#include "sprites/gl/types.h"

/* Allocates and compiles everything that a draw of `sprite_count` sprites needs, so that the draw
 * itself neither blocks nor fails. */
[[nodiscard]] txf_result txf_gl_prepare_tiled(const gl_sprite_pass *pass, size_t sprite_count,
                                              txf_error *error);

/* `chunk` must be in a buffer. This calls txf_gl_prepare_tiled itself. */
[[nodiscard]] txf_result txf_gl_draw_tiled(const gl_sprite_pass *pass, gl_sprite_chunk chunk,
                                           txf_error *error);

#endif
