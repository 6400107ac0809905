#include "cli/stats.h"

#include "cli/process.h"
#include "util/arithmetic.h"
#include "util/error.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

constexpr double BUCKET_GROWTH_FACTOR = 1.01;
constexpr uint64_t STATUS_INTERVAL_NS = 250'000'000;
constexpr double MIN_PRINTED_REPEAT_SECONDS = 1;

void stats_add_frame(frame_stats *stats, const txf_frame *frame)
{
    uint64_t latency_ns = txf_now_ns() - frame->sent_ns;
    long bucket = lround(log(fmax(1, (double)latency_ns / 1e3)) / log(BUCKET_GROWTH_FACTOR));
    stats->latency_histogram[TXF_MIN(bucket, LATENCY_BUCKET_COUNT - 1)]++;
    stats->last_route = frame->route;
    stats->frame_count++;
    stats->interval_frame_count++;
    stats->interval_latency_sum_ns += latency_ns;
}

double stats_get_latency_quantile_ms(const frame_stats *stats, double quantile)
{
    uint64_t cumulative_count = 0;
    for (int bucket = 0; stats->frame_count > 0 && bucket < LATENCY_BUCKET_COUNT; bucket++) {
        cumulative_count += stats->latency_histogram[bucket];
        if ((double)cumulative_count >= quantile * (double)stats->frame_count)
            return round(pow(BUCKET_GROWTH_FACTOR, bucket)) / 1e3;
    }
    return 0;
}

uint64_t stats_count_missed_frames(const frame_stats *stats)
{
    return stats->missed.source_count + stats->missed.receiver_count + stats->missed.interval_count;
}

void stats_print_losses(const frame_stats *stats, uint64_t frame_interval_ns)
{
    const frame_losses *missed = &stats->missed;
    double interval_seconds = (double)frame_interval_ns / 1e9;
    if (missed->source_count)
        fprintf(stderr,
                "texferry: missed %" PRIu64 " of the %" PRIu64
                " frames of %s, because the sink was too slow for a live source\n",
                missed->source_count, missed->source_count + stats->frame_count, stats->from_name);
    if (missed->receiver_count)
        fprintf(stderr,
                "texferry: receivers of %s missed %" PRIu64
                " frames, because they were too slow for a live source\n",
                stats->to_name, missed->receiver_count);
    if (missed->interval_count)
        fprintf(stderr,
                "texferry: missed %" PRIu64 " of %" PRIu64 " frames, because the sink was too slow "
                "for %.4g fps; the recording is %.2f s too short\n",
                missed->interval_count, missed->interval_count + stats->frame_count,
                1 / interval_seconds, (double)missed->interval_count * interval_seconds);
    /* Scheduling alone causes a few repeats, so only the report counts those. */
    if ((double)stats->repeated_count * interval_seconds >= MIN_PRINTED_REPEAT_SECONDS)
        fprintf(stderr,
                "texferry: %" PRIu64 " of the %" PRIu64
                " recorded frames are repeats, because the recording was late\n",
                stats->repeated_count, stats->frame_count);
}

/* Returns whether the line changed. */
static bool format_status_line(frame_stats *stats, double interval_seconds)
{
    double saved_fraction =
        1 - (double)stats->stream.bytes / (double)TXF_MAX(stats->stream.raw_bytes, 1);
    double interval_frame_count = (double)stats->interval_frame_count;
    double mean_latency_ms =
        (double)stats->interval_latency_sum_ns / 1e6 / fmax(interval_frame_count, 1);
    char line[STATUS_LINE_SIZE] = "";
    txf_append_text(line, sizeof line,
                    "%s > %s  %s  %.0f fps  %.1f ms  %.0f%% saved  frame %" PRIu64,
                    stats->from_name, stats->to_name, txf_route_name(stats->last_route),
                    interval_frame_count / interval_seconds, mean_latency_ms,
                    100 * fmax(saved_fraction, 0), stats->frame_count);
    if (stats->expected_frame_count)
        txf_append_text(line, sizeof line, "/%" PRIu64, stats->expected_frame_count);
    if (stats_count_missed_frames(stats))
        txf_append_text(line, sizeof line, "  %" PRIu64 " missed",
                        stats_count_missed_frames(stats));
    bool has_changed = strcmp(line, stats->status_line) != 0;
    memcpy(stats->status_line, line, sizeof line);
    return has_changed;
}

static void draw_status_line(frame_stats *stats)
{
    /* The line is truncated, because a carriage return cannot overwrite a line that has wrapped. */
    int column_count = get_terminal_width();
    stats->needs_newline = is_terminal(stderr);
    if (stats->needs_newline)
        fprintf(stderr, "\r%.*s\033[K", column_count ? column_count - 1 : (int)STATUS_LINE_SIZE,
                stats->status_line);
}

void stats_end_status_line(frame_stats *stats)
{
    if (stats->needs_newline)
        fputc('\n', stderr);
    stats->needs_newline = false;
}

void stats_update_status_line(frame_stats *stats, bool is_final)
{
    uint64_t now_ns = txf_now_ns();
    uint64_t elapsed_ns = now_ns - stats->interval_start_ns;
    bool has_new_frames = stats->interval_frame_count > 0;
    if (stats->frame_count > 0 && (is_final ? has_new_frames : elapsed_ns >= STATUS_INTERVAL_NS)) {
        if ((has_new_frames || stats->frame_count != stats->expected_frame_count) &&
            format_status_line(stats, (double)elapsed_ns / 1e9))
            draw_status_line(stats);
        stats->interval_start_ns = now_ns;
        stats->interval_frame_count = stats->interval_latency_sum_ns = 0;
    }
    if (is_final)
        stats_end_status_line(stats);
}
