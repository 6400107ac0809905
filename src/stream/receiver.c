#include "stream/receiver.h"

#include "util/arithmetic.h"

/* The state of one call that receives a frame. */
typedef struct receive_context {
    txf_receiver *receiver;
    txf_slot_queue *queue;
    txf_slot *slot;
    txf_frame *frame;
    /* Where the packet is decoded. If its image starts as null, it becomes the receiver's own. */
    txf_image_access destination;
    const txf_image_access *copy_destination; /* If not null, it gets a copy of the whole frame. */
    txf_image *new_image; /* It replaces the receiver's own image once the frame is committed. */
    txf_receive_pass pass;
    txf_region changed;   /* The tiles that have been decoded so far. */
    uint32_t top, bottom; /* The next job decodes tile rows [top, bottom). */
    bool is_committed;
} receive_context;

/* A failed job has also finished with the slot. */
static void on_rows_received(txf_stream_side *side, txf_slot *slot, const txf_job_result *,
                             bool is_complete)
{
    if (!is_complete)
        return;
    txf_received_size size = ((txf_receiver *)side)->received_sizes[slot->index];
    slot->times.receive_start_ns = TXF_MAX(slot->times.receive_start_ns, side->last_complete_ns);
    txf_slot_queue_record_delivery(side->queue, slot, size.tile_count, size.byte_count);
    side->queue->ops->reader->end_read(side->queue, slot);
}

void txf_receiver_init(txf_receiver *receiver, txf_slot_queue *queue)
{
    receiver->side = (txf_stream_side){.queue = queue,
                                       .device = queue->config.to,
                                       .remote_device = queue->config.from,
                                       .on_progress = on_rows_received};
}

void txf_receiver_release(txf_receiver *receiver)
{
    txf_codec_state_release(&receiver->side.codec_state);
    txf_image_release(receiver->decoded_image);
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++)
        txf_image_release(receiver->slot_images[i]);
}

static txf_result describe_frame(const receive_context *context, txf_error *error)
{
    const txf_frame_header *header = &context->slot->header;
    const txf_plane_shape *shape = &header->shape.planes[0];
    txf_frame *frame = context->frame;
    *frame = (txf_frame){.number = header->number,
                         .width = shape->width,
                         .height = shape->height,
                         .format = txf_get_received_format(&context->queue->config, shape->format),
                         .sent_ns = header->sent_ns,
                         .changed = context->receiver->changed_rects,
                         .route = header->route};
    if (!context->copy_destination)
        return TXF_OK;
    const txf_image_desc *into = &context->copy_destination->image->desc;
    if (into->width != frame->width || into->height != frame->height ||
        !txf_format_is_equal_ignoring_srgb(into->format, frame->format))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "`into` is %ux%u %s, but the frame is %ux%u %s",
                        into->width, into->height, txf_format_get_name(into->format), frame->width,
                        frame->height, txf_format_get_name(frame->format));
    return TXF_OK;
}

static txf_image **get_own_image(const receive_context *context)
{
    txf_receiver *receiver = context->receiver;
    const txf_slot *slot = context->slot;
    return slot->header.is_read_in_place ? &receiver->slot_images[slot->index]
                                         : &receiver->decoded_image;
}

/* Keeps the receiver's own image if it fits the frame. Otherwise it creates one, which wraps the
 * slot if the frame is read in place. */
static txf_result select_own_image(receive_context *context, txf_error *error)
{
    const txf_frame *frame = context->frame;
    const txf_slot *slot = context->slot;
    txf_image *image = *get_own_image(context);
    txf_image_desc desc = {.width = frame->width,
                           .height = frame->height,
                           .format = frame->format,
                           .shareable = context->queue->config.has_shareable_frames};
    if (slot->header.is_read_in_place)
        desc.pixels = txf_slot_storage_get_packet(slot->storage) +
                      txf_frame_header_get_layout(&slot->header).planes[0].payload_offset;
    if (!image || (desc.pixels && image->desc.pixels != desc.pixels) ||
        image->desc.width != desc.width || image->desc.height != desc.height ||
        image->desc.format != desc.format) {
        TXF_TRY(
            txf_image_allocate(context->receiver->side.device, &desc, &context->new_image, error));
        image = context->new_image;
    }
    context->destination.image = image;
    return TXF_OK;
}

/* Does everything that can fail and still leave the frame queued. */
static txf_result prepare_pass(receive_context *context, txf_error *error)
{
    txf_stream_side *side = &context->receiver->side;
    const txf_frame_header *header = &context->slot->header;
    txf_transfer_pass *pass = &context->pass.base;
    if (!context->destination.image)
        TXF_TRY(select_own_image(context, error));
    *pass = txf_stream_side_make_pass(side, context->slot, header, &context->destination);
    txf_packet *packet = &pass->codec_pass.packet;
    packet->flags |= txf_get_conversions(packet->layout.format, header->planes[0].is_bgra,
                                         context->destination.image);
    if (context->queue->config.flip) /* It cancels a flip that a publisher asked for. */
        packet->flags ^= FLAG_FLIP;
    TXF_TRY(
        txf_route_get_info(header->route)->storage_provider->bind_receiver(&context->pass, error));
    return pass->codec->prepare_decode(&pass->codec_pass, error);
}

static void commit_frame(receive_context *context)
{
    txf_receiver *receiver = context->receiver;
    txf_frame *frame = context->frame;
    const txf_plane_layout *layout = &context->pass.base.codec_pass.packet.layout;
    receiver->dropped_count += frame->number - receiver->last_number - 1;
    receiver->last_number = frame->number;
    context->queue->ops->reader->commit_read(context->queue, context->slot);
    context->is_committed = true;
    if (context->new_image) {
        txf_image_release(*get_own_image(context));
        *get_own_image(context) = context->new_image;
    }
    receiver->image = *get_own_image(context);
    frame->image = context->destination.image;
    receiver->acquired_count++;
    receiver->raw_byte_count += (uint64_t)layout->row_bytes * layout->row_count;
    receiver->cpu_copy_count += txf_receive_pass_has_cpu_copy(&context->pass);
}

