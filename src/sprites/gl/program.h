/* The sprite programs, and the inputs that they share. */
#ifndef TXF_SPRITES_GL_PROGRAM_H
#define TXF_SPRITES_GL_PROGRAM_H

#include "sprites/gl/types.h"

/* Makes the pass's variant of `program` current, and sets the shared uniforms. It can fail only the
 * first time, when it compiles that variant. */
txf_result txf_gl_use_sprite_program(const gl_sprite_pass *pass, gl_sprite_program program,
                                     txf_error *error);

/* Returns the location of the uniform `name` in the pass's variant of `program`. */
GLint txf_gl_get_sprite_uniform(const gl_sprite_pass *pass, gl_sprite_program program,
                                const char *name);

/* Binds the table of atlas regions to texture unit 1, and uploads it if the atlas has changed. */
void txf_gl_bind_region_table(const gl_sprite_pass *pass);

#endif
