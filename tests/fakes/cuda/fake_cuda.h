/* A fake CUDA runtime with two GPUs, whose memory is host memory. It runs all work synchronously,
 * and rejects an access that the real runtime would not allow. */
#ifndef TEST_FAKES_CUDA_FAKE_CUDA_H
#define TEST_FAKES_CUDA_FAKE_CUDA_H

constexpr int FAKE_GPU_COUNT = 2;

/* Tests may set any field. Each table is indexed by the GPU that makes an access, and then by the
 * GPU that owns the memory. */
typedef struct fake_cuda_state {
    int driver_version; /* In the encoding of CUDART_VERSION. 0 means that there is no driver. */
    bool is_peer_access_denied[FAKE_GPU_COUNT][FAKE_GPU_COUNT];
    bool is_peer_access_enabled[FAKE_GPU_COUNT][FAKE_GPU_COUNT];
    /* Each copy or kernel writes one incorrect byte, and reports no error. */
    bool corrupts_peer_reads[FAKE_GPU_COUNT][FAKE_GPU_COUNT];
    bool has_faulted; /* Every event reports cudaErrorIllegalAddress. */
} fake_cuda_state;

extern fake_cuda_state fake_cuda;

/* Returns the number of device allocations and host registrations that are not yet released. */
int get_fake_allocation_count(void);

#endif
