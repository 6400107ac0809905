/* The interface of a transfer method. method_run.c runs every method through it. */
#ifndef BENCH_METHOD_H
#define BENCH_METHOD_H

#include "workload.h"

#include <sys/types.h>

/* The number of frames that every method can buffer between its sender and its receiver. */
constexpr uint32_t RING_DEPTH = 4;

/* The routes through host memory, which are available between two GPUs of any vendors. */
constexpr uint32_t HOST_MEMORY_ROUTES = TXF_ROUTE_PACKED | TXF_ROUTE_TILES | TXF_ROUTE_STAGED;

typedef struct transfer_method transfer_method;

/* One method running one workload. It is the first member of each method's own state struct. */
typedef struct method_state {
    const transfer_method *method;
    const transfer_workload *workload;
    uint64_t sent_count, received_count;
    uint64_t transferred_bytes; /* The size of the last received frame, as it was transferred. */

    /* Only texferry's methods set these. */
    txf_route route;                      /* The route of the last received frame. */
    double send_call_ms, acquire_call_ms; /* The durations of the last calls. */

    /* Only a method whose receiver is another process sets these. */
    pid_t receiver_pid;
    double remote_completion_ms; /* The time at which the last receive completed. */
} method_state;

/* One thread may call `send` while another calls `receive` and `finish_receiving`, with at most
 * RING_DEPTH frames between them. */
struct transfer_method {
    const char *name;
    size_t state_size;
    uint32_t variant;          /* Distinguishes the methods that share an implementation. */
    bool supports_all_formats; /* Otherwise the method supports only RGBA8. */
    bool waits_for_sender;     /* `receive` may be called before the frame is sent. */

    /* Returns false if the method does not support the workload's devices. It sets `error` only if
     * the reason is worth reporting. */
    bool (*open)(method_state *state, txf_error *error);
    /* Submits the send of the clip's frame `frame_index`, and need not wait for it. */
    void (*send)(method_state *state, uint32_t frame_index);
    /* Waits until the last send is complete. */
    void (*finish_sending)(method_state *state);
    /* Waits for the oldest sent frame, and submits its copy to the destination. */
    void (*receive)(method_state *state);
    /* Waits until the last receive is complete. */
    void (*finish_receiving)(method_state *state);
    /* Copies the last received frame to `out_pixels`. */
    void (*read_back)(method_state *state, uint8_t *out_pixels);
    void (*close)(method_state *state);
};

/* The `finish_sending` or `finish_receiving` of a method that has no work pending at that point. */
static inline void finish_immediately(method_state *)
{
}

/* docs/performance.md describes each method. */
extern const transfer_method auto_method, staged_method, tiles_method, packed_method,
    cpu_copy_method, guest_method, process_method, shared_method, interop_method, peer_method,
    map_memcpy_method, map_copy_unmap_method, libplacebo_method, libplacebo_shared_method,
    libplacebo_bands_method, bus_method, nvcomp_method, nvcomp_xor_method;

#endif
