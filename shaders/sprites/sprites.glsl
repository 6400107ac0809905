#version is a placeholder: the renderer replaces this line with the version of its context
// All the sprite shaders. The renderer selects one by defining its name, such as BATCHED_VERTEX, and
// defines NEAREST and HAS_PROTOTYPE as 0 or 1. Those are compile-time options because quads are
// limited by fill rate, so the fragment shader must not branch.

#ifdef GL_ES
#if __VERSION__ >= 300 || defined(GL_FRAGMENT_PRECISION_HIGH) || defined(BATCHED_VERTEX)
precision highp float;
#else
precision mediump float;
#endif
#endif

#if __VERSION__ < 130
#define ATTRIBUTE attribute
#define VARYING_OUT varying
#define VARYING_IN varying
#define FLAT
#define SAMPLE(atlas, position) texture2D(atlas, position)
#define fragment_colour gl_FragColor
#else
#define ATTRIBUTE in
#define VARYING_OUT out
#define VARYING_IN in
#define FLAT flat
#define SAMPLE(atlas, position) textureLod(atlas, position, 0.0)
#endif

#if !defined(BATCHED_VERTEX)
uniform vec2 texel_size;
#endif

#if defined(BATCHED_VERTEX) || defined(INSTANCED_VERTEX)
uniform vec2 clip_scale; // Converts pixels to clip space. A negative y flips the image.
VARYING_OUT vec2 uv;
#if HAS_PROTOTYPE
vec4 edges, cell, tint;
#else
FLAT VARYING_OUT vec4 edges, cell, tint;
#endif
#endif

#if defined(QUAD_FRAGMENT) || defined(COMPOSITE_FRAGMENT)
#if __VERSION__ >= 130
out vec4 fragment_colour;
#endif
#endif

#if defined(INSTANCED_VERTEX) || defined(BIN_COMPUTE)
#include "load_sprite.glsl"
#endif
#if defined(QUAD_FRAGMENT) || defined(TILE_COMPUTE)
#include "shade.glsl"
#endif
#if defined(BIN_COMPUTE) || defined(TILE_COMPUTE)
#include "tiles.glsl"
#endif

#ifdef BATCHED_VERTEX
ATTRIBUTE vec4 input0, input1, input2, input3;

void main()
{
    gl_Position = vec4((input0.xy * abs(clip_scale) - 1.0) * sign(clip_scale), 0.0, 1.0);
    uv = input0.zw;
    edges = input1;
    cell = input2;
    tint = input3;
}
#endif

#ifdef INSTANCED_VERTEX
in vec2 input0;
in vec3 input1;
in uvec2 input2;

void main()
{
    Sprite sprite = load_sprite(input0, input1, input2);
    txf_corner corner = get_corner(sprite.placement, (gl_VertexID & 1) == 0 ? -1.0 : 1.0,
                                   (gl_VertexID & 2) == 0 ? -1.0 : 1.0);
    vec2 clip = (vec2(corner.x, corner.y) * abs(clip_scale) - 1.0) * sign(clip_scale);
    gl_Position = vec4(sprite.placement.is_visible ? clip : vec2(2.0), 0.0, 1.0);
    uv = vec2(corner.u, corner.v);
    edges = sprite.edges;
    cell = sprite.cell;
    tint = sprite.tint;
}
#endif

#ifdef QUAD_FRAGMENT
VARYING_IN vec2 uv;
#if HAS_PROTOTYPE
uniform vec4 prototype_attributes[3];
#define edges prototype_attributes[0]
#define cell prototype_attributes[1]
#define tint prototype_attributes[2]
#else
FLAT VARYING_IN vec4 edges, cell, tint;
#endif

void main()
{
    fragment_colour = sample_cell(uv, edges, cell) * tint * get_coverage(uv, edges);
}
#endif

#ifdef COMPOSITE_VERTEX
void main()
{
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
#endif

#ifdef COMPOSITE_FRAGMENT
uniform sampler2D layer; // The output of TILE_COMPUTE.
uniform vec2 viewport_origin;

void main()
{
    fragment_colour = texelFetch(layer, ivec2(gl_FragCoord.xy - viewport_origin), 0);
}
#endif
