/* Transfers between two CUDA devices with nvCOMP's Bitcomp, through pinned host memory. The method
 * tries each configuration on the clip when it opens, and keeps the fastest. Its waits spin, which
 * is CUDA's default. */
#include "bitcomp_codec.h"
#include "cuda_status.h"
#include "method.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texferry/cuda.h>

/* The values of `transfer_method.variant`. */
enum : uint32_t {
    VARIANT_FRAME,
    VARIANT_XOR
};

/* A configuration is a set of these. Without the last two, Bitcomp's kernels access the host memory
 * themselves. */
enum : uint32_t {
    CONFIG_32_BIT = 1 << 0,
    CONFIG_SPARSE = 1 << 1,
    CONFIG_COPY_TO_HOST = 1 << 2,
    CONFIG_COPY_FROM_HOST = 1 << 3,
    CONFIG_COUNT = 1 << 4,
};

constexpr size_t TRIAL_FRAME_COUNT = 16;

typedef struct nvcomp_side {
    int device;
    cudaStream_t stream;
    bitcomp_plan *plan;
    void *packet, *delta; /* In the device's memory. */
} nvcomp_side;

typedef struct host_slot {
    void *packet;
    size_t *packet_size;
    cudaEvent_t packet_written, send_finished; /* The latter includes writing `packet_size`. */
} host_slot;

typedef struct nvcomp_state {
    method_state base;
    uint32_t config;
    size_t frame_size; /* Includes the padding of each row. */
    nvcomp_side from, to;
    host_slot slots[RING_DEPTH];
    void *previous_frame; /* On the source device. */
    txf_image *target;
} nvcomp_state;

static void require_bitcomp_success(int result)
{
    if (result != 0)
        exit_with_error("an nvCOMP call failed with bitcompResult_t %d", result);
}

static void send_frame(method_state *base, uint32_t frame_index)
{
    const nvcomp_state *state = (nvcomp_state *)base;
    const nvcomp_side *from = &state->from;
    const host_slot *slot = &state->slots[base->sent_count % RING_DEPTH];
    const void *input = txf_cuda_pointer(base->workload->images[frame_index]);
    require_cuda_success(cudaSetDevice(from->device));
    if (base->method->variant == VARIANT_XOR) {
        require_cuda_success(encode_xor_delta(input, state->previous_frame, from->delta,
                                              state->frame_size, from->stream));
        input = from->delta;
    }
    if (state->config & CONFIG_COPY_TO_HOST) {
        require_bitcomp_success(bitcomp_compress(from->plan, input, from->packet));
        require_bitcomp_success(
            bitcomp_query_packet_size(from->packet, slot->packet_size, from->stream));
        require_cuda_success(cudaStreamSynchronize(from->stream));
        require_cuda_success(cudaMemcpyAsync(slot->packet, from->packet, *slot->packet_size,
                                             cudaMemcpyDeviceToHost, from->stream));
        require_cuda_success(cudaEventRecord(slot->packet_written, from->stream));
    } else {
        require_bitcomp_success(bitcomp_compress(from->plan, input, slot->packet));
        require_cuda_success(cudaEventRecord(slot->packet_written, from->stream));
        require_bitcomp_success(
            bitcomp_query_packet_size(slot->packet, slot->packet_size, from->stream));
    }
    require_cuda_success(cudaEventRecord(slot->send_finished, from->stream));
}

static void finish_sending(method_state *base)
{
    require_cuda_success(cudaStreamSynchronize(((nvcomp_state *)base)->from.stream));
}

static void receive_frame(method_state *base)
{
    const nvcomp_state *state = (nvcomp_state *)base;
    const nvcomp_side *to = &state->to;
    const host_slot *slot = &state->slots[base->received_count % RING_DEPTH];
    const void *packet = slot->packet;
    require_cuda_success(cudaSetDevice(to->device));
    require_cuda_success(cudaStreamWaitEvent(to->stream, slot->packet_written, 0));
    if (state->config & CONFIG_COPY_FROM_HOST) {
        /* A sender that copies has already waited for `packet_size`. */
        if (!(state->config & CONFIG_COPY_TO_HOST))
            require_cuda_success(cudaEventSynchronize(slot->send_finished));
        require_cuda_success(cudaMemcpyAsync(to->packet, packet, *slot->packet_size,
                                             cudaMemcpyHostToDevice, to->stream));
        packet = to->packet;
    }
    void *target = txf_cuda_pointer(state->target);
    bool is_xor = base->method->variant == VARIANT_XOR;
    require_bitcomp_success(bitcomp_decompress(to->plan, packet, is_xor ? to->delta : target));
    if (is_xor)
        require_cuda_success(apply_xor_delta(target, to->delta, state->frame_size, to->stream));
}

