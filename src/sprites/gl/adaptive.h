/* Implements TXF_SPRITES_AUTO, by supplying the method selector with GL timestamp queries. */
#ifndef TXF_SPRITES_GL_ADAPTIVE_H
#define TXF_SPRITES_GL_ADAPTIVE_H

#include "sprites/gl/types.h"

/* `chunk` must be in a buffer. */
[[nodiscard]] txf_result txf_gl_draw_adaptive(const gl_sprite_pass *pass, gl_sprite_chunk chunk,
                                              txf_error *error);

#endif
