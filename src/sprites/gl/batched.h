/* The batched method: the CPU generates a quad for each sprite. It works on OpenGL 2.1 and ES 2. */
#ifndef TXF_SPRITES_GL_BATCHED_H
#define TXF_SPRITES_GL_BATCHED_H

#include "sprites/gl/types.h"

[[nodiscard]] txf_result txf_gl_draw_batched(const gl_sprite_pass *pass, gl_sprite_chunk chunk,
                                             txf_error *error);

#endif
