/* Publishes the share that the sink's argument names. */
#include "cli/process.h"
#include "cli/sinks/sink.h"
#include "os/clock.h"

#include <stdio.h>

constexpr uint32_t POLL_INTERVAL_MS = 50;
constexpr uint32_t SILENT_WAIT_MS = 40 * POLL_INTERVAL_MS;

static txf_result open_share(relay_sink *sink, txf_error *error)
{
    txf_stream_desc desc = {.from = sink->device,
                            .delivery = sink->policy->sink_delivery,
                            .routes = sink->options->routes,
                            .share = sink->argument};
    sink->stream = txf_stream_open(&desc, error);
    return sink->stream ? TXF_OK : error->code;
}

static txf_result write_frame(relay_sink *sink, const txf_frame *frame, txf_error *error)
{
    txf_send_options options = {.damage = frame->changed, .damage_count = frame->changed_count};
    txf_result result = TXF_TIMEOUT;
    for (uint64_t waited_ms = 0; result == TXF_TIMEOUT && !is_stop_requested;
         waited_ms += POLL_INTERVAL_MS) {
        if (waited_ms == SILENT_WAIT_MS)
            fprintf(stderr, "texferry: waiting for a receiver of \"%s\" to read its frames\n",
                    sink->argument);
        result = txf_stream_send(sink->stream, frame->image, &options, POLL_INTERVAL_MS, error);
    }
    return result == TXF_TIMEOUT ? TXF_ENDED : result;
}

/* The stream serves its subscribers on its own thread, so there are no events to process. */
static txf_result process_events(relay_sink *, txf_image *, uint32_t timeout_ms, txf_error *)
{
    txf_sleep_ns(timeout_ms * TXF_NS_PER_MS);
    return TXF_OK;
}

static txf_result finish_share(relay_sink *sink, txf_image *, txf_error *error)
{
    TXF_TRY(txf_device_finish(sink->device, UINT32_MAX, error));
    /* No later send reports that the last frame could not be delivered. */
    if (sink->policy->sink_delivery == TXF_DELIVER_EVERY &&
        txf_stream_get_stats(sink->stream).dropped > 0)
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY,
                        "cannot send to a receiver of the share: the system lacks the descriptors "
                        "or memory for the last frame");
    return TXF_OK;
}

static void close_share(relay_sink *sink)
{
    txf_stream_close(sink->stream);
}

const sink_type share_sink_type = {
    .properties = {.is_live = true, .owns_stream = true},
    .instance_size = sizeof(relay_sink),
    .open = open_share,
    .write_frame = write_frame,
    .process_events = process_events,
    .finish = finish_share,
    .close = close_share,
};
