// The tiled method. Consecutive sprites form groups of 32, and each tile of 16x16 pixels has a mask
// with one bit for each group that overlaps it. A tile visits its bits from the highest, which is
// front to back, and stops when it is opaque. Unlike a list, a mask needs no sorting, and its size
// does not depend on how the sprites are distributed.
layout(local_size_x = 256) in;

// Each sprite has four vectors in `placements`: the derivatives of (u, v), `edges`, `cell`, and its
// centre and tint. With a prototype, all sprites share the first three vectors of sprite 0.
const uint VECTORS_PER_SPRITE = 4U;

layout(std430, binding = 0) restrict readonly buffer Sprites { uint sprite_words[]; };
#ifdef TILE_COMPUTE
#define BIN_OUTPUT restrict readonly
#else
#define BIN_OUTPUT restrict
#endif
layout(std430, binding = 1) BIN_OUTPUT buffer Placements { uvec4 placements[]; };
// The first and the last pixel of each sprite, in the form of pack_position.
layout(std430, binding = 2) BIN_OUTPUT buffer Bounds { uvec2 bounds[]; };
layout(std430, binding = 3) BIN_OUTPUT buffer Masks { uint masks[]; };
uniform uvec2 grid_size; // In tiles.
uniform uint sprite_count;
uniform uint words_per_mask; // At most 1024.

uint pack_position(uvec2 position)
{
    return position.x | position.y << 16;
}

uvec2 unpack_position(uint word)
{
    return uvec2(word & 0xFFFFU, word >> 16);
}

// Each thread processes one sprite.
#ifdef BIN_COMPUTE
uniform uint first_word; // The index in `sprite_words` of sprite 0.

float load_float(uint word_index)
{
    return uintBitsToFloat(sprite_words[word_index]);
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= sprite_count)
        return;
    uint word = first_word + index * (HAS_PROTOTYPE == 1 ? 2U : 8U);
    vec3 shape = vec3(0.0);
    uvec2 cell_and_colour = uvec2(0U);
    if (HAS_PROTOTYPE == 0) {
        shape = vec3(load_float(word + 2U), load_float(word + 3U), load_float(word + 4U));
        cell_and_colour = uvec2(sprite_words[word + 5U], sprite_words[word + 6U]);
    }
    Sprite sprite =
        load_sprite(vec2(load_float(word), load_float(word + 1U)), shape, cell_and_colour);
    txf_placement placement = sprite.placement;
    vec2 centre = vec2(placement.x, placement.y);
    vec2 extent = abs(vec2(placement.u_extent_x, placement.u_extent_y)) +
                  abs(vec2(placement.v_extent_x, placement.v_extent_y)) - 0.5;
    vec2 first_pixel = max(floor(centre - extent), 0.0);
    vec2 last_pixel = min(floor(centre + extent), vec2(grid_size * 16U) - 1.0);
    bool is_on_screen = placement.is_visible && all(lessThanEqual(first_pixel, last_pixel));
    uint offset = VECTORS_PER_SPRITE * index;
    if (HAS_PROTOTYPE == 1 ? index == 0U : is_on_screen) {
        placements[offset] =
            floatBitsToUint(vec4(placement.u_x, placement.u_y, placement.v_x, placement.v_y));
        placements[offset + 1U] = floatBitsToUint(sprite.edges);
        placements[offset + 2U] = floatBitsToUint(sprite.cell);
    }
    if (!is_on_screen) {
        bounds[index] = uvec2(~0U, 0U);
        return;
    }
    bounds[index] = uvec2(pack_position(uvec2(first_pixel)), pack_position(uvec2(last_pixel)));
    placements[offset + 3U] = uvec4(floatBitsToUint(centre), packUnorm2x16(sprite.tint.rg),
                                    packUnorm2x16(sprite.tint.ba));
    uvec2 first_tile = uvec2(first_pixel) / 16U;
    uvec2 last_tile = uvec2(last_pixel) / 16U;
    uint column_count = last_tile.x - first_tile.x + 1U;
    for (uint y = first_tile.y; y <= last_tile.y; y++) {
        for (uint x = 0U; x < column_count; x++)
            atomicOr(masks[(y * grid_size.x + first_tile.x + x) * words_per_mask + index / 1024U],
                     1U << (index / 32U % 32U));
    }
}
#endif

