// The HLSL definitions for kernels.h. It packs from one view of a texture and unpacks to another,
// because Direct3D 11 cannot both load and store most formats. VARIANT is the type of the views.
#define INTEGERS 0
#define COLOURS 1

#define uint32_t uint
#include "shared_memory.h"

cbuffer Constants : register(b0)
{
    uint texel_bytes, channels;
    uint row_texels; // The width of the frame.
    uint is_bgra;
    txf_kernel_params params;
};

RWStructuredBuffer<uint4> payload : register(u0);
RWStructuredBuffer<uint> tile_table : register(u1);
RWStructuredBuffer<uint4> reference_frame : register(u2);
RWStructuredBuffer<uint> tile_state : register(u3);
#if VARIANT == COLOURS
Texture2D<float4> source : register(t0);
RWTexture2D<unorm float4> target : register(u4);
#else
Texture2D<uint4> source : register(t0);
RWTexture2D<uint4> target : register(u4);
#endif
// These are the members of txf_shared_memory. vkd3d miscompiles a struct in shared memory.
groupshared uint group_words[TILE_WORDS];
groupshared uint group_edges[TILE_HEIGHT * BLOCK_COLUMNS];
groupshared uint group_column[TILE_HEIGHT];
groupshared uint group_starts[TILE_BLOCKS];
groupshared uint group_changed, group_entry;
groupshared uint gathered;
static uint t;
static uint2 group;
static bool is_active = true;

#define FUNCTION
#define INOUT inout
#define UNROLL [unroll]
#define KERNEL(name) void name()
// Direct3D forbids a barrier in any branch that could vary between threads, as one on a value loaded
// from memory could. So a workgroup that has ended still executes every barrier.
#define END_WORKGROUP is_active = false
#define EACH_THREAD(t) [branch] if (is_active)
#define FIRST_THREAD (is_active && t == 0U)
#define SYNC GroupMemoryBarrierWithGroupSync()
#define PRIVATE(type, name, count) type name[count]
#define THREAD_LOCAL(name) name
#define CONTEXT
#define WITH_CONTEXT

#define GROUP_X group.x
#define GROUP_Y group.y
#define PARAMS params
#define SHARED(member) group_##member
#define PAYLOAD(i) payload[i]
#define TILE_TABLE(i) tile_table[i]
#define REFERENCE_FRAME(i) reference_frame[i]
#define TILE_STATE(i) tile_state[i]
#define ATOMIC_ADD(counter, chunk_count) allocate_chunks(chunk_count)
#define SHARED_OR InterlockedOr
#define SAFE_EDGE(edge) ((edge) % (TILE_HEIGHT * BLOCK_COLUMNS))

#define chunk uint4
// Without the OR, vkd3d stores the same chunk to every element of an array.
#define make_chunk(x, y, z, w) (uint4(x, y, z, w) | 0U)
#define min_u32 min

#define LOAD_CHUNK(x, y, pixels) false
#define STORE_CHUNK(x, y, pixels) false

uint allocate_chunks(uint chunk_count)
{
    uint start;
    InterlockedAdd(tile_state[params.flags / FLAG_COUNTER_PARITY % 2U], chunk_count, start);
    return start;
}

uint get_bit_width(uint value)
{
    return firstbithigh(value << 1 | 1U); // Wine gives a wrong result for zero.
}

// Origins are in texels here.
uint2 get_texel_position(uint texel, uint y)
{
    return uint2(params.origin_x + texel, params.origin_y + y);
}

uint load_word(uint x, uint y)
{
#if VARIANT == COLOURS
    uint4 bytes = uint4(source[get_texel_position(x, y)] * 255.0 + 0.5);
    bytes = is_bgra ? bytes.zyxw : bytes;
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
#else
    uint first = x * 4U / texel_bytes;
    uint4 texel = source[get_texel_position(first, y)];
    if (texel_bytes == 16U)
        return x % 4U < 2U ? (x % 2U == 0U ? texel.x : texel.y) : (x % 2U == 0U ? texel.z : texel.w);
    if (texel_bytes == 8U)
        return x % 2U == 0U ? texel.x | texel.y << 16 : texel.z | texel.w << 16;
    if (channels == 4U)
        return texel.x | texel.y << 10 | texel.z << 20 | texel.w << 30;
    uint word = texel.x | texel.y << 8;
    [loop]
    for (uint i = 1U; i < 4U / texel_bytes && first + i < row_texels; i++) {
        texel = source[get_texel_position(first + i, y)];
        word |= (texel.x | texel.y << 8) << (8U * texel_bytes * i);
    }
    return word;
#endif
}

// A texel may span several threads' words, so they are gathered in shared memory and stored at the end.
#define GATHERED(x, y) group_words[(y) % TILE_HEIGHT * TILE_WIDTH + (x) % TILE_WIDTH]

void store_word(uint x, uint y, uint word)
{
    GATHERED(x, y) = word;
    gathered = 1U;
}

void store_gathered(uint x, uint y)
{
    uint word = GATHERED(x, y);
#if VARIANT == COLOURS
    uint4 bytes = uint4(word, word >> 8, word >> 16, word >> 24) & 255U;
    target[get_texel_position(x, y)] = float4(is_bgra ? bytes.zyxw : bytes) / 255.0;
#else
    uint first = x * 4U / texel_bytes;
    uint next = GATHERED(x + 1U, y);
    if (x * 4U % texel_bytes != 0U)
        return;
    if (texel_bytes == 16U) {
        target[get_texel_position(first, y)] = uint4(word, next, GATHERED(x + 2U, y), GATHERED(x + 3U, y));
    } else if (texel_bytes == 8U) {
        target[get_texel_position(first, y)] = uint4(word, word >> 16, next, next >> 16) & 0xFFFFU;
    } else if (channels == 4U) {
        target[get_texel_position(first, y)] = uint4(word, word >> 10, word >> 20, word >> 30) & 1023U;
    } else {
        uint mask = 0xFFFFFFFFU >> (32U - 8U * texel_bytes / channels);
        [loop]
        for (uint i = 0U; i < 4U / texel_bytes && first + i < row_texels; i++) {
            uint bits = word >> (8U * texel_bytes * i);
            target[get_texel_position(first + i, y)] = uint4(bits, bits >> 8, 0U, 0U) & mask;
        }
    }
#endif
}

#include "kernels.h"

[numthreads(64, 1, 1)]
void pack(uint3 group_id : SV_GroupID, uint3 thread_id : SV_GroupThreadID)
{
    t = thread_id.x;
    group = group_id.xy;
    pack_tile();
}

[numthreads(64, 1, 1)]
void unpack(uint3 group_id : SV_GroupID, uint3 thread_id : SV_GroupThreadID)
{
    t = thread_id.x;
    group = group_id.xy;
    gathered = 0U;
    SYNC;
    unpack_tile();
    SYNC;
    uint x = TILE_X * TILE_WIDTH + t;
    uint end = gathered != 0U && x < params.width ? min((TILE_Y + 1U) * TILE_HEIGHT, params.height) : 0U;
    [loop]
    for (uint y = TILE_Y * TILE_HEIGHT; y < end; y++)
        store_gathered(x, (params.flags & FLAG_FLIP) != 0U ? params.height - 1U - y : y);
}