static void finish_receiving(method_state *base)
{
    const nvcomp_state *state = (nvcomp_state *)base;
    const host_slot *slot = &state->slots[(base->received_count - 1) % RING_DEPTH];
    require_cuda_success(cudaEventSynchronize(slot->send_finished));
    base->transferred_bytes = *slot->packet_size;
    require_cuda_success(cudaStreamSynchronize(state->to.stream));
}

static void read_back_frame(method_state *base, uint8_t *out_pixels)
{
    workload_download_image(base->workload, ((nvcomp_state *)base)->target, out_pixels);
}

/* Replaces the plan of `side`, and zeroes `reference_frame`, to which the first delta refers. */
static void configure_side(const nvcomp_state *state, nvcomp_side *side, void *reference_frame)
{
    bitcomp_plan_desc desc = {.frame_size = state->frame_size,
                              .has_32_bit_elements = state->config & CONFIG_32_BIT,
                              .is_sparse = state->config & CONFIG_SPARSE,
                              .writes_to_host =
                                  side == &state->from && !(state->config & CONFIG_COPY_TO_HOST),
                              .stream = side->stream};
    require_cuda_success(cudaSetDevice(side->device));
    if (side->plan)
        require_bitcomp_success(bitcomp_destroy_plan(side->plan));
    require_bitcomp_success(bitcomp_create_plan(&desc, &side->plan));
    require_cuda_success(cudaMemsetAsync(reference_frame, 0, state->frame_size, side->stream));
    require_cuda_success(cudaDeviceSynchronize());
}

static void apply_config(nvcomp_state *state, uint32_t config)
{
    state->config = config;
    state->base.sent_count = state->base.received_count = 0;
    configure_side(state, &state->from, state->previous_frame);
    configure_side(state, &state->to, txf_cuda_pointer(state->target));
}

/* Returns the median latency of the current configuration, or infinity if its pixels are wrong. */
static double time_config(method_state *base)
{
    const video_clip *clip = base->workload->clip;
    double latencies_ms[TRIAL_FRAME_COUNT];
    for (size_t i = 0; i < TRIAL_FRAME_COUNT; i++) {
        double start_ms = get_time_ms();
        send_frame(base, clip_get_frame_index(clip, i));
        base->sent_count++;
        receive_frame(base);
        base->received_count++;
        finish_receiving(base);
        latencies_ms[i] = get_time_ms() - start_ms;
    }
    const uint8_t *expected = clip->frames[clip_get_frame_index(clip, TRIAL_FRAME_COUNT - 1)];
    uint8_t *actual = allocate_zeroed(clip_get_frame_size(clip));
    read_back_frame(base, actual);
    bool is_exact = memcmp(actual, expected, clip_get_frame_size(clip)) == 0;
    free(actual);
    return is_exact ? sort_and_get_median(latencies_ms, TRIAL_FRAME_COUNT) : INFINITY;
}

static void select_fastest_config(nvcomp_state *state)
{
    uint32_t best_config = 0;
    uint32_t exact_count = 0;
    double best_ms = INFINITY;
    for (uint32_t config = 0; config < CONFIG_COUNT; config++) {
        apply_config(state, config);
        double latency_ms = time_config(&state->base);
        exact_count += latency_ms < INFINITY;
        if (latency_ms < best_ms) {
            best_ms = latency_ms;
            best_config = config;
        }
    }
    apply_config(state, best_config);
    fprintf(stderr,
            "%s on %s: the fastest of %u exact configurations is %s, %s, %s download, %s upload\n",
            state->base.method->name, state->base.workload->clip->name, exact_count,
            best_config & CONFIG_32_BIT ? "32-bit" : "8-bit",
            best_config & CONFIG_SPARSE ? "sparse" : "dense",
            best_config & CONFIG_COPY_TO_HOST ? "copied" : "direct",
            best_config & CONFIG_COPY_FROM_HOST ? "copied" : "direct");
}

