/* A double-precision implementation of the documented behaviour of sprites. It shares no code with
 * the library. */
#ifndef TEST_GL_SPRITE_REFERENCE_H
#define TEST_GL_SPRITE_REFERENCE_H

#include "support/test_image.h"

#include <texferry/sprites.h>

/* Blends `draw` into `target`. Each of `cells` is a whole image, with straight alpha. */
void draw_reference_sprites(test_image target, const test_image *cells, size_t cell_count,
                            const txf_sprite_draw *draw);

/* Returns the largest difference in any channel of any pixel. */
int get_max_difference(test_image a, test_image b);

#endif
