/* The codec's kernels, in the subset that C, GLSL, HLSL and CUDA share. A workgroup of 64
 * threads processes one tile, with one thread for each block. A chunk is four words of a row, or
 * 16 bytes of a payload.
 *
 * Each language defines the uppercase macros. EACH_THREAD is a loop on the CPU, and empty on a
 * GPU. SYNC is a barrier on a GPU, and empty on the CPU. A variable that a thread keeps across a
 * SYNC is declared with PRIVATE and accessed with THREAD_LOCAL. SHARED accesses the workgroup's
 * memory. CONTEXT passes the bindings in languages where they cannot be globals. */
#ifndef TXF_KERNELS_H
#define TXF_KERNELS_H

#include "bit_planes.h"
#include "pixel.h"

#define ANCHOR_WORD 2U
#define FIRST_HEADER 6U

#define TILE_X (PARAMS.first_x + GROUP_X)
#define TILE_Y (PARAMS.first_y + GROUP_Y)
#define TILE_INDEX ((TILE_Y - PARAMS.slice_y) * PARAMS.tile_columns + TILE_X)

/* These locate row `r` of the block of thread `t`: in the tile, in the frame, and in a slice of
 * raw rows. */
#define ROW_OF(t, r) ((t) / BLOCK_COLUMNS * 4U + (r))
#define EDGE_OF(t, r) (ROW_OF(t, r) * BLOCK_COLUMNS + (t) % BLOCK_COLUMNS)
#define X_OF(t) (TILE_X * TILE_WIDTH + (t) % BLOCK_COLUMNS * 4U)
#define Y_OF(t, r) (TILE_Y * TILE_HEIGHT + ROW_OF(t, r))
#define RAW_CHUNK_OF(t, r)                                                                         \
    ((Y_OF(t, r) - PARAMS.slice_y * TILE_HEIGHT) * PARAMS.tile_columns * BLOCK_COLUMNS +           \
     X_OF(t) / 4U)

/* A language that evaluates both operands of ?: defines this to keep the index in bounds. */
#ifndef SAFE_EDGE
#define SAFE_EDGE(edge) (edge)
#endif

/* Skips the rest of a kernel. All threads of the workgroup must take the same branch to it. A
 * language that allows no SYNC in a branch defines this to disable EACH_THREAD and FIRST_THREAD
 * instead, so a kernel must write memory only under one of those. */
#ifndef END_WORKGROUP
#define END_WORKGROUP return
#endif

/* The index wraps around, so that a corrupt packet gives wrong pixels but no stray access. */
#define GET_HALFWORD(offset)                                                                       \
    ((SHARED(words)[(offset) / 2U % TILE_WORDS] >> ((offset) % 2U * 16U)) & 0xFFFFU)
#define PUT_HALFWORD(offset, bits)                                                                 \
    SHARED_OR(SHARED(words)[(offset) / 2U], (bits) << ((offset) % 2U * 16U))

FUNCTION chunk convert_chunk(chunk p, uint32_t flags)
{
    return make_chunk(convert_pixel(p.x, flags), convert_pixel(p.y, flags),
                      convert_pixel(p.z, flags), convert_pixel(p.w, flags));
}

#define IS_WIDE ((PARAMS.flags & FLAG_WIDE) != 0U)
#define COUNTER_INDEX (PARAMS.flags / FLAG_COUNTER_PARITY % 2U)

/* Converts column `x` in tile order to the index of a word in the image's row. */
FUNCTION uint32_t get_word_index(uint32_t x, bool is_wide)
{
    return is_wide ? x / TILE_WIDTH * TILE_WIDTH + x % 32U * 2U + x / 32U % 2U : x;
}

/* Loads four words. Beyond the right edge, the last pixel repeats. */
FUNCTION chunk load_pixels(CONTEXT uint32_t x, uint32_t y)
{
    chunk pixels;
    if (!IS_WIDE && LOAD_CHUNK(x, y, pixels))
        return pixels;
    uint32_t first = get_word_index(x, IS_WIDE);
    uint32_t step = IS_WIDE ? 2U : 1U;
    uint32_t last = PARAMS.width - step + (first & (step - 1U));
    return make_chunk(load_word(WITH_CONTEXT min_u32(first, last), y),
                      load_word(WITH_CONTEXT min_u32(first + step, last), y),
                      load_word(WITH_CONTEXT min_u32(first + 2U * step, last), y),
                      load_word(WITH_CONTEXT min_u32(first + 3U * step, last), y));
}

