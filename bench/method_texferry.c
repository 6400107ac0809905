/* The methods that use a texferry stream within one process. `variant` is the set of routes. */
#include "devices.h"
#include "fatal.h"
#include "method.h"

typedef struct stream_state {
    method_state base;
    txf_stream *stream;
    txf_image *image_to_send;
    txf_frame received_frame;
} stream_state;

static bool open_stream(method_state *base, txf_error *error)
{
    stream_state *state = (stream_state *)base;
    txf_stream_desc desc = {.from = base->workload->from,
                            .to = base->workload->to,
                            .routes = base->method->variant,
                            .depth = RING_DEPTH,
                            .cpu_copy = base->method == &cpu_copy_method};
    /* Most pairs lack the routes in GPU memory, so those failures are left to `texferry check`. */
    state->stream = txf_stream_open(&desc, desc.routes & HOST_MEMORY_ROUTES ? error : nullptr);
    return state->stream != nullptr;
}

static void call_for_device(method_state *base, txf_device *device, void (*function)(void *user))
{
    if (base->method == &guest_method)
        call_as_application(device, function, base);
    else
        function(base);
}

static void time_send_call(void *user)
{
    stream_state *state = user;
    uint64_t start_ns = txf_now_ns();
    require_ok(
        txf_stream_send(state->stream, state->image_to_send, nullptr, TIMEOUT_MS, &last_error));
    state->base.send_call_ms = (double)(txf_now_ns() - start_ns) / 1e6;
}

static void send_frame(method_state *base, uint32_t frame_index)
{
    ((stream_state *)base)->image_to_send = base->workload->images[frame_index];
    call_for_device(base, base->workload->from, time_send_call);
}

static void finish_sending(method_state *base)
{
    wait_for_device(base->workload->from);
}

static void time_acquire_call(void *user)
{
    stream_state *state = user;
    uint64_t start_ns = txf_now_ns();
    txf_stream_release(state->stream);
    require_ok(txf_stream_acquire(state->stream, &state->received_frame, nullptr, TIMEOUT_MS,
                                  &last_error));
    state->base.acquire_call_ms = (double)(txf_now_ns() - start_ns) / 1e6;
}

static void receive_frame(method_state *base)
{
    const stream_state *state = (stream_state *)base;
    call_for_device(base, base->workload->to, time_acquire_call);
    base->transferred_bytes = state->received_frame.bytes;
    base->route = state->received_frame.route;
}

static void finish_receiving(method_state *base)
{
    wait_for_device(base->workload->to);
}

static void read_back_frame(method_state *base, uint8_t *out_pixels)
{
    workload_download_image(base->workload, ((stream_state *)base)->received_frame.image,
                            out_pixels);
}

static void close_stream(method_state *base)
{
    txf_stream_close(((stream_state *)base)->stream);
}

#define STREAM_METHOD(method_name, routes)                                                         \
    {.name = (method_name),                                                                        \
     .state_size = sizeof(stream_state),                                                           \
     .variant = (routes),                                                                          \
     .supports_all_formats = true,                                                                 \
     .waits_for_sender = true,                                                                     \
     .open = open_stream,                                                                          \
     .send = send_frame,                                                                           \
     .finish_sending = finish_sending,                                                             \
     .receive = receive_frame,                                                                     \
     .finish_receiving = finish_receiving,                                                         \
     .read_back = read_back_frame,                                                                 \
     .close = close_stream}

const transfer_method auto_method = STREAM_METHOD("auto", HOST_MEMORY_ROUTES);
const transfer_method guest_method = STREAM_METHOD("guest", HOST_MEMORY_ROUTES);
const transfer_method cpu_copy_method = STREAM_METHOD("cpu-copy", HOST_MEMORY_ROUTES);
const transfer_method shared_method = STREAM_METHOD("shared", TXF_ROUTE_SHARED);
const transfer_method interop_method = STREAM_METHOD("interop", TXF_ROUTE_INTEROP);
const transfer_method peer_method = STREAM_METHOD("peer", TXF_ROUTE_PEER);
const transfer_method staged_method = STREAM_METHOD("staged", TXF_ROUTE_STAGED);
const transfer_method tiles_method = STREAM_METHOD("tiles", TXF_ROUTE_TILES);
const transfer_method packed_method = STREAM_METHOD("packed", TXF_ROUTE_PACKED);
