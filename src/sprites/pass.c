#include "sprites/pass.h"

#include "util/arithmetic.h"

#include <string.h>

/* Breaks ties between two texels, which are common for sprites at half-pixel positions. */
constexpr float NEAREST_FILTER_BIAS = 1.0F / 512;

void txf_sprite_pass_init_camera(txf_sprite_pass *pass, bool is_bottom_up)
{
    static const float identity[] = {1, 0, 0, 1, 0, 0};
    const txf_sprite_draw *draw = pass->draw;
    float *camera = pass->camera;
    bool has_camera = false;
    for (size_t i = 0; i < TXF_COUNT(identity); i++)
        has_camera |= draw->camera[i] != 0;
    memcpy(camera, has_camera ? draw->camera : identity, sizeof identity);
    if (is_bottom_up) {
        camera[1] = -camera[1];
        camera[3] = -camera[3];
        camera[5] = (float)pass->viewport.height - camera[5];
    }
    if (draw->nearest) {
        camera[4] -= NEAREST_FILTER_BIAS;
        camera[5] -= is_bottom_up ? -NEAREST_FILTER_BIAS : NEAREST_FILTER_BIAS;
    }
}