// Each workgroup draws one tile, with a thread for each pixel. In a compute shader, barrier() also
// orders accesses to shared memory.
#ifdef TILE_COMPUTE
layout(binding = 0, rgba16f) uniform restrict writeonly image2D layer;
uniform bool is_additive_8_bit; // Rounds each addition, as blending into an 8-bit target does.

#define THREAD gl_LocalInvocationIndex
const uint THREAD_COUNT = 256U;
// A pixel is opaque once the weight of the sprites behind it is less than this.
const float MIN_TRANSMITTANCE = 1.0 / 512.0;
// The number of sprites in shared memory at once. More would reduce occupancy.
const uint BATCH_SIZE = 128U;
// Each 32 threads draw a block of 8x4 pixels, and visit only the sprites that overlap it.
const uint BLOCK_COUNT = 8U;
const uint WORDS_PER_BLOCK_MASK = BATCH_SIZE / 32U;

shared uint scan_values[THREAD_COUNT], scan_subtotals[16];
shared uint queue[THREAD_COUNT]; // Indices of groups or of sprites, front to back.
shared vec4 derivatives[BATCH_SIZE], edges[BATCH_SIZE], cells[BATCH_SIZE], tints[BATCH_SIZE];
shared vec2 centres[BATCH_SIZE];
shared uint block_masks[BLOCK_COUNT * WORDS_PER_BLOCK_MASK];
shared bool has_unfinished_pixels;

uvec2 tile_origin, pixel;
vec4 accumulated = vec4(0.0);

// Returns the sum of `value` over the threads before this one, and its sum over all threads.
uvec2 compute_prefix_sum(uint value)
{
    scan_values[THREAD] = value;
    barrier();
    uint preceding = 0U;
    for (uint i = THREAD & ~15U; i < THREAD; i++)
        preceding += scan_values[i];
    if (THREAD % 16U == 15U)
        scan_subtotals[THREAD / 16U] = preceding + value;
    barrier();
    uvec2 sums = uvec2(preceding, 0U);
    for (uint i = 0U; i < 16U; i++)
        sums += uvec2(i < THREAD / 16U ? scan_subtotals[i] : 0U, scan_subtotals[i]);
    return sums;
}

// Clears the highest set bit, and returns its index.
uint pop_highest_bit(inout uint bits)
{
    uint bit = uint(findMSB(bits));
    bits ^= 1U << bit;
    return bit;
}

// Returns the first and the last pixel of this tile that a sprite overlaps. If there is none, a
// coordinate of the first is greater than that of the last.
ivec4 get_overlap(uint sprite_index)
{
    uvec2 sprite_bounds = bounds[sprite_index];
    return ivec4(max(ivec2(unpack_position(sprite_bounds.x) - tile_origin), 0),
                 min(ivec2(unpack_position(sprite_bounds.y) - tile_origin), 15));
}

// Returns a mask of the sprites of `group` that overlap this tile.
uint find_overlapping_sprites(uint group)
{
    uint sprite_mask = 0U;
    for (uint i = 0U; i < 32U; i++) {
        uint index = 32U * group + i;
        ivec4 overlap = get_overlap(min(index, sprite_count - 1U));
        sprite_mask |=
            index < sprite_count && all(lessThanEqual(overlap.xy, overlap.zw)) ? 1U << i : 0U;
    }
    return sprite_mask;
}

// Copies a sprite to the slot of this thread in shared memory, and marks the blocks it overlaps.
void load_into_batch(uint sprite_index)
{
    ivec4 overlap = get_overlap(sprite_index);
    uvec4 centre_and_tint = placements[VECTORS_PER_SPRITE * sprite_index + 3U];
    uint offset = HAS_PROTOTYPE == 1 ? 0U : VECTORS_PER_SPRITE * sprite_index;
    derivatives[THREAD] = uintBitsToFloat(placements[offset]);
    edges[THREAD] = uintBitsToFloat(placements[offset + 1U]);
    cells[THREAD] = uintBitsToFloat(placements[offset + 2U]);
    centres[THREAD] = uintBitsToFloat(centre_and_tint.xy);
    tints[THREAD] = vec4(unpackUnorm2x16(centre_and_tint.z), unpackUnorm2x16(centre_and_tint.w));
    for (int row = overlap.y / 4; row <= overlap.w / 4; row++) {
        for (int column = overlap.x / 8; column <= overlap.z / 8; column++)
            atomicOr(block_masks[uint(2 * row + column) * WORDS_PER_BLOCK_MASK + THREAD / 32U],
                     1U << (31U - THREAD % 32U));
    }
}