/* Stores four words. This is the only function that applies conversions. */
FUNCTION void store_pixels(CONTEXT uint32_t x, uint32_t y, chunk decoded)
{
    uint32_t first = get_word_index(x, IS_WIDE);
    uint32_t step = IS_WIDE ? 2U : 1U;
    if (first >= PARAMS.width || y >= PARAMS.height)
        return;
    uint32_t row = (PARAMS.flags & FLAG_FLIP) != 0U ? PARAMS.height - 1U - y : y;
    chunk pixels = convert_chunk(decoded, PARAMS.flags);
    if (!IS_WIDE && STORE_CHUNK(x, row, pixels))
        return;
    store_word(WITH_CONTEXT first, row, pixels.x);
    if (first + step < PARAMS.width)
        store_word(WITH_CONTEXT first + step, row, pixels.y);
    if (first + 2U * step < PARAMS.width)
        store_word(WITH_CONTEXT first + 2U * step, row, pixels.z);
    if (first + 3U * step < PARAMS.width)
        store_word(WITH_CONTEXT first + 3U * step, row, pixels.w);
}

/* Returns the offset in halfwords of the header of `block`, if it has one. */
FUNCTION uint32_t get_header_offset(CONTEXT uint32_t block)
{
    uint32_t earlier_blocks = SHARED(words)[block / 32U] & ((1U << (block % 32U)) - 1U);
    return FIRST_HEADER + block / 32U * count_bits(SHARED(words)[0]) + count_bits(earlier_blocks);
}

/* Replaces each block's plane count by its offset, and returns the end of the last block. */
FUNCTION uint32_t compute_block_offsets(CONTEXT uint32_t first_header)
{
    uint32_t offset = first_header + count_bits(SHARED(words)[0]) + count_bits(SHARED(words)[1]);
    for (uint32_t block = 0U; block < TILE_BLOCKS; block++) {
        uint32_t count = SHARED(starts)[block];
        SHARED(starts)[block] = offset;
        offset += count;
    }
    return offset;
}

/* Allocates payload for a tile of `halfword_count` halfwords, and writes its tile table entry. */
FUNCTION void allocate_payload(CONTEXT uint32_t tile, uint32_t halfword_count)
{
    uint32_t unit = TILE_ALIGNMENT * CHUNK_SIZE / 2U;
    uint32_t chunk_count =
        min_u32((halfword_count + unit - 1U) / unit * TILE_ALIGNMENT, RAW_TILE_CHUNK_COUNT);
    if ((PARAMS.flags & FLAG_RAW_TILES) != 0U)
        chunk_count = RAW_TILE_CHUNK_COUNT;
    uint32_t start = tile * RAW_TILE_CHUNK_COUNT;
    if ((PARAMS.flags & FLAG_FIXED_OFFSETS) == 0U)
        start = ATOMIC_ADD(TILE_STATE(COUNTER_INDEX), chunk_count);
    uint32_t entry = (start << ENTRY_SIZE_BITS) | chunk_count;
    TILE_TABLE(tile) = entry;
    SHARED(entry) = entry;
}

/* Compares a tile with the reference frame, and writes it to the packet if the receiver does not
 * have it. */
