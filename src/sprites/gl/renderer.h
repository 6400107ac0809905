/* The sprite renderer for OpenGL and OpenGL ES. */
#ifndef TXF_SPRITES_GL_RENDERER_H
#define TXF_SPRITES_GL_RENDERER_H

#include "sprites/renderer.h"

extern const txf_sprite_renderer txf_gl_sprite_renderer;

#endif
