/* The definitions for kernels.h that C and CUDA share: pixels in linear memory of any alignment,
 * and buffers as pointers. Each language first defines FUNCTION, chunk, CAN_ACCESS, LOAD and
 * STORE. */
#ifndef TXF_LINEAR_ACCESS_H
#define TXF_LINEAR_ACCESS_H

#include "launch.h"
#include "util/compiler.h"

#define INOUT
#define CONTEXT                                                                                    \
    [[maybe_unused]] const txf_launch *launch,                                                     \
        [[maybe_unused]] struct txf_shared_memory *group_memory,
#define WITH_CONTEXT launch, group_memory,
#define PARAMS launch->params
#define SHARED(member) group_memory->member
#define PAYLOAD(i) ((chunk *)launch->payload)[i]
#define TILE_TABLE(i) launch->tile_table[i]
#define REFERENCE_FRAME(i) ((chunk *)launch->reference_frame)[i]
#define TILE_STATE(i) launch->tile_state[i]

FUNCTION uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

FUNCTION uint8_t *get_word_address(const txf_launch *launch, uint32_t x, uint32_t y)
{
    return launch->pixels + (ptrdiff_t)(launch->first_row + y) * launch->pitch +
           (ptrdiff_t)(launch->first_word + x) * launch->word_bytes;
}

/* Returns fewer than 4 for a three-byte format, and at the end of a row of smaller pixels. */
FUNCTION uint32_t get_word_size(const txf_launch *launch, uint32_t x)
{
    return min_u32(launch->word_bytes, launch->row_bytes - 4U * x);
}

FUNCTION bool is_contiguous_chunk(const txf_launch *launch, uint32_t x, const uint8_t *address)
{
    return launch->word_bytes == 4U && 4U * x + CHUNK_SIZE <= launch->row_bytes &&
           CAN_ACCESS(address, CHUNK_SIZE);
}

FUNCTION uint32_t load_word(CONTEXT uint32_t x, uint32_t y)
{
    const uint8_t *address = get_word_address(launch, x, y);
    uint32_t byte_count = get_word_size(launch, x);
    uint32_t word = 0U;
    if (byte_count == 4U && CAN_ACCESS(address, 4U)) {
        LOAD(word, address);
        return word;
    }
    for (uint32_t i = 0U; i < byte_count; i++)
        word |= (uint32_t)address[i] << (8U * i);
    return word;
}

FUNCTION void store_word(CONTEXT uint32_t x, uint32_t y, uint32_t word)
{
    uint8_t *address = get_word_address(launch, x, y);
    uint32_t byte_count = get_word_size(launch, x);
    if (byte_count == 4U && CAN_ACCESS(address, 4U)) {
        STORE(address, word);
        return;
    }
    for (uint32_t i = 0U; i < byte_count; i++)
        address[i] = (uint8_t)(word >> (8U * i));
}

/* These two return false if the chunk must be accessed word by word. */
FUNCTION bool load_chunk(CONTEXT uint32_t x, uint32_t y, chunk *pixels)
{
    const uint8_t *address = get_word_address(launch, x, y);
    bool is_contiguous = is_contiguous_chunk(launch, x, address);
    if (is_contiguous)
        LOAD(*pixels, address);
    return is_contiguous;
}

FUNCTION bool store_chunk(CONTEXT uint32_t x, uint32_t y, chunk pixels)
{
    uint8_t *address = get_word_address(launch, x, y);
    bool is_contiguous = is_contiguous_chunk(launch, x, address);
    if (is_contiguous)
        STORE(address, pixels);
    return is_contiguous;
}

#define LOAD_CHUNK(x, y, pixels) load_chunk(WITH_CONTEXT x, y, &(pixels))
#define STORE_CHUNK(x, y, pixels) store_chunk(WITH_CONTEXT x, y, pixels)

#endif
