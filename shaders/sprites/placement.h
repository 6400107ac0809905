/* Transforms a sprite to pixels, for every method. This is in the subset that C and GLSL share. */
#ifndef TXF_SHADERS_SPRITES_PLACEMENT_H
#define TXF_SHADERS_SPRITES_PLACEMENT_H

/* A sprite that extends this many pixels from the origin is not drawn. */
#define MAX_COORDINATE 1048576.0F

/* The affine transform to pixels of the viewport: (a x + c y + e, b x + d y + f). */
struct txf_camera {
    float a, b, c, d, e, f;
};

/* A point in a sprite has coordinates (u, v), which both range from -0.5 to 0.5. */
struct txf_placement {
    bool is_visible;
    float x, y;               /* The centre. */
    float u_pixels, v_pixels; /* The distances between opposite edges. */
    float u_x, u_y, v_x, v_y; /* The derivatives of u and v with respect to x and y. */
    /* The vectors from the centre to two sides of a quad that includes the antialiased edges. */
    float u_extent_x, u_extent_y, v_extent_x, v_extent_y;
};

struct txf_corner {
    float x, y, u, v;
};

/* Maps u or v to a texture coordinate in the atlas. */
struct txf_texel_mapping {
    float start; /* The centre of the cell's first texel. */
    float span;  /* The distance from there to the centre of its last texel. */
    float scale; /* The factor for u or v. */
};

FUNCTION txf_placement compute_placement(txf_camera camera, float x, float y, float width,
                                         float height, float cosine, float sine)
{
    float u_axis_x = width * (camera.a * cosine + camera.c * sine);
    float u_axis_y = width * (camera.b * cosine + camera.d * sine);
    float v_axis_x = height * (camera.c * cosine - camera.a * sine);
    float v_axis_y = height * (camera.d * cosine - camera.b * sine);
    float area = u_axis_x * v_axis_y - u_axis_y * v_axis_x;
    float u_length = SQRT(u_axis_x * u_axis_x + u_axis_y * u_axis_y);
    float v_length = SQRT(v_axis_x * v_axis_x + v_axis_y * v_axis_y);

    txf_placement placement;
    placement.x = camera.a * x + camera.c * y + camera.e;
    placement.y = camera.b * x + camera.d * y + camera.f;
    placement.u_pixels = ABS(area) / v_length;
    placement.v_pixels = ABS(area) / u_length;
    placement.u_x = v_axis_y / area;
    placement.u_y = -v_axis_x / area;
    placement.v_x = -u_axis_y / area;
    placement.v_y = u_axis_x / area;
    /* The margin is half a pixel, plus a little for the rounding in get_corner. */
    float max_u = 0.5F + 0.55F / placement.u_pixels;
    float max_v = 0.5F + 0.55F / placement.v_pixels;
    placement.u_extent_x = u_axis_x * max_u;
    placement.u_extent_y = u_axis_y * max_u;
    placement.v_extent_x = v_axis_x * max_v;
    placement.v_extent_y = v_axis_y * max_v;
    /* The comparisons are written so that any NaN makes the result false. */
    float distance_bound =
        ABS(placement.x) + ABS(placement.y) + u_length * max_u + v_length * max_v;
    placement.is_visible = distance_bound < MAX_COORDINATE && ABS(area) > 1e-6F;
    return placement;
}

/* `u_sign` and `v_sign` are 1 or -1. The position is rounded to 1/16 of a pixel, which every
 * rasteriser represents exactly, so that u and v are interpolated correctly. */
FUNCTION txf_corner get_corner(txf_placement placement, float u_sign, float v_sign)
{
    float x = placement.x + u_sign * placement.u_extent_x + v_sign * placement.v_extent_x;
    float y = placement.y + u_sign * placement.u_extent_y + v_sign * placement.v_extent_y;
    txf_corner corner;
    corner.x = ROUND(x * 16.0F) / 16.0F;
    corner.y = ROUND(y * 16.0F) / 16.0F;
    corner.u = placement.u_x * (corner.x - placement.x) + placement.u_y * (corner.y - placement.y);
    corner.v = placement.v_x * (corner.x - placement.x) + placement.v_y * (corner.y - placement.y);
    return corner;
}

FUNCTION txf_texel_mapping get_texel_mapping(float first_texel, float texel_count, float texel_size,
                                             bool is_nearest)
{
    txf_texel_mapping mapping;
    mapping.start = (first_texel + 0.5F) * texel_size;
    mapping.span = (texel_count - 1.0F) * texel_size;
    mapping.scale =
        is_nearest || texel_count < 2.0F ? texel_count : texel_count / (texel_count - 1.0F);
    return mapping;
}

#endif
