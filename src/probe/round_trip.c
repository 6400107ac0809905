#include "probe/round_trip.h"

#include "registry/backends.h"
#include "registry/helper_device.h"
#include "stream/pipeline.h"
#include "stream/ring.h"

#include <string.h>

/* Both are odd, so that the pattern has partial tiles and partial blocks. */
constexpr uint32_t PATTERN_WIDTH = 131;
constexpr uint32_t PATTERN_HEIGHT = 19;

typedef struct probe_state {
    txf_device *cpu;
    uint32_t sent_pixels[PATTERN_HEIGHT][PATTERN_WIDTH];
    uint32_t returned_pixels[PATTERN_HEIGHT][PATTERN_WIDTH];
    txf_image *sent_image, *returned_image;
    txf_image *device_images[2];
    txf_buffer *shared_memory;
} probe_state;

/* A ring that, like a publisher, asks the sender to write tiles at fixed offsets in
 * shared memory. */
typedef struct shared_memory_ring {
    txf_ring base;
    txf_slot_writer writer;
    txf_slot_queue_ops ops;
    txf_buffer *memory;
} shared_memory_ring;

static txf_result prepare_shared_write(txf_slot_queue *queue, txf_slot *slot,
                                       const txf_frame_header *header, txf_write_params *params,
                                       txf_error *error)
{
    params->external_memory = ((shared_memory_ring *)queue)->memory;
    params->flags = FLAG_FIXED_OFFSETS;
    return txf_ring_writer.prepare_write(queue, slot, header, params, error);
}

static txf_slot_queue *create_shared_memory_ring(const txf_stream_config *config,
                                                 txf_buffer *memory, txf_error *error)
{
    shared_memory_ring *ring = txf_ring_create_extended(sizeof *ring, nullptr, config, error);
    if (!ring)
        return nullptr;
    ring->memory = memory;
    ring->writer = txf_ring_writer;
    ring->writer.prepare_write = prepare_shared_write;
    ring->ops = (txf_slot_queue_ops){.writer = &ring->writer, .reader = &txf_ring_reader};
    ring->base.base.ops = &ring->ops;
    return &ring->base.base;
}

/* `shared_memory` may be null. */
static txf_result copy_image(txf_image *to, txf_image *from, txf_route route,
                             txf_buffer *shared_memory, txf_error *error)
{
    txf_stream_config config = {.from = from->object.device,
                                .to = to->object.device,
                                .depth = 1,
                                .routes = route,
                                .has_independent_frames = true};
    txf_slot_queue *queue = shared_memory ? create_shared_memory_ring(&config, shared_memory, error)
                                          : txf_ring_create(&config, error);
    txf_pipeline pipeline;
    TXF_TRY(txf_pipeline_init(&pipeline, queue, error));
    txf_image_access destination = txf_access_whole_image(to);
    txf_image_access source = txf_access_whole_image(from);
    txf_result result = txf_pipeline_copy(&pipeline, &destination, &source, error);
    txf_pipeline_destroy(&pipeline);
    return result;
}

/* The first column of tiles is noise, which is sent raw, and the rest is a gradient, which is
 * packed. The seed changes on every call, so that data left by an earlier probe cannot pass. */
static void draw_pattern(probe_state *state)
{
    uint32_t seed = (uint32_t)txf_get_time_ns();
    uint32_t noise = seed;
    for (uint32_t y = 0; y < PATTERN_HEIGHT; y++) {
        for (uint32_t x = 0; x < PATTERN_WIDTH; x++) {
            noise = (noise ^ noise >> 15) * 0x2C1B3C6DU + 1;
            state->sent_pixels[y][x] =
                x < TILE_WIDTH ? noise : seed + x * 0x01020301U + y * 0x00050007U;
        }
    }
}

static txf_result create_image(txf_device *device, void *pixels, txf_image **image,
                               txf_error *error)
{
    txf_image_desc desc = {.width = PATTERN_WIDTH, .height = PATTERN_HEIGHT, .pixels = pixels};
    return txf_image_allocate_in_task(device, &desc, image, error);
}

static txf_result create_resources(probe_state *state, const txf_round_trip *round_trip,
                                   txf_error *error)
{
    TXF_TRY(txf_open_cpu_device(&state->cpu, error));
    TXF_TRY(create_image(state->cpu, state->sent_pixels, &state->sent_image, error));
    TXF_TRY(create_image(state->cpu, state->returned_pixels, &state->returned_image, error));
    TXF_TRY(create_image(round_trip->device, nullptr, &state->device_images[0], error));
    if (round_trip->second_device)
        TXF_TRY(create_image(round_trip->second_device, nullptr, &state->device_images[1], error));
    if (!round_trip->returns_through_shared_memory)
        return TXF_OK;
    txf_frame_shape shape = {1, {{PATTERN_WIDTH, PATTERN_HEIGHT, TXF_FORMAT_RGBA8}}};
    return txf_host_memory_create(txf_get_packet_layout(&shape).size, true, &state->shared_memory,
                                  error);
}

static void release_resources(probe_state *state)
{
    txf_image_release_and_wait(state->sent_image);
    txf_image_release_and_wait(state->returned_image);
    txf_image_release_and_wait(state->device_images[0]);
    txf_image_release_and_wait(state->device_images[1]);
    txf_buffer_release(&state->shared_memory);
    if (state->cpu)
        txf_device_release(state->cpu);
}

static txf_result transfer_pattern(probe_state *state, const txf_round_trip *round_trip,
                                   txf_error *error)
{
    TXF_TRY(create_resources(state, round_trip, error));
    txf_route cpu_route = round_trip->second_device ? TXF_ROUTE_STAGED : round_trip->route;
    txf_image *last_image = state->device_images[round_trip->second_device ? 1 : 0];
    draw_pattern(state);
    TXF_TRY(copy_image(state->device_images[0], state->sent_image, cpu_route, nullptr, error));
    if (round_trip->second_device)
        TXF_TRY(copy_image(last_image, state->device_images[0], round_trip->route, nullptr, error));
    return copy_image(state->returned_image, last_image, cpu_route, state->shared_memory, error);
}

txf_probe_result txf_run_round_trip(const txf_round_trip *round_trip)
{
    probe_state state = {};
    txf_probe_result result = {};
    result.error.code = transfer_pattern(&state, round_trip, &result.error);
    result.has_wrong_pixels =
        result.error.code == TXF_OK &&
        memcmp(state.sent_pixels, state.returned_pixels, sizeof state.sent_pixels) != 0;
    if (result.has_wrong_pixels)
        txf_set_error(&result.error, TXF_ERROR_DRIVER,
                      "a test pattern came back with wrong pixels");
    release_resources(&state);
    return result;
}