KERNEL(pack_tile)
{
    PRIVATE(chunk, rows, 4);
    PRIVATE(uint32_t, bits, 16);
    PRIVATE(uint32_t, header, 1);
    uint32_t depth = get_channel_depth(PARAMS.flags);
    bool has_reference = (PARAMS.flags & FLAG_NO_REFERENCE) == 0U;
    bool is_key_frame = (PARAMS.flags & FLAG_KEY_FRAME) != 0U;

    if (FIRST_THREAD) {
        SHARED(changed) = is_key_frame ? 1U : 0U;
        if (GROUP_X == 0U && GROUP_Y == 0U)
            TILE_STATE(1U - COUNTER_INDEX) = 0U;
    }
    SYNC;
    EACH_THREAD (t) {
        uint32_t first = TILE_INDEX * RAW_TILE_CHUNK_COUNT + t;
        uint32_t differences = is_key_frame ? 1U : 0U;
        UNROLL
        for (uint32_t r = 0U; r < 4U; r++) {
            THREAD_LOCAL(rows)
            [r] = load_pixels(WITH_CONTEXT X_OF(t), min_u32(Y_OF(t, r), PARAMS.height - 1U));
        }
        if (!is_key_frame) {
            UNROLL
            for (uint32_t r = 0U; r < 4U; r++) {
                chunk current = THREAD_LOCAL(rows)[r];
                chunk previous = REFERENCE_FRAME(first + r * TILE_BLOCKS);
                differences |= (current.x ^ previous.x) | (current.y ^ previous.y) |
                               (current.z ^ previous.z) | (current.w ^ previous.w);
            }
        }
        if (has_reference && differences != 0U) {
            SHARED(changed) = 1U;
            UNROLL
            for (uint32_t r = 0U; r < 4U; r++)
                REFERENCE_FRAME(first + r * TILE_BLOCKS) = THREAD_LOCAL(rows)[r];
        }
    }
    SYNC;
    if (SHARED(changed) == 0U) {
        /* The tile may have changed in a dropped frame. Comparing ages is correct even if frame
         * numbers wrap around. */
        if (PARAMS.frame - TILE_STATE(TILE_STATE_COUNTER_COUNT + TILE_INDEX) >=
            PARAMS.frame - PARAMS.base_frame)
            END_WORKGROUP;
    } else if (has_reference && FIRST_THREAD) {
        TILE_STATE(TILE_STATE_COUNTER_COUNT + TILE_INDEX) = PARAMS.frame;
    }
    if ((PARAMS.flags & FLAG_RAW_ROWS) != 0U) {
        if (FIRST_THREAD)
            TILE_TABLE(TILE_INDEX) = RAW_TILE_CHUNK_COUNT;
        EACH_THREAD (t) {
            UNROLL
            for (uint32_t r = 0U; r < 4U; r++)
                PAYLOAD(RAW_CHUNK_OF(t, r)) = THREAD_LOCAL(rows)[r];
        }
        END_WORKGROUP;
    }

    EACH_THREAD (t) {
        UNROLL
        for (uint32_t r = 0U; r < 4U; r++) {
            SHARED(edges)[EDGE_OF(t, r)] = THREAD_LOCAL(rows)[r].w;
            if (t % BLOCK_COLUMNS == 0U)
                SHARED(column)[ROW_OF(t, r)] = THREAD_LOCAL(rows)[r].x;
        }
        UNROLL
        for (uint32_t i = 0U; i < 16U; i++)
            SHARED(words)[i * TILE_BLOCKS + t] = 0U;
    }
    SYNC;
    /* Each pixel is predicted from its left neighbour, or from the one above at the left edge. */
    EACH_THREAD (t) {
        uint32_t used_bits = 0U;
        UNROLL
        for (uint32_t r = 0U; r < 4U; r++) {
            chunk p = THREAD_LOCAL(rows)[r];
            uint32_t above = ROW_OF(t, r) == 0U ? 0U : ROW_OF(t, r) - 1U;
            uint32_t predictor = t % BLOCK_COLUMNS == 0U
                                     ? SHARED(column)[above]
                                     : SHARED(edges)[SAFE_EDGE(EDGE_OF(t, r) - 1U)];
            THREAD_LOCAL(bits)[4U * r] = to_residual(p.x, predictor, depth);
            THREAD_LOCAL(bits)[4U * r + 1U] = to_residual(p.y, p.x, depth);
            THREAD_LOCAL(bits)[4U * r + 2U] = to_residual(p.z, p.y, depth);
            THREAD_LOCAL(bits)[4U * r + 3U] = to_residual(p.w, p.z, depth);
        }
        UNROLL
        for (uint32_t i = 0U; i < 16U; i++)
            used_bits |= THREAD_LOCAL(bits)[i];
        THREAD_LOCAL(header)[0] = make_block_header(used_bits, depth);
        SHARED(starts)[t] = count_planes(THREAD_LOCAL(header)[0]);
        if (used_bits != 0U)
            SHARED_OR(SHARED(words)[t / 32U], 1U << (t % 32U));
    }
    SYNC;
    if (FIRST_THREAD) {
        SHARED(words)[ANCHOR_WORD] = SHARED(column)[0];
        allocate_payload(WITH_CONTEXT TILE_INDEX, compute_block_offsets(WITH_CONTEXT FIRST_HEADER));
    }
    SYNC;

    uint32_t start = SHARED(entry) >> ENTRY_SIZE_BITS;
    uint32_t chunk_count = SHARED(entry) & ENTRY_SIZE_MASK;
    if (chunk_count == RAW_TILE_CHUNK_COUNT) {
        EACH_THREAD (t) {
            UNROLL
            for (uint32_t r = 0U; r < 4U; r++)
                PAYLOAD(start + r * TILE_BLOCKS + t) = THREAD_LOCAL(rows)[r];
        }
        END_WORKGROUP;
    }
    EACH_THREAD (t) {
        uint32_t planes = get_plane_mask(THREAD_LOCAL(header)[0], depth);
        uint32_t offset = SHARED(starts)[t];
        if (planes != 0U) {
            uint32_t header_offset = get_header_offset(WITH_CONTEXT t);
            PUT_HALFWORD(header_offset, THREAD_LOCAL(header)[0]);
            transpose_bits(THREAD_LOCAL(bits));
            UNROLL
            for (uint32_t i = 0U; i < 32U; i++) {
                if (((planes >> i) & 1U) != 0U) {
                    PUT_HALFWORD(offset,
                                 (THREAD_LOCAL(bits)[i % 16U] >> (i / 16U * 16U)) & 0xFFFFU);
                    offset++;
                }
            }
        }
    }
    SYNC;
    /* Adjacent threads write adjacent chunks, which the bus needs to run at full speed. */
    EACH_THREAD (t) {
        for (uint32_t i = t; i < chunk_count; i += TILE_BLOCKS)
            PAYLOAD(start + i) = make_chunk(SHARED(words)[4U * i], SHARED(words)[4U * i + 1U],
                                            SHARED(words)[4U * i + 2U], SHARED(words)[4U * i + 3U]);
    }
}

