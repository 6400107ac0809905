/* The context state that drawing sprites depends on, beyond the state that every task saves. */
#ifndef TXF_SPRITES_GL_DRAW_STATE_H
#define TXF_SPRITES_GL_DRAW_STATE_H

#include "sprites/gl/types.h"

/* Sets `pass->base.viewport`, runs `task` with `pass` as its argument and with the state for
 * drawing, and then restores the application's state. */
txf_result txf_gl_run_with_draw_state(gl_sprite_pass *pass, txf_task task, txf_error *error);

#endif
