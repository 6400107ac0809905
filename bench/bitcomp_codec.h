/* nvCOMP's Bitcomp, whose header is C++, and the kernels that XOR a frame with the previous one.
 * This uses the native interface, because the batched one synchronizes before it decompresses.
 *
 * A function that returns int returns a bitcompResult_t, which is 0 on success. Work is queued on
 * a stream of the current CUDA device. */
#ifndef BENCH_BITCOMP_CODEC_H
#define BENCH_BITCOMP_CODEC_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bitcompContext bitcomp_plan;

typedef struct bitcomp_plan_desc {
    size_t frame_size;
    bool has_32_bit_elements; /* Otherwise the elements are bytes. */
    bool is_sparse;
    bool writes_to_host; /* The plan compresses to pinned host memory. */
    cudaStream_t stream;
} bitcomp_plan_desc;

int bitcomp_create_plan(const bitcomp_plan_desc *desc, bitcomp_plan **out_plan);
int bitcomp_destroy_plan(bitcomp_plan *plan);
size_t bitcomp_get_max_packet_size(size_t frame_size);
int bitcomp_compress(bitcomp_plan *plan, const void *frame, void *packet);
int bitcomp_decompress(bitcomp_plan *plan, const void *packet, void *frame);
/* `out_size` must be accessible to the device. */
int bitcomp_query_packet_size(const void *packet, size_t *out_size, cudaStream_t stream);

/* For these two, `size` and every address are multiples of 16. */

/* Sets `delta` to `frame` XOR `previous`, and then `previous` to `frame`. */
cudaError_t encode_xor_delta(const void *frame, void *previous, void *delta, size_t size,
                             cudaStream_t stream);

/* Sets `frame` to `frame` XOR `delta`. */
cudaError_t apply_xor_delta(void *frame, const void *delta, size_t size, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
