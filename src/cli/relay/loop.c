/* The main thread receives frames and writes them to the sink. If the session has a stream, a
 * sender thread reads the source; otherwise the main thread does that too. */
#include "cli/relay/loop.h"

#include "cli/errors.h"
#include "cli/process.h"
#include "cli/relay/frame_reader.h"

#include <string.h>

typedef struct relay_loop {
    relay_session *session;
    frame_reader reader;
    txf_error sender_error;
    txf_frame frame; /* The most recent frame, which stays acquired until the next one arrives. */
} relay_loop;

/* This is a copy of the policy's field, for the signal handler. */
static bool has_watchdog;

static void start_watchdog(void)
{
    if (has_watchdog)
        set_watchdog(WATCHDOG_TIMEOUT_SECONDS);
}

static void request_stop(void)
{
    stop_frame_reader();
    start_watchdog();
}

static txf_result send_frame(relay_loop *loop, txf_error *error)
{
    txf_image *image = nullptr;
    txf_send_options options;
    TXF_TRY(frame_reader_read(&loop->reader, &image, &options, error));
    options.lend_ms = loop->session->policy.zero_copy_timeout_ms;
    txf_result result = TXF_TIMEOUT;
    while (result == TXF_TIMEOUT)
        result = txf_stream_send(loop->session->stream, image, &options, POLL_INTERVAL_MS, error);
    return result;
}

static void *run_sender(void *argument)
{
    relay_loop *loop = argument;
    relay_session *session = loop->session;
    txf_error error;
    txf_result result = TXF_OK;
    while (result == TXF_OK || result == TXF_TIMEOUT)
        result = send_frame(loop, &error);
    if (result < 0)
        loop->sender_error = error;
    txf_stream_end(session->stream);
    if (session->source->type->leave_thread)
        session->source->type->leave_thread(session->source);
    if (session->policy.starts_watchdog_at_source_end)
        start_watchdog();
    return nullptr;
}

/* Presents the source's own image as a frame, for a session that has no stream. */
static txf_result read_frame_directly(relay_loop *loop, txf_error *error)
{
    txf_image *image = nullptr;
    txf_send_options options;
    TXF_TRY(frame_reader_read(&loop->reader, &image, &options, error));
    const txf_image_desc *desc = txf_image_get_desc(image);
    uint64_t sent_ns = loop->session->source->sent_ns;
    loop->frame = (txf_frame){.image = image,
                              .width = desc->width,
                              .height = desc->height,
                              .sent_ns = sent_ns ? sent_ns : txf_now_ns(),
                              .changed = options.damage,
                              .changed_count = options.damage_count};
    txf_stream_stats *stats = &loop->session->stats.stream;
    stats->raw_bytes += desc->pitch * desc->height;
    for (size_t i = 0; i < options.damage_count; i++)
        stats->bytes += (uint64_t)options.damage[i].width * options.damage[i].height * 4;
    return TXF_OK;
}

static txf_result receive_frame(relay_loop *loop, txf_error *error)
{
    if (!loop->session->stream)
        return read_frame_directly(loop, error);
    return txf_stream_acquire(loop->session->stream, &loop->frame,
                              &(txf_acquire_options){.replace = true}, POLL_INTERVAL_MS, error);
}

static uint64_t count_dropped_frames(const txf_stream *stream)
{
    return stream ? txf_stream_get_stats(stream).dropped : 0;
}

/* The sender thread opens the source's stream, so call this only after a frame or the join. */
static void update_stream_stats(relay_loop *loop)
{
    relay_session *session = loop->session;
    frame_stats *stats = &session->stats;
    const txf_stream *stream = session->stream ? session->stream : session->sink->stream;
    if (!stream)
        stream = session->source->stream;
    if (stream)
        stats->stream = txf_stream_get_stats(stream);
    uint64_t source_count = count_dropped_frames(session->source->stream);
    stats->missed = (frame_losses){
        .source_count = session->policy.expects_every_source_frame ? source_count : 0,
        .receiver_count = count_dropped_frames(session->sink->stream),
        .interval_count = loop->reader.missed_count};
    stats->stream.dropped = source_count + count_dropped_frames(session->stream) +
                            stats->missed.receiver_count + stats->missed.interval_count;
    stats->repeated_count = loop->reader.repeated_count;
}

