/* The C definitions for the kernels' source. */
#include "backends/cpu/kernels.h"

#include <string.h>

typedef struct chunk {
    uint32_t x, y, z, w;
} chunk;

#define FUNCTION static TXF_ALWAYS_INLINE
#define UNROLL TXF_UNROLL
#define KERNEL(name) FUNCTION void name(CONTEXT uint32_t group_x, uint32_t group_y)
#define EACH_THREAD(t) for (uint32_t t = 0; (t) < TILE_BLOCKS; (t)++)
#define FIRST_THREAD true
#define SYNC (void)0
#define PRIVATE(type, name, count) type name[TILE_BLOCKS][count]
#define THREAD_LOCAL(name) (name)[t]
#define GROUP_X group_x
#define GROUP_Y group_y
#define ATOMIC_ADD(word, amount) (((word) += (amount)) - (amount))
#define SHARED_OR(word, bits) ((word) |= (bits))
#define CAN_ACCESS(address, bytes) ((void)(address), true)
#define LOAD(value, address) memcpy(&(value), address, sizeof(value))
#define STORE(address, value) memcpy(address, &(value), sizeof(value))

FUNCTION chunk make_chunk(uint32_t x, uint32_t y, uint32_t z, uint32_t w)
{
    return (chunk){x, y, z, w};
}

FUNCTION uint32_t get_bit_width(uint32_t value)
{
    return TXF_HIGHEST_BIT(2 * value + 1);
}

#include "shaders/codec/linear_access.h"

#include "shaders/codec/kernels.h"

/* `launch` is passed by value, so that nothing can alias it and its fields stay in registers. */
#define RUN_GROUPS(name)                                                                           \
    static void run_##name(txf_launch launch, uint32_t groups_x, uint32_t groups_y)                \
    {                                                                                              \
        struct txf_shared_memory group_memory;                                                     \
        for (uint32_t y = 0; y < groups_y; y++) {                                                  \
            for (uint32_t x = 0; x < groups_x; x++)                                                \
                name(&launch, &group_memory, x, y);                                                \
        }                                                                                          \
    }
TXF_KERNELS(RUN_GROUPS)

void txf_cpu_run_kernel(txf_kernel kernel, const txf_launch *launch, uint32_t groups_x,
                        uint32_t groups_y)
{
#define ENTRY(name) run_##name,
    static void (*const kernels[])(txf_launch, uint32_t, uint32_t) = {TXF_KERNELS(ENTRY)};
    kernels[kernel](*launch, groups_x, groups_y);
}
