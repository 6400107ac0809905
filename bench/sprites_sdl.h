/* The sprite baseline: SDL_RenderGeometry on SDL2's OpenGL renderer, drawing offscreen. */
#ifndef BENCH_SPRITES_SDL_H
#define BENCH_SPRITES_SDL_H

#include <texferry/sprites.h>

typedef struct sdl_sprites sdl_sprites;

/* Creates a renderer whose target texture is `width` by `height`. Returns null and sets `error` if
 * SDL has no OpenGL renderer on this system. */
[[nodiscard]] sdl_sprites *sdl_sprites_create(int width, int height, txf_error *error);

/* Returns GL_RENDERER of the context that sdl_sprites_create made current. */
const char *sdl_sprites_get_renderer_name(void);

/* Clears the target, draws the sprites of `draw`, and waits until the GPU has finished. */
void sdl_sprites_draw(sdl_sprites *sdl, const txf_sprite_draw *draw);

/* `sdl` may be null. */
void sdl_sprites_destroy(sdl_sprites *sdl);

#endif
