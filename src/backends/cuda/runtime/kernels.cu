/* The CUDA definitions for the kernels' source. */
#include "backends/cuda/runtime/runtime.h"

typedef uint4 chunk;

#define FUNCTION static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define KERNEL(name) FUNCTION void name(CONTEXT uint32_t t)
#define EACH_THREAD(t)
#define FIRST_THREAD (t == 0U)
#define SYNC __syncthreads()
#define PRIVATE(type, name, count) type name[count]
#define THREAD_LOCAL(name) name
#define GROUP_X blockIdx.x
#define GROUP_Y blockIdx.y
#define ATOMIC_ADD(word, amount) atomicAdd(&(word), amount)
#define SHARED_OR(word, bits) atomicOr(&(word), bits)
#define CAN_ACCESS(address, bytes) (reinterpret_cast<uintptr_t>(address) % (bytes) == 0)
#define LOAD(value, address) load_value(value, address)
#define STORE(address, value) (*reinterpret_cast<decltype(value) *>(address) = (value))
#define make_chunk make_uint4

template <typename T> FUNCTION void load_value(T &value, const uint8_t *address)
{
    value = *reinterpret_cast<const T *>(address);
}

FUNCTION uint32_t get_bit_width(uint32_t value)
{
    return 32U - __clz(value);
}

#include "shaders/codec/linear_access.h"

#include "shaders/codec/kernels.h"

#define DEFINE(name)                                                                               \
    static __global__ void __launch_bounds__(TILE_BLOCKS) run_##name(const txf_launch launch)      \
    {                                                                                              \
        __shared__ txf_shared_memory group_memory;                                                 \
        name(&launch, &group_memory, threadIdx.x);                                                 \
    }
TXF_KERNELS(DEFINE)

cudaError_t txf_cuda_launch(int kernel, const txf_launch *launch, uint32_t groups_x,
                            uint32_t groups_y, cudaStream_t stream)
{
#define ENTRY(name) reinterpret_cast<const void *>(run_##name),
    const void *const kernels[] = {TXF_KERNELS(ENTRY)};
    void *arguments[] = {const_cast<txf_launch *>(launch)};
    return cudaLaunchKernel(kernels[kernel], dim3(groups_x, groups_y), dim3(TILE_BLOCKS), arguments,
                            0, stream);
}
