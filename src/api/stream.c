/* The public functions for an open stream. */
#include "api/stream.h"

#include "backends/vulkan/backend.h"

#include <stdio.h>

txf_result txf_stream_send(txf_stream *stream, txf_image *image, const txf_send_options *options,
                           uint32_t timeout_ms, txf_error *error)
{
    static const txf_send_options default_options;
    if (!stream || !image)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "txf_stream_send needs a stream and an image");
    txf_sender *sender = stream->pipeline.sender;
    if (!sender)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "cannot send on the receiving end of a share");
    if (!options)
        options = &default_options;
    txf_image_access source = txf_access_whole_image(image);
    source.sync = txf_vk_convert_sync(options->vulkan);
    TXF_TRY(txf_sender_validate(sender, &source, error));
    return txf_sender_send(sender, &source, options, txf_make_deadline(timeout_ms), error);
}

txf_result txf_stream_acquire(txf_stream *stream, txf_frame *frame,
                              const txf_acquire_options *options, uint32_t timeout_ms,
                              txf_error *error)
{
    static const txf_acquire_options default_options;
    if (!stream || !frame)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "txf_stream_acquire needs a stream and a frame");
    txf_receiver *receiver = stream->pipeline.receiver;
    if (!receiver)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "cannot acquire on the publishing end of a share");
    if (!options)
        options = &default_options;
    if (stream->is_holding_frame && !options->replace)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "release the previous frame before acquiring the next, or set `replace`");
    if (options->into && options->into == receiver->image)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "`into` is the stream's own image");
    txf_image_access into =
        options->into ? txf_access_whole_image(options->into) : (txf_image_access){};
    into.sync = txf_vk_convert_sync(options->vulkan);
    TXF_TRY(txf_stream_side_validate(&receiver->side, &into, true, error));
    TXF_TRY(txf_receiver_acquire(receiver, frame, &into, txf_make_deadline(timeout_ms), error));
    stream->is_holding_frame = true;
    return TXF_OK;
}

void txf_stream_release(txf_stream *stream)
{
    if (stream)
        stream->is_holding_frame = false;
}

void txf_stream_end(txf_stream *stream)
{
    if (stream)
        txf_slot_queue_end(stream->pipeline.queue);
}

txf_stream_stats txf_stream_get_stats(const txf_stream *stream)
{
    return stream ? txf_pipeline_get_stats(&stream->pipeline) : (txf_stream_stats){};
}

void txf_stream_explain(const txf_stream *stream, txf_route route, char *text, size_t size)
{
    if (!text || size == 0)
        return;
    if (!stream || !txf_route_get_info(route))
        snprintf(text, size, "there is no such %s", stream ? "route" : "stream");
    else if (stream->negotiated.routes & route)
        txf_pipeline_explain(&stream->pipeline, route, text, size);
    else
        snprintf(text, size, "%s",
                 stream->negotiated.exclusion_reasons[txf_route_get_index(route)]);
}
