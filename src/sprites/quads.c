#include "sprites/quads.h"

#include <math.h>
#include <string.h>

typedef struct txf_camera txf_camera;
typedef struct txf_placement txf_placement;
typedef struct txf_corner txf_corner;
typedef struct txf_texel_mapping txf_texel_mapping;
#define ROUND(value) (float)(int32_t)((value) + copysignf(0.5F, value))
#define FUNCTION static inline
#define SQRT sqrtf
#define ABS fabsf
#include "shaders/sprites/placement.h"

typedef struct quad_vertex {
    txf_corner corner;
    txf_sprite_attributes attributes;
} quad_vertex;
static_assert(sizeof(quad_vertex) == TXF_MAX_QUAD_VERTEX_SIZE);

size_t txf_get_quad_vertex_size(const txf_sprite_pass *pass)
{
    return pass->draw->alike ? sizeof(txf_corner) : sizeof(quad_vertex);
}

static txf_placement transform_sprite(const txf_sprite_pass *pass, const txf_sprite *sprite)
{
    const float *matrix = pass->camera;
    txf_camera camera = {matrix[0], matrix[1], matrix[2], matrix[3], matrix[4], matrix[5]};
    bool is_rotated = sprite->rotation != 0;
    txf_placement placement = compute_placement(
        camera, sprite->x, sprite->y, sprite->width, sprite->height,
        is_rotated ? cosf(sprite->rotation) : 1, is_rotated ? sinf(sprite->rotation) : 0);
    placement.is_visible &= sprite->cell < pass->atlas->region_count;
    return placement;
}

static txf_sprite_attributes get_attributes(const txf_sprite_pass *pass, const txf_sprite *sprite,
                                            const txf_placement *placement)
{
    const txf_atlas *atlas = pass->atlas;
    const txf_atlas_region *region = &atlas->regions[sprite->cell];
    const uint8_t *colour = sprite->colour;
    bool is_nearest = pass->draw->nearest;
    txf_texel_mapping u =
        get_texel_mapping(region->x, region->width, 1 / (float)atlas->width, is_nearest);
    txf_texel_mapping v =
        get_texel_mapping(region->y, region->height, 1 / (float)atlas->height, is_nearest);
    float alpha = (float)colour[3] / 255;
    float weight = alpha / 255;
    return (txf_sprite_attributes){
        .edges = {placement->u_pixels, placement->v_pixels, u.scale, v.scale},
        .cell = {u.start, v.start, u.span, v.span},
        .tint = {(float)colour[0] * weight, (float)colour[1] * weight, (float)colour[2] * weight,
                 pass->draw->additive ? 0 : alpha}};
}

bool txf_get_prototype_attributes(const txf_sprite_pass *pass, txf_sprite_attributes *attributes)
{
    const txf_sprite *prototype = pass->draw->alike;
    if (!prototype || prototype->cell >= pass->atlas->region_count)
        return false;
    txf_placement placement = transform_sprite(pass, prototype);
    *attributes = get_attributes(pass, prototype, &placement);
    return true;
}

size_t txf_generate_quads(const txf_sprite_pass *pass, const uint8_t *sprites, size_t sprite_count,
                          void *vertices)
{
    const txf_sprite *prototype = pass->draw->alike;
    txf_sprite sprite = prototype ? *prototype : (txf_sprite){};
    size_t vertex_count = 0;
    for (size_t i = 0; i < sprite_count; i++, sprites += pass->stride) {
        /* With constant sizes, the compiler inlines these copies. */
        if (prototype)
            memcpy(&sprite, sprites, 2 * sizeof(float));
        else
            memcpy(&sprite, sprites, sizeof sprite);
        txf_placement placement = transform_sprite(pass, &sprite);
        if (!placement.is_visible)
            continue;
        txf_sprite_attributes attributes =
            prototype ? (txf_sprite_attributes){} : get_attributes(pass, &sprite, &placement);
        for (int j = 0; j < 4; j++, vertex_count++) {
            txf_corner corner = get_corner(placement, j & 1 ? 1 : -1, j & 2 ? 1 : -1);
            if (prototype)
                ((txf_corner *)vertices)[vertex_count] = corner;
            else
                ((quad_vertex *)vertices)[vertex_count] = (quad_vertex){corner, attributes};
        }
    }
    return vertex_count / 4;
}

void txf_generate_quad_indices(size_t quad_count, uint16_t *indices)
{
    static const size_t corners[] = {0, 1, 2, 2, 1, 3};
    for (size_t i = 0; i < 6 * quad_count; i++)
        indices[i] = (uint16_t)(i / 6 * 4 + corners[i % 6]);
}
