#include "stream/pipeline.h"

#include "registry/helper_device.h"

#include <stdio.h>
#include <stdlib.h>

txf_result txf_pipeline_init(txf_pipeline *pipeline, txf_slot_queue *queue, txf_error *error)
{
    *pipeline = (txf_pipeline){.queue = queue};
    if (!queue)
        return TXF_ERROR_NO_MEMORY;
    txf_device_retain(queue->config.from);
    txf_device_retain(queue->config.to);
    pipeline->sender = queue->ops->writer ? calloc(1, sizeof *pipeline->sender) : nullptr;
    pipeline->receiver = queue->ops->reader ? calloc(1, sizeof *pipeline->receiver) : nullptr;
    if (pipeline->sender)
        txf_sender_init(pipeline->sender, queue, queue->ops->writer);
    if (pipeline->receiver)
        txf_receiver_init(pipeline->receiver, queue);
    if ((queue->ops->writer && !pipeline->sender) || (queue->ops->reader && !pipeline->receiver)) {
        txf_pipeline_destroy(pipeline);
        return TXF_OUT_OF_MEMORY(error);
    }
    return TXF_OK;
}

void txf_pipeline_destroy(txf_pipeline *pipeline)
{
    txf_slot_queue *queue = pipeline->queue;
    if (!queue)
        return;
    if (queue->ops->close)
        queue->ops->close(queue);
    if (pipeline->sender)
        txf_sender_release(pipeline->sender);
    if (pipeline->receiver)
        txf_receiver_release(pipeline->receiver);
    /* The sender's mapping can be destroyed only after the receiver has destroyed its import
     * of it. */
    txf_wait_idle_with_helpers(queue->config.from);
    txf_wait_idle_with_helpers(queue->config.to);
    txf_wait_idle_with_helpers(queue->config.from);
    txf_device_release(queue->config.from);
    txf_device_release(queue->config.to);
    free(pipeline->sender);
    free(pipeline->receiver);
    free(queue);
    *pipeline = (txf_pipeline){};
}

void txf_pipeline_reconfigure(txf_pipeline *pipeline, uint32_t routes, bool force_cpu_copy,
                              bool flip)
{
    txf_stream_config *config = &pipeline->queue->config;
    config->routes = routes;
    config->force_cpu_copy = force_cpu_copy;
    config->flip = flip;
}

txf_result txf_pipeline_copy(txf_pipeline *pipeline, const txf_image_access *destination,
                             const txf_image_access *source, txf_error *error)
{
    TXF_TRY(
        txf_sender_send(pipeline->sender, source, &(txf_send_options){}, TXF_NO_DEADLINE, error));
    TXF_TRY(txf_receiver_decode_into(pipeline->receiver, destination, error));
    return txf_job_queue_finish(pipeline->queue->config.to, TXF_NO_DEADLINE, error);
}

txf_stream_stats txf_pipeline_get_stats(const txf_pipeline *pipeline)
{
    const txf_slot_queue *queue = pipeline->queue;
    const txf_receiver *receiver = pipeline->receiver;
    txf_stream_stats stats = {.send_blocks = !queue->config.from->caps.has_async_completion};
    if (pipeline->sender) {
        stats.sent = pipeline->sender->sent_count;
        stats.route = pipeline->sender->route_selector.frame_route;
    }
    if (receiver) {
        stats.acquired = receiver->acquired_count;
        stats.dropped = receiver->dropped_count;
        stats.bytes = receiver->byte_count;
        stats.raw_bytes = receiver->raw_byte_count;
        stats.cpu_copies = receiver->cpu_copy_count;
    }
    if (queue->ops->get_stats)
        queue->ops->get_stats(queue, &stats);
    return stats;
}

void txf_pipeline_explain(const txf_pipeline *pipeline, txf_route route, char *text,
                          size_t capacity)
{
    bool is_in_use =
        pipeline->queue->config.routes == route || txf_pipeline_get_stats(pipeline).route == route;
    if (pipeline->sender)
        txf_route_selector_explain(&pipeline->sender->route_selector, route, text, capacity);
    else
        snprintf(text, capacity, "%s", is_in_use ? "in use" : "not selected by the publisher");
    if (is_in_use && pipeline->sender)
        txf_stream_side_explain(&pipeline->sender->side, "sender", text, capacity);
    if (is_in_use && pipeline->receiver)
        txf_stream_side_explain(&pipeline->receiver->side, "receiver", text, capacity);
}