static void record_frame(relay_loop *loop)
{
    relay_session *session = loop->session;
    update_stream_stats(loop);
    if (!session->stream)
        loop->frame.route = session->stats.stream.route;
    stats_add_frame(&session->stats, &loop->frame);
    /* A slow sink may take longer than the watchdog's timeout to drain the stream. */
    if (is_stop_requested)
        start_watchdog();
}

static void report_connection_change(relay_loop *loop)
{
    relay_session *session = loop->session;
    source_connection connection = frame_reader_get_connection(&loop->reader);
    txf_error reason = connection.disconnect_reason;
    if (strcmp(reason.message, session->reported_disconnect_reason.message) == 0)
        return;
    session->reported_disconnect_reason = reason;
    stats_end_status_line(&session->stats);
    if (reason.message[0])
        fprintf(stderr, "texferry: %s; waiting for the source\n", reason.message);
    else
        fprintf(stderr, "texferry: the source %s%s%s\n",
                session->stats.frame_count > 1 ? "reconnected" : "connected",
                connection.description[0] ? " to " : "", connection.description);
}

/* Returns TXF_ENDED or an error. */
static txf_result run_receiver(relay_loop *loop, txf_error *error)
{
    relay_session *session = loop->session;
    relay_sink *sink = session->sink;
    for (;;) {
        txf_result result = receive_frame(loop, error);
        if (result < 0 || result == TXF_ENDED)
            return result;
        if (result == TXF_OK) {
            if (sink->type->write_frame)
                TXF_TRY(sink->type->write_frame(sink, &loop->frame, error));
            record_frame(loop);
        }
        report_connection_change(loop);
        stats_update_status_line(&session->stats, false);
        if (sink->type->properties.is_live)
            TXF_TRY(sink->type->process_events(sink, loop->frame.image, 0, error));
    }
}

/* A single image stays visible in a live sink until the relay is stopped. */
static txf_result hold_single_image(relay_session *session, txf_image *image, txf_error *error)
{
    relay_sink *sink = session->sink;
    if (!sink->type->properties.is_live || !image || session->source->frame_count != 1 ||
        session->options->frame_limit)
        return TXF_OK;
    while (!is_stop_requested)
        TXF_TRY(sink->type->process_events(sink, image, 2 * POLL_INTERVAL_MS, error));
    return TXF_OK;
}

static txf_result transfer_frames(relay_loop *loop, txf_error *error)
{
    relay_session *session = loop->session;
    frame_stats *stats = &session->stats;
    txf_thread sender = {};
    bool has_sender = session->stream != nullptr;
    stats->interval_start_ns = txf_now_ns();
    if (has_sender)
        TXF_TRY(txf_thread_start(&sender, run_sender, loop, error));
    txf_result result = run_receiver(loop, error);
    stats_update_status_line(stats, true);
    if (result >= 0)
        result = hold_single_image(session, loop->frame.image, error);
    bool is_incomplete = is_stop_requested && stats->frame_count < stats->expected_frame_count &&
                         !session->sink->type->properties.is_interactive;

    request_stop();
    txf_stream_end(session->stream);
    if (has_sender)
        txf_thread_join(sender);
    set_watchdog(0);
    frame_reader_finish(&loop->reader);

    if (result < 0)
        return result;
    if (loop->sender_error.code != TXF_OK)
        return txf_forward_error(error, &loop->sender_error);
    return is_incomplete ? TXF_FAIL(error, ERROR_IO, "interrupted before the last frame") : TXF_OK;
}

/* The statistics are completed after a failure too. */
static txf_result finish_sink(relay_loop *loop, txf_result result, txf_error *error)
{
    relay_session *session = loop->session;
    relay_sink *sink = session->sink;
    if (result == TXF_OK && sink->type->finish)
        result = sink->type->finish(sink, loop->frame.image, error);
    update_stream_stats(loop);
    stats_print_losses(&session->stats, session->policy.frame_interval_ns);
    return result;
}

txf_result run_relay_loop(relay_session *session, txf_error *error)
{
    relay_loop loop = {.session = session};
    frame_reader_init(&loop.reader, session->source, session->stats.expected_frame_count);
    has_watchdog = session->policy.has_watchdog;
    install_interrupt_handler(request_stop, session->policy.watchdog_exit_status);
    txf_result result = transfer_frames(&loop, error);
    result = finish_sink(&loop, result, error);
    frame_reader_destroy(&loop.reader);
    return result;
}
