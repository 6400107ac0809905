/* Frame statistics for the status line and the report. Their memory use is constant. */
#ifndef TXF_CLI_STATS_H
#define TXF_CLI_STATS_H

#include <texferry/texferry.h>

constexpr size_t STATUS_LINE_SIZE = 160;

/* The buckets start at one microsecond, and each is 1% wider than the previous one. */
constexpr long LATENCY_BUCKET_COUNT = 2048;

/* Frames that an output lacks although it is meant to have them. */
typedef struct frame_losses {
    uint64_t source_count;   /* The publisher of the source's share did not wait for the relay. */
    uint64_t receiver_count; /* The sink's share did not wait for receivers of every frame. */
    uint64_t interval_count; /* A constant-rate recording has no frame for these intervals. */
} frame_losses;

typedef struct frame_stats {
    const char *from_name, *to_name;
    uint64_t expected_frame_count; /* 0 if it is unknown. */
    uint64_t frame_count;
    txf_route last_route;
    txf_stream_stats stream; /* Its `dropped` is the total of the relay, including `missed`. */
    frame_losses missed;
    uint64_t repeated_count; /* Repeats that a constant-rate recording wrote because it was late. */
    uint64_t latency_histogram[LATENCY_BUCKET_COUNT];

    /* The interval since the status line was last updated. */
    uint64_t interval_start_ns, interval_frame_count, interval_latency_sum_ns;
    char status_line[STATUS_LINE_SIZE];
    bool needs_newline; /* The terminal's cursor is at the end of the status line. */
} frame_stats;

/* Records `frame`, which the sink has just consumed. */
void stats_add_frame(frame_stats *stats, const txf_frame *frame);

/* Updates the status line if it is due, and draws it if standard error is a terminal. `is_final`
 * forces the update and ends the line. */
void stats_update_status_line(frame_stats *stats, bool is_final);

/* Ends the status line, so that a message can be printed. */
void stats_end_status_line(frame_stats *stats);

uint64_t stats_count_missed_frames(const frame_stats *stats);

/* Prints a line on standard error for each cause of missed frames. `frame_interval_ns` is that of a
 * constant-rate recording. */
void stats_print_losses(const frame_stats *stats, uint64_t frame_interval_ns);

/* `quantile` is from 0 to 1. Returns 0 if there were no frames. */
double stats_get_latency_quantile_ms(const frame_stats *stats, double quantile);

#endif
