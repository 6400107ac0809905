/* Arithmetic on all the channels of a word at once, in the subset that C, GLSL, HLSL and CUDA
 * share. `depth` is the number of bits in a channel: 8, 16 or 10. With 10, the top two bits are
 * treated as a fourth, narrower field. */
#ifndef TXF_PIXEL_H
#define TXF_PIXEL_H

#include "packet_format.h"

FUNCTION uint32_t get_channel_depth(uint32_t flags)
{
    return 8U + ((flags & FLAG_10_BITS) != 0U ? 2U : 0U) + ((flags & FLAG_16_BITS) != 0U ? 8U : 0U);
}

/* Returns a mask of the lowest bit of each channel. */
FUNCTION uint32_t get_low_bit_mask(uint32_t depth)
{
    if (depth == 8U)
        return 0x01010101U;
    return depth == 10U ? 0x00100401U : 0x00010001U;
}

FUNCTION uint32_t add_channels(uint32_t a, uint32_t b, uint32_t depth)
{
    uint32_t high = get_low_bit_mask(depth) << (depth - 1U);
    return ((a & ~high) + (b & ~high)) ^ ((a ^ b) & high);
}

FUNCTION uint32_t subtract_channels(uint32_t a, uint32_t b, uint32_t depth)
{
    uint32_t high = get_low_bit_mask(depth) << (depth - 1U);
    return ((a | high) - (b & ~high)) ^ ((a ^ ~b) & high);
}

FUNCTION uint32_t copy_green_to_red_and_blue(uint32_t pixel, uint32_t depth)
{
    uint32_t green = (pixel >> depth) & ((1U << depth) - 1U);
    return green | (green << depth << depth);
}

/* Returns the error of predicting `pixel` from `neighbour` and from its own green channel. The
 * result is zigzag encoded (0, -1, 1, -2 become 0, 1, 2, 3), so that a small error has few bits. */
FUNCTION uint32_t to_residual(uint32_t pixel, uint32_t neighbour, uint32_t depth)
{
    uint32_t low = get_low_bit_mask(depth);
    uint32_t channel_max = (1U << depth) - 1U;
    uint32_t delta = subtract_channels(pixel, neighbour, depth);
    delta = subtract_channels(delta, copy_green_to_red_and_blue(delta, depth), depth);
    uint32_t doubled = ((delta << 1) & (low * (channel_max - 1U))) | (delta & ~(low * channel_max));
    return doubled ^ (((delta >> (depth - 1U)) & low) * channel_max);
}

/* Returns the difference from the neighbour that `residual` encodes. */
FUNCTION uint32_t from_residual(uint32_t residual, uint32_t depth)
{
    uint32_t low = get_low_bit_mask(depth);
    uint32_t channel_max = (1U << depth) - 1U;
    uint32_t halved =
        ((residual >> 1) & (low * (channel_max >> 1))) | (residual & ~(low * channel_max));
    uint32_t delta = halved ^ ((residual & low) * channel_max);
    return add_channels(delta, copy_green_to_red_and_blue(delta, depth), depth);
}

FUNCTION uint32_t convert_pixel(uint32_t pixel, uint32_t flags)
{
    uint32_t swapped = (flags & FLAG_SWAP_RED_BLUE) != 0U ? 0x00FF00FFU : 0U;
    uint32_t opaque = (flags & FLAG_OPAQUE) != 0U ? 0xFF000000U : 0U;
    return (pixel & ~swapped) | (((pixel << 16) | (pixel >> 16)) & swapped) | opaque;
}

#endif
