// Computes the contribution of a sprite to the pixel at `uv`. It does not depend on the edge rules
// of a rasteriser, so all methods produce the same result.
//
// `edges` is (u_pixels, v_pixels) of the txf_placement, followed by the scales of the two
// txf_texel_mappings. `cell` is their two starts, followed by their two spans.
uniform sampler2D atlas;
uniform float min_alpha; // 1 if the fourth channel of the atlas is padding, and otherwise 0.

float get_coverage(vec2 uv, vec4 edges)
{
#if NEAREST
    vec2 coverage = step(abs(uv), vec2(0.5));
#else
    vec2 coverage = min(clamp((0.5 + 0.5 * edges.xy) - abs(uv) * edges.xy, 0.0, 1.0), edges.xy);
#endif
    return coverage.x * coverage.y;
}

// Coordinates are clamped to the centres of the outermost texels, so adjacent cells do not bleed in.
vec4 sample_cell(vec2 uv, vec4 edges, vec4 cell)
{
#if NEAREST
    vec2 position = cell.xy + clamp(floor((uv + 0.5) * edges.zw) * texel_size, vec2(0.0), cell.zw);
#else
    vec2 position = cell.xy + clamp(uv * edges.zw + 0.5, 0.0, 1.0) * cell.zw;
#endif
    vec4 colour = SAMPLE(atlas, position);
    return vec4(colour.rgb, max(colour.a, min_alpha));
}
