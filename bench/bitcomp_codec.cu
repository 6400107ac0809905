#include "bitcomp_codec.h"

#include <nvcomp/native/bitcomp.h>

int bitcomp_create_plan(const bitcomp_plan_desc *desc, bitcomp_plan **out_plan)
{
    bitcompResult_t result = bitcompCreatePlan(
        out_plan, desc->frame_size,
        desc->has_32_bit_elements ? BITCOMP_UNSIGNED_32BIT : BITCOMP_UNSIGNED_8BIT,
        BITCOMP_LOSSLESS, desc->is_sparse ? BITCOMP_SPARSE_ALGO : BITCOMP_DEFAULT_ALGO);
    if (result == BITCOMP_SUCCESS)
        result = bitcompSetStream(*out_plan, desc->stream);
    if (result == BITCOMP_SUCCESS && desc->writes_to_host)
        result = bitcompAccelerateRemoteCompression(*out_plan);
    return result;
}

int bitcomp_destroy_plan(bitcomp_plan *plan)
{
    return bitcompDestroyPlan(plan);
}

size_t bitcomp_get_max_packet_size(size_t frame_size)
{
    return bitcompMaxBuflen(frame_size);
}

int bitcomp_compress(bitcomp_plan *plan, const void *frame, void *packet)
{
    return bitcompCompressLossless(plan, frame, packet);
}

int bitcomp_decompress(bitcomp_plan *plan, const void *packet, void *frame)
{
    return bitcompUncompress(plan, packet, frame);
}

int bitcomp_query_packet_size(const void *packet, size_t *out_size, cudaStream_t stream)
{
    return bitcompGetCompressedSizeAsync(packet, out_size, stream);
}

constexpr unsigned BLOCK_SIZE = 256;

static unsigned get_block_count(size_t size)
{
    return static_cast<unsigned>((size / sizeof(uint4) + BLOCK_SIZE - 1) / BLOCK_SIZE);
}

static __device__ size_t get_vector_index()
{
    return size_t{blockIdx.x} * BLOCK_SIZE + threadIdx.x;
}

static __device__ uint4 compute_xor(uint4 a, uint4 b)
{
    return {a.x ^ b.x, a.y ^ b.y, a.z ^ b.z, a.w ^ b.w};
}

static __device__ bool is_nonzero(uint4 vector)
{
    return (vector.x | vector.y | vector.z | vector.w) != 0;
}

/* Both kernels skip the memory accesses that unchanged pixels do not need. */

static __global__ void encode_delta_vector(const uint4 *frame, uint4 *previous, uint4 *delta,
                                           size_t vector_count)
{
    size_t index = get_vector_index();
    if (index >= vector_count)
        return;
    uint4 current = frame[index];
    uint4 difference = compute_xor(current, previous[index]);
    delta[index] = difference;
    if (is_nonzero(difference))
        previous[index] = current;
}

static __global__ void apply_delta_vector(uint4 *frame, const uint4 *delta, size_t vector_count)
{
    size_t index = get_vector_index();
    if (index >= vector_count)
        return;
    uint4 difference = delta[index];
    if (is_nonzero(difference))
        frame[index] = compute_xor(frame[index], difference);
}

cudaError_t encode_xor_delta(const void *frame, void *previous, void *delta, size_t size,
                             cudaStream_t stream)
{
    encode_delta_vector<<<get_block_count(size), BLOCK_SIZE, 0, stream>>>(
        static_cast<const uint4 *>(frame), static_cast<uint4 *>(previous),
        static_cast<uint4 *>(delta), size / sizeof(uint4));
    return cudaGetLastError();
}

cudaError_t apply_xor_delta(void *frame, const void *delta, size_t size, cudaStream_t stream)
{
    apply_delta_vector<<<get_block_count(size), BLOCK_SIZE, 0, stream>>>(
        static_cast<uint4 *>(frame), static_cast<const uint4 *>(delta), size / sizeof(uint4));
    return cudaGetLastError();
}
