/* Subscribes to the share that the source's argument names. */
#include "cli/sources/source.h"

/* This runs on the first read, because the device is not known when the source is opened. */
static txf_result open_stream(relay_source *source, txf_error *error)
{
    txf_stream_desc desc = {.to = source->device,
                            .delivery = source->policy->source_delivery,
                            .routes = source->options->routes,
                            .share = source->argument};
    source->stream = txf_stream_open(&desc, error);
    return source->stream ? TXF_OK : error->code;
}

static txf_result read_frame(relay_source *source, uint32_t timeout_ms, txf_error *error)
{
    if (!source->stream)
        TXF_TRY(open_stream(source, error));
    txf_frame frame;
    txf_result result = txf_stream_acquire(
        source->stream, &frame, &(txf_acquire_options){.replace = true}, timeout_ms, error);
    source->sent_ns = result == TXF_OK ? frame.sent_ns : 0;
    if (result == TXF_OK) {
        source->image = frame.image;
        source->damage = frame.changed;
        source->damage_count = frame.changed_count;
    }
    source->is_disconnected =
        result == TXF_TIMEOUT && txf_stream_get_stats(source->stream).peers == 0;
    return result;
}

static void close_share(relay_source *source)
{
    txf_stream_close(source->stream);
}

const source_type share_source_type = {
    .properties = {.is_unbounded = true,
                   .is_live = true,
                   .is_self_paced = true,
                   .owns_stream = true},
    .instance_size = sizeof(relay_source),
    .read_frame = read_frame,
    .close = close_share,
};
