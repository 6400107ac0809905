/* The results of one transfer method on one workload. */
#ifndef BENCH_MEASUREMENT_H
#define BENCH_MEASUREMENT_H

#include <texferry/texferry.h>

constexpr size_t MAX_ROUTES = 16;

static inline txf_route get_route_at_index(size_t index)
{
    return (txf_route)(1U << index);
}

/* Times are medians, unless a comment says otherwise. A value that was not measured is NaN. */
typedef struct measurement {
    size_t frame_count; /* The number of samples of `end_to_end_ms`. */
    double end_to_end_ms;
    double p95_ms;    /* The 95th percentile of the same samples. */
    double passes_ms; /* The send pass plus the receive pass, each timed separately. */
    double send_pass_ms;
    double send_call_ms, acquire_call_ms;
    double first_frame_ms;    /* A single sample. */
    double fps;               /* The achieved rate, or unthrottled with two frames in flight. */
    double cpu_ms;            /* The mean for one frame. */
    double transferred_bytes; /* The mean for one frame. */
    double load_loss;         /* The fraction of its throughput that the load lost. */
    /* The fraction of frames on each route. All are zero unless the method is texferry's. */
    double route_shares[MAX_ROUTES];
    bool is_supported; /* If false, every other member is zero. */
    bool is_exact;     /* Every frame of the clip arrived unchanged. */
} measurement;

#endif