/* Leaves `device` current. */
static void create_side(nvcomp_side *side, int device, size_t frame_size)
{
    side->device = device;
    require_cuda_success(cudaSetDevice(device));
    require_cuda_success(cudaStreamCreateWithFlags(&side->stream, cudaStreamNonBlocking));
    require_cuda_success(cudaMalloc(&side->packet, bitcomp_get_max_packet_size(frame_size)));
    require_cuda_success(cudaMalloc(&side->delta, frame_size));
}

static void *allocate_pinned(size_t size)
{
    void *memory = nullptr;
    require_cuda_success(cudaHostAlloc(&memory, size, cudaHostAllocPortable | cudaHostAllocMapped));
    return memory;
}

static bool open_method(method_state *base, txf_error *error)
{
    nvcomp_state *state = (nvcomp_state *)base;
    const transfer_workload *workload = base->workload;
    const txf_cuda_context *from = txf_cuda_get_context(workload->from);
    const txf_cuda_context *to = txf_cuda_get_context(workload->to);
    if (!from || !to)
        return false;
    state->target = workload_create_target(workload);
    size_t from_pitch = txf_image_get_desc(workload->images[0])->pitch;
    size_t to_pitch = txf_image_get_desc(state->target)->pitch;
    if (from_pitch != to_pitch || from_pitch % 16 != 0) {
        txf_set_error(error, TXF_ERROR_UNSUPPORTED,
                      "the pitches must be equal multiples of 16, but are %zu and %zu", from_pitch,
                      to_pitch);
        txf_image_destroy(state->target);
        return false;
    }
    state->frame_size = from_pitch * workload->clip->height;
    create_side(&state->to, to->device, state->frame_size);
    create_side(&state->from, from->device, state->frame_size);
    require_cuda_success(cudaMalloc(&state->previous_frame, state->frame_size));
    for (host_slot *slot = state->slots; slot < state->slots + RING_DEPTH; slot++) {
        slot->packet = allocate_pinned(bitcomp_get_max_packet_size(state->frame_size));
        slot->packet_size = allocate_pinned(sizeof *slot->packet_size);
        require_cuda_success(
            cudaEventCreateWithFlags(&slot->packet_written, cudaEventDisableTiming));
        require_cuda_success(
            cudaEventCreateWithFlags(&slot->send_finished, cudaEventDisableTiming));
    }
    select_fastest_config(state);
    return true;
}

static void destroy_side(const nvcomp_side *side)
{
    require_cuda_success(cudaSetDevice(side->device));
    require_bitcomp_success(bitcomp_destroy_plan(side->plan));
    require_cuda_success(cudaFree(side->packet));
    require_cuda_success(cudaFree(side->delta));
    require_cuda_success(cudaStreamDestroy(side->stream));
}

static void close_method(method_state *base)
{
    const nvcomp_state *state = (nvcomp_state *)base;
    destroy_side(&state->to);
    destroy_side(&state->from);
    require_cuda_success(cudaFree(state->previous_frame));
    for (const host_slot *slot = state->slots; slot < state->slots + RING_DEPTH; slot++) {
        require_cuda_success(cudaFreeHost(slot->packet));
        require_cuda_success(cudaFreeHost(slot->packet_size));
        require_cuda_success(cudaEventDestroy(slot->packet_written));
        require_cuda_success(cudaEventDestroy(slot->send_finished));
    }
    txf_image_destroy(state->target);
}

#define NVCOMP_METHOD(method_name, method_variant)                                                 \
    {.name = (method_name),                                                                        \
     .state_size = sizeof(nvcomp_state),                                                           \
     .variant = (method_variant),                                                                  \
     .supports_all_formats = true,                                                                 \
     .open = open_method,                                                                          \
     .send = send_frame,                                                                           \
     .finish_sending = finish_sending,                                                             \
     .receive = receive_frame,                                                                     \
     .finish_receiving = finish_receiving,                                                         \
     .read_back = read_back_frame,                                                                 \
     .close = close_method}

const transfer_method nvcomp_method = NVCOMP_METHOD("nvcomp", VARIANT_FRAME);
const transfer_method nvcomp_xor_method = NVCOMP_METHOD("nvcomp-xor", VARIANT_XOR);
