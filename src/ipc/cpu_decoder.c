/* The slot queue of a share's receiver whose device has no compute. An idle publisher's last frame
 * may be packed, whatever a late subscriber prefers. So this queue subscribes on the CPU, and sends
 * each decoded frame on to the device through a ring. */
#include "ipc/ipc.h"
#include "ipc/subscriber.h"
#include "stream/ring.h"

typedef struct cpu_decoder {
    txf_ring base;
    txf_slot_reader reader;
    txf_slot_queue_ops ops;
    txf_pipeline subscription;
    txf_sender sender;
    uint64_t frame_number; /* The subscription's number for the frame in the ring. */
} cpu_decoder;

static txf_result forward_frame(cpu_decoder *decoder, uint64_t deadline, txf_error *error)
{
    txf_frame frame;
    TXF_TRY(txf_receiver_acquire(decoder->subscription.receiver, &frame, &(txf_image_access){},
                                 deadline, error));
    decoder->frame_number = frame.number;
    txf_image_access source = txf_access_whole_image(frame.image);
    txf_send_options options = {.damage = frame.changed, .damage_count = frame.changed_count};
    txf_result result = txf_sender_validate(&decoder->sender, &source, error);
    if (result == TXF_OK)
        result = txf_sender_send(&decoder->sender, &source, &options, TXF_NO_DEADLINE, error);
    if (result != TXF_OK) /* The next frame's damage does not include this one's. */
        txf_sender_request_key_frame(&decoder->sender);
    return result;
}

static txf_result begin_read(txf_slot_queue *queue, uint64_t deadline, txf_slot **slot,
                             txf_error *error)
{
    cpu_decoder *decoder = (cpu_decoder *)queue;
    if (!txf_ring_has_frames(&decoder->base) && !queue->is_ended)
        TXF_TRY(forward_frame(decoder, deadline, error));
    TXF_TRY(txf_ring_reader.begin_read(queue, deadline, slot, error));
    (*slot)->header.number = decoder->frame_number;
    return TXF_OK;
}

static void get_stats(const txf_slot_queue *queue, txf_stream_stats *stats)
{
    *stats = txf_pipeline_get_stats(&((const cpu_decoder *)queue)->subscription);
}

static void end_subscription(txf_slot_queue *queue)
{
    txf_slot_queue_end(((cpu_decoder *)queue)->subscription.queue);
}

static void close_decoder(txf_slot_queue *queue)
{
    cpu_decoder *decoder = (cpu_decoder *)queue;
    txf_pipeline_destroy(&decoder->subscription);
    txf_sender_release(&decoder->sender);
}

static txf_result open_cpu_decoder(txf_pipeline *pipeline, const txf_stream_config *config,
                                   const char *name, txf_error *error)
{
    /* The subscription applies the delivery mode, and the ring holds one unread frame at most. */
    txf_stream_config ring_config = *config;
    ring_config.delivery = TXF_DELIVER_NEWEST;
    cpu_decoder *decoder = txf_ring_create_extended(sizeof *decoder, nullptr, &ring_config, error);
    if (!decoder)
        return TXF_ERROR_NO_MEMORY;
    txf_slot_queue *queue = &decoder->base.base;
    decoder->reader = txf_ring_reader;
    decoder->reader.begin_read = begin_read;
    /* It has no writer, so that the application cannot send on it. */
    decoder->ops = (txf_slot_queue_ops){.reader = &decoder->reader,
                                        .get_stats = get_stats,
                                        .end = end_subscription,
                                        .close = close_decoder};
    queue->ops = &decoder->ops;
    txf_sender_init(&decoder->sender, queue, &txf_ring_writer);
    TXF_TRY(txf_pipeline_init(pipeline, queue, error));

    txf_stream_config cpu_config = {.from = config->from,
                                    .to = config->from,
                                    .delivery = config->delivery,
                                    .routes = TXF_SHARE_ROUTES};
    return txf_subscriber_open(&decoder->subscription, &cpu_config, name, error);
}

txf_result txf_ipc_subscribe(txf_pipeline *pipeline, const txf_stream_config *config,
                             const char *name, txf_error *error)
{
    return config->to->caps.has_compute ? txf_subscriber_open(pipeline, config, name, error)
                                        : open_cpu_decoder(pipeline, config, name, error);
}
