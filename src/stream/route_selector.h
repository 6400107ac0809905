/* Chooses the route with the lowest measured latency, which includes any wait for a busy GPU.
 *
 * An epoch is a run of frames on one route. Most frames take the preferred route. Another route is
 * explored for a few frames whenever it might be faster: its estimate is lower, or it has none and
 * its lower bound is. An estimate expires with age, and when the preferred route's measurements
 * show that the content or the load has changed. */
#ifndef TXF_STREAM_ROUTE_SELECTOR_H
#define TXF_STREAM_ROUTE_SELECTOR_H

#include "stream/route_table.h"
#include "stream/sample_queue.h"

constexpr uint32_t TXF_SAMPLE_WINDOW_SIZE = 8;

/* A summary of some frames on one route. */
typedef struct txf_route_estimate {
    float ns_per_tile;
    float changed_fraction; /* The share of the damaged tiles that changed. */
    float byte_fraction;    /* The bytes transferred, as a share of a raw frame's. */
    uint64_t measured_ns;   /* 0 if the estimate has expired. */
} txf_route_estimate;

typedef struct txf_route_selector {
    _Atomic txf_route frame_route; /* The route of the last frame, or else the initial choice. */
    uint32_t frame_epoch;          /* The epoch of the last frame, or 0 if it belongs to none. */
    txf_route route;               /* The route of the current epoch. */
    txf_route preferred_route;
    txf_route replaced_route; /* The previous preferred route, until it has been measured again. */
    uint32_t slow_routes;     /* These cannot be faster than a raw route between the two devices. */
    bool is_receiver_cpu;
    uint32_t epoch; /* Counts from 1. */
    uint32_t epoch_frame_count, epoch_sample_count;
    txf_route_estimate window[TXF_SAMPLE_WINDOW_SIZE]; /* The epoch's last samples. */
    txf_route_estimate estimates[TXF_ROUTE_COUNT];     /* By txf_route_get_index. */
    /* The preferred route's estimate when the others last expired, or when it was chosen. */
    txf_route_estimate baseline;
    uint64_t last_sample_ns, last_refresh_ns;
    bool is_refreshing;     /* The current exploration is the periodic one. */
    float changed_fraction; /* The last value that a comparing route measured. */
    _Atomic float reported_ns_per_tile[TXF_ROUTE_COUNT]; /* For txf_route_selector_explain. */
} txf_route_selector;

/* `allowed_routes` has at most one raw route. With `has_independent_frames`, every frame is sent
 * whole. */
void txf_route_selector_init(txf_route_selector *selector, const txf_device *from,
                             const txf_device *to, bool has_independent_frames,
                             uint32_t allowed_routes);

/* Consumes `samples`, and returns the route for the next frame, which has `tile_count` tiles. */
txf_route txf_route_selector_select(txf_route_selector *selector, uint32_t allowed_routes,
                                    uint32_t tile_count, txf_sample_queue *samples,
                                    uint64_t now_ns);

/* Returns the bytes that the current route last needed for a frame, as a share of a raw frame's. */
float txf_route_selector_get_byte_fraction(const txf_route_selector *selector);

/* Writes why the allowed `route` is or is not in use. Any thread may call this. */
void txf_route_selector_explain(const txf_route_selector *selector, txf_route route, char *text,
                                size_t capacity);

#endif