/* Sets `region` to the tiles that the next job decodes, and adds them to the frame. */
static txf_result inspect_rows(receive_context *context, txf_region *region, txf_error *error)
{
    txf_receiver *receiver = context->receiver;
    txf_frame *frame = context->frame;
    const txf_transfer_pass *pass = &context->pass.base;
    uint64_t byte_count = 0;
    *region = context->slot->header.planes[0].region;
    TXF_TRY(pass->codec->inspect(&pass->codec_pass.packet, context->top, context->bottom, region,
                                 &byte_count, error));
    for (uint32_t i = 0; i < region->rect_count; i++)
        txf_region_append(&context->changed, region->rects[i]);
    for (uint32_t i = 0; i < context->changed.rect_count; i++)
        receiver->changed_rects[i] =
            txf_codec_pass_get_image_rect(&pass->codec_pass, context->changed.rects[i]);
    frame->changed_count = context->changed.rect_count;
    frame->bytes += byte_count;
    receiver->byte_count += byte_count;
    receiver->received_sizes[context->slot->index] =
        (txf_received_size){txf_region_get_area(&context->changed), frame->bytes};
    return TXF_OK;
}

static uint32_t get_tile_rows(const receive_context *context)
{
    return context->pass.base.codec_pass.packet.layout.tile_rows;
}

static void record_final_commands(const receive_context *context, txf_job *job)
{
    const txf_image_access *copy = context->copy_destination;
    if (copy) {
        txf_image_access_acquire(copy, job);
        job->device->backend->blit(job, copy->image, 0, 0, context->destination.image, copy->rect);
        txf_image_access_release(copy, job);
    }
    txf_image_access_release(&context->destination, job);
}

/* This is a task of the receiving device. It decodes the rows that have been written so far. */
static txf_result decode_rows(void *user, txf_error *error)
{
    receive_context *context = user;
    txf_transfer_pass *pass = &context->pass.base;
    if (!context->is_committed) {
        TXF_TRY(prepare_pass(context, error));
        commit_frame(context);
    }
    bool is_last_job = context->bottom == get_tile_rows(context);
    if (!is_last_job && txf_receive_pass_needs_all_rows(&context->pass))
        return TXF_OK;

    txf_region region;
    TXF_TRY(inspect_rows(context, &region, error));
    pass->last_job.tag = context->bottom;
    TXF_TRY(txf_receive_pass_begin(&context->pass, &region, error));
    if (context->top == 0)
        txf_image_access_acquire(&context->destination, pass->codec_pass.job);
    if (!context->slot->header.is_read_in_place)
        pass->codec->decode(&pass->codec_pass, &region);
    if (is_last_job)
        record_final_commands(context, pass->codec_pass.job);
    context->top = context->bottom;
    return txf_receive_pass_submit(&context->pass, error);
}

/* The sending device's stall timeout bounds this wait. */
static txf_result wait_for_rows(receive_context *context, txf_error *error)
{
    txf_slot_queue *queue = context->queue;
    uint32_t min_rows =
        txf_receive_pass_needs_all_rows(&context->pass) ? get_tile_rows(context) : context->top + 1;
    for (;;) {
        unsigned sequence = txf_eventcount_get_sequence(&queue->changed);
        TXF_TRY(txf_slot_queue_get_error(queue, error));
        context->bottom = context->slot->written_rows;
        if (context->bottom >= min_rows)
            return TXF_OK;
        txf_job_queue_wait_for_event(queue->config.from, &queue->changed, sequence,
                                     TXF_NO_DEADLINE);
    }
}

static txf_result decode_frame(receive_context *context, txf_error *error)
{
    TXF_TRY(describe_frame(context, error));
    do {
        TXF_TRY(wait_for_rows(context, error));
        TXF_TRY(txf_device_run(context->receiver->side.device, decode_rows, context, error));
    } while (context->top < get_tile_rows(context));
    return TXF_OK;
}

static txf_result receive_frame(receive_context *context, uint64_t deadline, txf_error *error)
{
    txf_slot_queue *queue = context->queue = context->receiver->side.queue;
    TXF_TRY(queue->ops->reader->begin_read(queue, deadline, &context->slot, error));
    context->slot->times.receive_start_ns = txf_get_time_ns();
    txf_error cause;
    if (decode_frame(context, &cause) == TXF_OK)
        return TXF_OK;
    if (context->is_committed) {
        txf_slot_queue_fail(queue, &cause);
    } else {
        txf_image_release(context->new_image);
        queue->ops->reader->cancel_read(queue, context->slot);
    }
    return txf_forward_error(error, &cause);
}

txf_result txf_receiver_acquire(txf_receiver *receiver, txf_frame *frame,
                                const txf_image_access *into, uint64_t deadline, txf_error *error)
{
    receive_context context = {.receiver = receiver, .frame = frame};
    if (into->image)
        context.copy_destination = into;
    else
        context.destination.sync = into->sync;
    return receive_frame(&context, deadline, error);
}

txf_result txf_receiver_decode_into(txf_receiver *receiver, const txf_image_access *destination,
                                    txf_error *error)
{
    txf_frame frame;
    receive_context context = {.receiver = receiver, .frame = &frame, .destination = *destination};
    return receive_frame(&context, TXF_NO_DEADLINE, error);
}
