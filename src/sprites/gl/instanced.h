/* The instanced method: each sprite is an instance of a four-vertex triangle strip. */
#ifndef TXF_SPRITES_GL_INSTANCED_H
#define TXF_SPRITES_GL_INSTANCED_H

#include "sprites/gl/types.h"

/* `chunk` must be in a buffer. */
[[nodiscard]] txf_result txf_gl_draw_instanced(const gl_sprite_pass *pass, gl_sprite_chunk chunk,
                                               txf_error *error);

#endif
