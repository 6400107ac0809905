/* A block's 16 residuals as bit planes, in the subset that C, GLSL, HLSL and CUDA share. */
#ifndef TXF_BIT_PLANES_H
#define TXF_BIT_PLANES_H

/* Transposes 16 residuals into 32 bit planes, or back. Word i holds plane i in its low half, and
 * plane i + 16 in its high half. */
FUNCTION void transpose_bits(INOUT uint32_t words[16])
{
    uint32_t mask = 0x00FF00FFU;
    UNROLL
    for (uint32_t stage = 0U; stage < 4U; stage++) {
        uint32_t distance = 8U >> stage;
        UNROLL
        for (uint32_t i = 0U; i < 16U; i++) {
            if ((i & distance) == 0U) {
                uint32_t differing = ((words[i] >> distance) ^ words[i | distance]) & mask;
                words[i | distance] ^= differing;
                words[i] ^= differing << distance;
            }
        }
        mask ^= mask << (distance >> 1);
    }
}

/* A header gives the used width of four fields. A field is a 10-bit channel, or otherwise a
 * byte. */
FUNCTION uint32_t get_field_bits(uint32_t depth)
{
    return depth == 10U ? 10U : 8U;
}

/* Returns the header for a block. `used_bits` is the OR of its residuals. */
FUNCTION uint32_t make_block_header(uint32_t used_bits, uint32_t depth)
{
    uint32_t bits = get_field_bits(depth);
    uint32_t header = 0U;
    UNROLL
    for (uint32_t field = 0U; field < 4U; field++)
        header |= get_bit_width((used_bits >> (bits * field)) & ((1U << bits) - 1U))
                  << (4U * field);
    return header;
}

/* Returns a mask of the bit planes that `header` says are stored. Even a corrupt header gives a
 * valid mask. */
FUNCTION uint32_t get_plane_mask(uint32_t header, uint32_t depth)
{
    uint32_t planes = 0U;
    UNROLL
    for (uint32_t field = 0U; field < 4U; field++)
        planes |= ((1U << ((header >> (4U * field)) & 15U)) - 1U)
                  << (get_field_bits(depth) * field);
    return planes;
}

FUNCTION uint32_t count_bits(uint32_t bits)
{
    uint32_t pairs = bits - ((bits >> 1) & 0x55555555U);
    uint32_t nibbles = (pairs & 0x33333333U) + ((pairs >> 2) & 0x33333333U);
    return (((nibbles + (nibbles >> 4)) & 0x0F0F0F0FU) * 0x01010101U) >> 24;
}

FUNCTION uint32_t count_planes(uint32_t header)
{
    uint32_t pairs = (header & 0x0F0FU) + ((header >> 4) & 0x0F0FU);
    return (pairs + (pairs >> 8)) & 0xFFU;
}

#endif
