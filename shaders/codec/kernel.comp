#version 430
// The GLSL definitions for kernels.h, for both Vulkan and GL. ENTRY is the kernel to build, and
// VARIANT is a txf_shader_variant.
#define IMAGE_32_BIT 0
#define IMAGE_64_BIT 1
#define BUFFER 2

#ifdef VULKAN
#extension GL_EXT_control_flow_attributes : require
#define UNROLL [[unroll]]
#define IMAGE_BINDING 5
#else
#pragma optionNV(unroll all)
#define UNROLL
#define IMAGE_BINDING 0
#endif

#define uint32_t uint
#include "shared_memory.h"

layout(local_size_x = 64) in;
layout(std430, binding = 0) restrict buffer Payload { uvec4 payload[]; };
layout(std430, binding = 1) restrict buffer TileTable { uint tile_table[]; };
layout(std430, binding = 2) restrict buffer ReferenceFrame { uvec4 reference_frame[]; };
layout(std430, binding = 3) restrict buffer TileState { uint tile_state[]; };
shared txf_shared_memory group_memory;

#if VARIANT == BUFFER
layout(std430, binding = 4) restrict buffer Pixels { uint words[]; };
#elif VARIANT == IMAGE_64_BIT
layout(binding = IMAGE_BINDING, rgba16ui) uniform restrict uimage2D image;
#else
layout(binding = IMAGE_BINDING, r32ui) uniform restrict uimage2D image;
#endif

#ifdef VULKAN
layout(push_constant) uniform Push { txf_kernel_params params; };
#else
layout(location = 0) uniform uint raw[13];
txf_kernel_params params;
#endif

#define FUNCTION
#define INOUT inout
#define KERNEL(name) void name()
#define EACH_THREAD(t)
#define FIRST_THREAD (t == 0U)
#define SYNC memoryBarrierShared(); barrier()
#define PRIVATE(type, name, count) type name[count]
#define THREAD_LOCAL(name) name
#define CONTEXT
#define WITH_CONTEXT

#define t gl_LocalInvocationIndex
#define GROUP_X gl_WorkGroupID.x
#define GROUP_Y gl_WorkGroupID.y
#define PARAMS params
#define SHARED(member) group_memory.member
#define PAYLOAD(i) payload[i]
#define TILE_TABLE(i) tile_table[i]
#define REFERENCE_FRAME(i) reference_frame[i]
#define TILE_STATE(i) tile_state[i]
#define ATOMIC_ADD atomicAdd
#define SHARED_OR atomicOr

#define chunk uvec4
#define make_chunk uvec4
#define min_u32 min

uint get_bit_width(uint value)
{
    return uint(findMSB(value) + 1);
}

#define LOAD_CHUNK(x, y, pixels) false
#define STORE_CHUNK(x, y, pixels) false

uint load_word(uint x, uint y)
{
#if VARIANT == BUFFER
    return words[(params.origin_y + y) * params.pitch + params.origin_x + x];
#elif VARIANT == IMAGE_64_BIT
    uvec4 pixel = imageLoad(image, ivec2(params.origin_x + x / 2U, params.origin_y + y));
    return x % 2U == 0U ? pixel.x | pixel.y << 16 : pixel.z | pixel.w << 16;
#else
    return imageLoad(image, ivec2(params.origin_x + x, params.origin_y + y)).x;
#endif
}

/* Stores are much faster when adjacent threads write adjacent pixels. Words are therefore
 * gathered in shared memory, where the packed tile is no longer needed, and stored at the end. */
#define GATHERED(x, y) group_memory.words[(y) % TILE_HEIGHT * TILE_WIDTH + (x) % TILE_WIDTH]
shared bool gathered;

void store_word(uint x, uint y, uint word)
{
    GATHERED(x, y) = word;
    gathered = true;
}

#include "kernels.h"

void store_gathered(uint x, uint y)
{
    if (x >= params.width || y >= params.height)
        return;
    uint row = (params.flags & FLAG_FLIP) != 0U ? params.height - 1U - y : y;
    uint word = GATHERED(x, row);
#if VARIANT == BUFFER
    words[(params.origin_y + row) * params.pitch + params.origin_x + x] = word;
#elif VARIANT == IMAGE_64_BIT
    uint next = GATHERED(x + 1U, row);
    if (x % 2U == 0U)
        imageStore(image, ivec2(params.origin_x + x / 2U, params.origin_y + row),
                   uvec4(word & 0xFFFFU, word >> 16, next & 0xFFFFU, next >> 16));
#else
    imageStore(image, ivec2(params.origin_x + x, params.origin_y + row), uvec4(word));
#endif
}

#define JOIN(a, b) a##b
#define STORES(kernel) JOIN(STORES_, kernel)
#define STORES_pack_tile false
#define STORES_read_rows false
#define STORES_move_tile false
#define STORES_unpack_tile true
#define STORES_write_rows true

void main()
{
#ifndef VULKAN
    params = txf_kernel_params(raw[0], raw[1], raw[2], raw[3], raw[4], raw[5], raw[6], raw[7],
                               raw[8], raw[9], raw[10], raw[11], raw[12]);
#endif
    if (!STORES(ENTRY)) {
        ENTRY();
        return;
    }
    gathered = false;
    SYNC;
    ENTRY();
    SYNC;
    if (gathered) {
        UNROLL
        for (uint i = 0U; i < TILE_HEIGHT; i++)
            store_gathered(TILE_X * TILE_WIDTH + t, TILE_Y * TILE_HEIGHT + i);
    }
}
