// Draws a rectangle of a duplicated desktop: undoes its rotation, converts it to 8-bit sRGB and
// composites the cursor.
cbuffer Constants : register(b0)
{
    uint2 rect_origin, rect_size; // the rectangle to draw, in the output
    int2 origin; // the surface position of output pixel 0, 0
    int2 x_step, y_step; // the surface offsets of one output column and row
    int2 cursor_origin; // in the output
    uint2 cursor_size;
    float white_level; // SDR white on a linear HDR surface; otherwise 0
};

Texture2D<float4> surface : register(t0);
Texture2D<uint2> cursor : register(t1); // x is a colour to blend, and y a colour to XOR
RWTexture2D<unorm float4> output_image : register(u0);

uint3 unpack_colour(uint packed_colour)
{
    return uint3(packed_colour >> 16, packed_colour >> 8, packed_colour) & 255U;
}

float3 to_srgb(float3 linear_colour)
{
    return linear_colour <= 0.0031308 ? linear_colour * 12.92
                                      : 1.055 * pow(linear_colour, 1.0 / 2.4) - 0.055;
}

[numthreads(16, 16, 1)]
void compose(uint3 thread_id : SV_DispatchThreadID)
{
    if (any(thread_id.xy >= rect_size))
        return;
    int2 position = int2(rect_origin + thread_id.xy);
    float3 source = surface[uint2(origin + position.x * x_step + position.y * y_step)].rgb;
    if (white_level > 0.0)
        source = to_srgb(saturate(source / white_level));
    uint3 colour = uint3(source * 255.0 + 0.5);
    uint2 cursor_offset = uint2(position - cursor_origin);
    if (all(cursor_offset < cursor_size)) {
        uint2 texel = cursor[cursor_offset];
        uint alpha = texel.x >> 24;
        colour = (unpack_colour(texel.x) * alpha + colour * (255U - alpha) + 127U) / 255U;
        colour ^= unpack_colour(texel.y);
    }
    output_image[uint2(position)] = float4(float3(colour) / 255.0, 1.0);
}