/* Decodes a tile into the image, if the packet holds it. */
KERNEL(unpack_tile)
{
    PRIVATE(uint32_t, bits, 16);
    PRIVATE(uint32_t, header, 1);
    uint32_t depth = get_channel_depth(PARAMS.flags);

    if (FIRST_THREAD)
        SHARED(entry) = TILE_TABLE(TILE_INDEX);
    SYNC;
    uint32_t start = SHARED(entry) >> ENTRY_SIZE_BITS;
    uint32_t chunk_count = SHARED(entry) & ENTRY_SIZE_MASK;
    if (chunk_count == 0U || chunk_count > RAW_TILE_CHUNK_COUNT ||
        start + chunk_count > PARAMS.payload_chunk_count)
        END_WORKGROUP;
    if (chunk_count == RAW_TILE_CHUNK_COUNT) {
        EACH_THREAD (t) {
            chunk rows[4];
            UNROLL
            for (uint32_t r = 0U; r < 4U; r++)
                rows[r] = PAYLOAD(start + r * TILE_BLOCKS + t);
            UNROLL
            for (uint32_t r = 0U; r < 4U; r++)
                store_pixels(WITH_CONTEXT X_OF(t), Y_OF(t, r), rows[r]);
        }
        END_WORKGROUP;
    }

    EACH_THREAD (t) {
        for (uint32_t i = t; i < chunk_count; i += TILE_BLOCKS) {
            chunk p = PAYLOAD(start + i);
            SHARED(words)[4U * i] = p.x;
            SHARED(words)[4U * i + 1U] = p.y;
            SHARED(words)[4U * i + 2U] = p.z;
            SHARED(words)[4U * i + 3U] = p.w;
        }
    }
    SYNC;
    EACH_THREAD (t) {
        uint32_t header_offset = get_header_offset(WITH_CONTEXT t);
        THREAD_LOCAL(header)
        [0] = GET_HALFWORD(header_offset) * ((SHARED(words)[t / 32U] >> (t % 32U)) & 1U);
        SHARED(starts)[t] = count_planes(THREAD_LOCAL(header)[0]);
    }
    SYNC;
    if (FIRST_THREAD)
        compute_block_offsets(WITH_CONTEXT FIRST_HEADER);
    SYNC;
    /* Each block computes prefix sums along its rows, without the pixel to its left. */
    EACH_THREAD (t) {
        uint32_t planes = get_plane_mask(THREAD_LOCAL(header)[0], depth);
        uint32_t offset = SHARED(starts)[t];
        UNROLL
        for (uint32_t i = 0U; i < 16U; i++)
            THREAD_LOCAL(bits)[i] = 0U;
        if (planes != 0U) {
            UNROLL
            for (uint32_t i = 0U; i < 32U; i++) {
                if (((planes >> i) & 1U) != 0U) {
                    THREAD_LOCAL(bits)[i % 16U] |= GET_HALFWORD(offset) << (i / 16U * 16U);
                    offset++;
                }
            }
            transpose_bits(THREAD_LOCAL(bits));
            UNROLL
            for (uint32_t i = 0U; i < 16U; i++) {
                uint32_t predictor = i % 4U == 0U ? 0U : THREAD_LOCAL(bits)[(i + 15U) % 16U];
                THREAD_LOCAL(bits)
                [i] = add_channels(predictor, from_residual(THREAD_LOCAL(bits)[i], depth), depth);
            }
        }
        UNROLL
        for (uint32_t r = 0U; r < 4U; r++) {
            SHARED(edges)[EDGE_OF(t, r)] = THREAD_LOCAL(bits)[4U * r + 3U];
            if (t % BLOCK_COLUMNS == 0U)
                SHARED(column)[ROW_OF(t, r)] = THREAD_LOCAL(bits)[4U * r];
        }
    }
    SYNC;
    /* One thread for each row sums down the left edge and then along the row, to find each
     * block's base value. */
    EACH_THREAD (t) {
        if (t < TILE_HEIGHT) {
            uint32_t pixel = SHARED(words)[ANCHOR_WORD];
            for (uint32_t row = 0U; row < t; row++)
                pixel = add_channels(pixel, SHARED(column)[row], depth);
            for (uint32_t edge = t * BLOCK_COLUMNS; edge < (t + 1U) * BLOCK_COLUMNS; edge++) {
                uint32_t delta = SHARED(edges)[edge];
                SHARED(edges)[edge] = pixel;
                pixel = add_channels(pixel, delta, depth);
            }
        }
    }
    SYNC;
    EACH_THREAD (t) {
        UNROLL
        for (uint32_t r = 0U; r < 4U; r++) {
            uint32_t predictor = SHARED(edges)[EDGE_OF(t, r)];
            chunk pixels =
                make_chunk(add_channels(predictor, THREAD_LOCAL(bits)[4U * r], depth),
                           add_channels(predictor, THREAD_LOCAL(bits)[4U * r + 1U], depth),
                           add_channels(predictor, THREAD_LOCAL(bits)[4U * r + 2U], depth),
                           add_channels(predictor, THREAD_LOCAL(bits)[4U * r + 3U], depth));
            store_pixels(WITH_CONTEXT X_OF(t), Y_OF(t, r), pixels);
        }
    }
}

