#include "stream/slot_queue.h"

#include <stdlib.h>

void *txf_slot_queue_create(size_t size, const txf_slot_queue_ops *ops,
                            const txf_stream_config *config, txf_error *error)
{
    txf_slot_queue *queue = calloc(1, size);
    if (!queue) {
        (void)TXF_OUT_OF_MEMORY(error);
        return nullptr;
    }
    queue->ops = ops;
    queue->config = *config;
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++)
        queue->slots[i].index = i;
    return queue;
}

void txf_slot_queue_end(txf_slot_queue *queue)
{
    if (queue->ops->end)
        queue->ops->end(queue);
    queue->is_ended = true;
    txf_eventcount_notify_all(&queue->changed);
}

void txf_slot_queue_fail(txf_slot_queue *queue, const txf_error *cause)
{
    txf_sticky_error_set(&queue->error, cause);
    txf_eventcount_notify_all(&queue->changed);
}

txf_result txf_slot_queue_get_error(const txf_slot_queue *queue, txf_error *error)
{
    return txf_sticky_error_get(&queue->error, error);
}

txf_result txf_slot_queue_check_open(const txf_slot_queue *queue, txf_error *error)
{
    TXF_TRY(txf_slot_queue_get_error(queue, error));
    return queue->is_ended ? TXF_FAIL(error, TXF_ENDED, "the stream has ended") : TXF_OK;
}

void txf_slot_queue_record_delivery(txf_slot_queue *queue, const txf_slot *slot,
                                    uint64_t changed_tile_count, uint64_t byte_count)
{
    if (slot->header.epoch == 0)
        return;
    /* The time for which a complete frame waited for the application is not the route's doing. */
    uint64_t send_end_ns = slot->times.send_end_ns;
    uint64_t receive_start_ns = slot->times.receive_start_ns;
    uint64_t idle_ns =
        send_end_ns && receive_start_ns > send_end_ns ? receive_start_ns - send_end_ns : 0;
    uint64_t start_ns = slot->times.send_start_ns + idle_ns;
    txf_route_sample sample = {.epoch = slot->header.epoch,
                               .latency_ns = txf_get_time_ns() - start_ns,
                               .damaged_tile_count =
                                   txf_region_get_area(&slot->header.planes[0].region),
                               .changed_tile_count = changed_tile_count,
                               .byte_count = byte_count};
    txf_sample_queue_push(&queue->route_samples, &sample);
}

txf_packet_layout txf_frame_header_get_layout(const txf_frame_header *header)
{
    txf_packet_layout layout = txf_get_packet_layout(&header->shape);
    if (header->zero_copy_pitch) {
        layout.planes[0].pitch = header->zero_copy_pitch;
        layout.planes[0].payload_offset = 0;
    }
    return layout;
}
