// Converts a txf_sprite to its placement and attributes, on the GPU.
#define FUNCTION
#define SQRT sqrt
#define ABS abs
#define ROUND round
#include "placement.h"

uniform vec2 camera[3];
uniform highp usampler2D region_table; // Its width is TXF_ATLAS_TABLE_WIDTH.
uniform uint region_count;
uniform bool is_additive;
uniform vec3 prototype_shape;
uniform uvec2 prototype_cell_and_colour;

struct Sprite {
    txf_placement placement;
    vec4 edges, cell, tint; // See shade.glsl.
};

// `shape` is (width, height, rotation).
Sprite load_sprite(vec2 position, vec3 shape, uvec2 cell_and_colour)
{
#if HAS_PROTOTYPE
    shape = prototype_shape;
    cell_and_colour = prototype_cell_and_colour;
#endif
    // On a GPU, sin and cos are accurate only near zero.
    float angle = shape.z - 6.2831853 * floor(shape.z / 6.2831853 + 0.5);
    Sprite sprite;
    sprite.placement = compute_placement(
        txf_camera(camera[0].x, camera[0].y, camera[1].x, camera[1].y, camera[2].x, camera[2].y),
        position.x, position.y, shape.x, shape.y, cos(angle), sin(angle));
    sprite.placement.is_visible = sprite.placement.is_visible && cell_and_colour.x < region_count;
    uint index = min(cell_and_colour.x, region_count - 1U);
    vec4 region = vec4(texelFetch(region_table, ivec2(index % 1024U, index / 1024U), 0));
    txf_texel_mapping u = get_texel_mapping(region.x, region.z, texel_size.x, NEAREST == 1);
    txf_texel_mapping v = get_texel_mapping(region.y, region.w, texel_size.y, NEAREST == 1);
    sprite.edges = vec4(sprite.placement.u_pixels, sprite.placement.v_pixels, u.scale, v.scale);
    sprite.cell = vec4(u.start, v.start, u.span, v.span);
    vec4 colour = vec4(uvec4(cell_and_colour.y) >> uvec4(0U, 8U, 16U, 24U) & 255U) / 255.0;
    sprite.tint = vec4(colour.rgb * colour.a, is_additive ? 0.0 : colour.a);
    return sprite;
}