/* Copies a tile between two packets with fixed offsets. The destination's payload and tile table
 * are bound as the reference frame and the tile state. */
KERNEL(move_tile)
{
    if (FIRST_THREAD) {
        SHARED(entry) = TILE_TABLE(TILE_INDEX);
        TILE_STATE(TILE_INDEX) = SHARED(entry);
    }
    SYNC;
    uint32_t start = TILE_INDEX * RAW_TILE_CHUNK_COUNT;
    uint32_t chunk_count = min_u32(SHARED(entry) & ENTRY_SIZE_MASK, RAW_TILE_CHUNK_COUNT);
    EACH_THREAD (t) {
        for (uint32_t i = t; i < chunk_count; i += TILE_BLOCKS)
            REFERENCE_FRAME(start + i) = PAYLOAD(start + i);
    }
}

/* Copies an image to raw rows, for drivers whose own readback is slower than the bus. */
KERNEL(read_rows)
{
    EACH_THREAD (t) {
        UNROLL
        for (uint32_t r = 0U; r < 4U; r++) {
            if (Y_OF(t, r) < PARAMS.height)
                PAYLOAD(RAW_CHUNK_OF(t, r)) = load_pixels(WITH_CONTEXT X_OF(t), Y_OF(t, r));
        }
    }
}

/* Copies raw rows to an image, with conversions that a copy engine cannot apply. */
KERNEL(write_rows)
{
    EACH_THREAD (t) {
        chunk rows[4];
        UNROLL
        for (uint32_t r = 0U; r < 4U; r++)
            rows[r] = PAYLOAD(RAW_CHUNK_OF(t, r));
        UNROLL
        for (uint32_t r = 0U; r < 4U; r++)
            store_pixels(WITH_CONTEXT X_OF(t), Y_OF(t, r), rows[r]);
    }
}

#endif