// Blends the sprite in `slot` of the batch behind the accumulated colour.
void blend_behind(uint slot)
{
    vec4 derivative = derivatives[slot];
    vec4 sprite_edges = edges[slot];
    vec2 offset = vec2(pixel) + 0.5 - centres[slot];
    vec2 uv = vec2(dot(derivative.xy, offset), dot(derivative.zw, offset));
    vec4 colour =
        sample_cell(uv, sprite_edges, cells[slot]) * tints[slot] * get_coverage(uv, sprite_edges);
    accumulated +=
        is_additive_8_bit ? floor(colour * 255.0 + 0.5) / 255.0 : colour * (1.0 - accumulated.a);
}

// Returns whether the pixel is saturated or opaque, so that no further sprite can change it.
bool is_pixel_finished()
{
    return is_additive_8_bit ? all(greaterThanEqual(accumulated.rgb, vec3(1.0)))
                             : 1.0 - accumulated.a < MIN_TRANSMITTANCE;
}

// Each thread supplies the sprites of one group, and those of thread 0 are in front.
void draw_groups(uint group, uint sprite_mask)
{
    uvec2 sums = compute_prefix_sum(uint(bitCount(sprite_mask)));
    uint position = sums.x;
    uint total = sums.y;
    for (uint first = 0U; first < total && has_unfinished_pixels; first += BATCH_SIZE) {
        for (; sprite_mask != 0U && position < first + BATCH_SIZE; position++)
            queue[position - first] = 32U * group + pop_highest_bit(sprite_mask);
        if (THREAD < BLOCK_COUNT * WORDS_PER_BLOCK_MASK)
            block_masks[THREAD] = 0U;
        barrier();
        if (THREAD < min(BATCH_SIZE, total - first))
            load_into_batch(queue[THREAD]);
        has_unfinished_pixels = false;
        barrier();
        for (uint word = 0U; word < WORDS_PER_BLOCK_MASK; word++) {
            uint remaining = block_masks[THREAD / 32U * WORDS_PER_BLOCK_MASK + word];
            while (remaining != 0U && !is_pixel_finished())
                blend_behind(32U * word + 31U - pop_highest_bit(remaining));
        }
        if (!is_pixel_finished())
            has_unfinished_pixels = true;
        barrier();
    }
}

void main()
{
    uvec2 tile = gl_WorkGroupID.xy;
    tile_origin = tile * 16U;
    pixel = tile_origin +
            uvec2(THREAD % 8U + THREAD / 32U % 2U * 8U, THREAD / 8U % 4U + THREAD / 64U * 4U);

    // Each thread loads four words of the mask of the tile, and thread 0 loads the last four.
    uint word = 4U * (THREAD_COUNT - 1U - THREAD) + 3U;
    uint mask_offset = (tile.y * grid_size.x + tile.x) * words_per_mask;
    uvec4 bits;
    for (uint i = 0U; i < 4U; i++)
        bits[i] = word - i < words_per_mask ? masks[mask_offset + word - i] : 0U;
    ivec4 bit_counts = bitCount(bits);
    has_unfinished_pixels = true;
    uvec2 sums = compute_prefix_sum(uint(bit_counts.x + bit_counts.y + bit_counts.z + bit_counts.w));
    uint position = sums.x;
    uint total = sums.y;

    // A few groups often occlude all the others, so the first iteration takes only 64.
    for (uint first = 0U, end = 64U; first < total && has_unfinished_pixels;
         first = end, end += THREAD_COUNT) {
        while (bits != uvec4(0U) && position < end) {
            if (bits.x != 0U) {
                queue[position++ - first] = 32U * word + pop_highest_bit(bits.x);
            } else {
                bits = uvec4(bits.yzw, 0U);
                word--;
            }
        }
        barrier();
        bool has_group = THREAD < min(end, total) - first;
        uint group = has_group ? queue[THREAD] : 0U;
        draw_groups(group, has_group ? find_overlapping_sprites(group) : 0U);
    }
    // 65504 is the largest half-precision float.
    imageStore(layer, ivec2(pixel), vec4(min(accumulated.rgb, 65504.0), accumulated.a));
}
#endif
