#include "stream/sender.h"

#include "util/arithmetic.h"

/* The state of one call to txf_sender_send. */
typedef struct send_context {
    txf_sender *sender;
    txf_slot_queue *queue;
    txf_slot *slot;
    const txf_image_access *source;
    const txf_send_options *options;
    txf_frame_header header;
    txf_send_pass pass;
    uint64_t base_sequence;       /* The frame that the receiver already has. */
    uint64_t write_base_sequence; /* The encoder writes all that changed after this frame. */
    bool is_committed;
} send_context;

static void on_rows_sent(txf_stream_side *side, txf_slot *slot, const txf_job_result *result,
                         bool is_complete)
{
    if (is_complete) {
        slot->times.send_start_ns = TXF_MAX(slot->times.send_start_ns, side->last_complete_ns);
        slot->times.send_end_ns = txf_get_time_ns();
    }
    if (!result->error)
        ((txf_sender *)side)
            ->writer->mark_written(side->queue, slot, result->tag,
                                   is_complete ? TXF_WRITE_COMPLETE : TXF_WRITE_PARTIAL);
}

void txf_sender_init(txf_sender *sender, txf_slot_queue *queue, const txf_slot_writer *writer)
{
    const txf_stream_config *config = &queue->config;
    sender->writer = writer;
    sender->side = (txf_stream_side){.queue = queue,
                                     .device = config->from,
                                     .remote_device = config->to,
                                     .on_progress = on_rows_sent};
    txf_route_selector_init(&sender->route_selector, config->from, config->to,
                            config->has_independent_frames, config->routes);
}

void txf_sender_release(txf_sender *sender)
{
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++) {
        txf_slot_storage_release(&sender->host_storage[i]);
        txf_slot_storage_release(&sender->device_storage[i]);
    }
    txf_slot_storage_release(&sender->zero_copy_storage);
    txf_codec_state_release(&sender->side.codec_state);
    txf_damage_reset(&sender->damage);
}

void txf_sender_request_key_frame(txf_sender *sender)
{
    sender->needs_key_frame = true;
}

static txf_frame_shape get_frame_shape(const txf_image_access *source)
{
    const txf_format_info *format = txf_format_get_info(source->image->desc.format);
    txf_frame_shape shape = {.plane_count = format->plane_count};
    for (uint32_t i = 0; i < format->plane_count; i++) {
        const txf_plane_info *plane = &format->planes[i];
        shape.planes[i] = (txf_plane_shape){
            TXF_DIVIDE_UP(source->rect.width, plane->subsampling_x),
            TXF_DIVIDE_UP(source->rect.height, plane->subsampling_y), plane->format};
    }
    return shape;
}

txf_result txf_sender_validate(txf_sender *sender, const txf_image_access *source, txf_error *error)
{
    const txf_stream_config *config = &sender->side.queue->config;
    txf_frame_shape shape = get_frame_shape(source);
    TXF_TRY(txf_check_frame_shape(config, &shape, config->flip, error));
    return txf_stream_side_validate(&sender->side, source, false, error);
}

static txf_route select_route(const send_context *context)
{
    txf_slot_queue *queue = context->queue;
    const txf_slot_writer *writer = context->sender->writer;
    txf_plane_layout layout = txf_get_packet_layout(&context->header.shape).planes[0];
    return txf_route_selector_select(&context->sender->route_selector,
                                     writer->get_routes ? writer->get_routes(queue)
                                                        : queue->config.routes,
                                     layout.tile_columns * layout.tile_rows, &queue->route_samples,
                                     context->slot->times.send_start_ns);
}

/* The slot must be the tightly packed image that the receiver would otherwise decode. */
static bool can_read_in_place(const send_context *context, const txf_codec *codec)
{
    const txf_stream_config *config = &context->queue->config;
    if (!config->may_read_in_place || !codec->has_raw_rows || config->flip ||
        config->force_cpu_copy)
        return false;
    txf_plane_layout layout = txf_get_packet_layout(&context->header.shape).planes[0];
    txf_format format = txf_get_received_format(config, layout.format);
    return layout.pitch == txf_format_get_row_bytes(format, layout.width) &&
           layout.pitch == layout.row_bytes &&
           !txf_get_format_conversions(layout.format, context->header.planes[0].is_bgra, format,
                                       txf_format_has_flag(format, TXF_FORMAT_FLAG_BGRA));
}

/* Completes the header for `route`, and sets up the pass. */
static void plan_frame(send_context *context, txf_route route, txf_slot_storage *storage)
{
    txf_sender *sender = context->sender;
    const txf_frame_header *last = &sender->last_header;
    txf_frame_header *header = &context->header;
    const txf_codec *codec = txf_route_get_info(route)->codec;
    bool is_independent = context->queue->config.has_independent_frames;
    header->route = route;
    header->is_read_in_place = can_read_in_place(context, codec);
    bool is_restart = is_independent || sender->needs_key_frame ||
                      !txf_frame_shape_is_equal(&header->shape, &last->shape);
    bool is_reference_stale = codec->uses_reference && route != last->route;
    bool is_receiver_image_stale = last->is_read_in_place && !header->is_read_in_place;
    header->flags =
        codec->packet_flags |
        (is_restart || is_reference_stale || is_receiver_image_stale ? FLAG_KEY_FRAME : 0);

    context->slot->storage = storage;
    context->pass = (txf_send_pass){
        .base = txf_stream_side_make_pass(&sender->side, context->slot, header, context->source),
        .has_wait_before_signal = context->source->sync.wait.value != 0 ||
                                  txf_job_queue_has_wait_before_signal(sender->side.device)};
    context->pass.base.codec_pass.packet.flags |= is_independent ? FLAG_NO_REFERENCE : 0;
    context->pass.base.codec_pass.frame = (uint32_t)header->sequence;
}

static txf_result prepare_slot(send_context *context, txf_error *error)
{
    txf_codec_pass *codec_pass = &context->pass.base.codec_pass;
    txf_write_params params = {};
    TXF_TRY(txf_damage_reserve(&context->sender->damage, &codec_pass->packet.layout, error));
    TXF_TRY(context->sender->writer->prepare_write(context->queue, context->slot, &context->header,
                                                   &params, error));
    context->base_sequence = params.base_sequence;
    context->pass.external_memory = params.external_memory;
    context->header.flags |= params.flags & FLAG_FIXED_OFFSETS;
    codec_pass->packet.flags |= params.flags;
    return TXF_OK;
}

static bool is_key_frame(const txf_frame_header *header)
{
    return header->flags & FLAG_KEY_FRAME;
}

/* Decides what the encoder writes to the slot's memory, which is now bound, and whether the frame
 * is a sample of its route's latency. */
static void plan_write(send_context *context)
{
    txf_frame_header *header = &context->header;
    txf_transfer_pass *pass = &context->pass.base;
    txf_slot_access *access = &pass->storage->sender;
    bool needs_whole_frame = pass->codec->updates_slot || header->is_read_in_place;
    uint64_t key_sequence = is_key_frame(header) ? header->sequence : context->sender->key_sequence;
    uint64_t base_sequence = context->base_sequence;
    if (needs_whole_frame)
        base_sequence =
            TXF_MIN(base_sequence, access->has_whole_frame ? access->written_sequence : 0);
    /* Every tile changed in the key frame, and kernels can compare only recent frame numbers. */
    context->write_base_sequence = TXF_MAX(base_sequence, key_sequence - 1);
    pass->codec_pass.base_frame = (uint32_t)context->write_base_sequence;

    /* New memory is slow, and so is writing a whole frame where a part would usually do. */
    bool usually_writes_part =
        pass->codec->uses_reference || (needs_whole_frame && context->options->damage);
    bool is_typical =
        access->written_sequence > 0 && (base_sequence >= key_sequence || !usually_writes_part ||
                                         context->queue->config.has_independent_frames);
    header->epoch = is_typical ? context->sender->route_selector.frame_epoch : 0;
    access->written_sequence = header->sequence;
    access->has_whole_frame = needs_whole_frame;
}

static void commit_frame(send_context *context)
{
    txf_sender *sender = context->sender;
    txf_frame_header *header = &context->header;
    const txf_plane_layout *layout = &context->pass.base.codec_pass.packet.layout;
    txf_damage_mark(&sender->damage, layout, header->sequence,
                    is_key_frame(header) ? nullptr : context->options->damage,
                    context->options->damage_count);
    header->planes[0].region =
        txf_damage_get_region(&sender->damage, layout, context->base_sequence);
    context->slot->header = *header;
    sender->sent_count++;
    context->sender->writer->commit_write(context->queue, context->slot);
    context->is_committed = true;
}

/* Makes the frame the base for the next one. */
static void finish_frame(const send_context *context)
{
    context->sender->last_header = context->header;
    context->sender->needs_key_frame = false;
    if (is_key_frame(&context->header))
        context->sender->key_sequence = context->header.sequence;
}

static txf_result send_rows(send_context *context, const txf_region *frame_region, uint32_t top,
                            uint32_t bottom, txf_error *error)
{
    txf_transfer_pass *pass = &context->pass.base;
    txf_region region = txf_region_clip_rows(frame_region, top, bottom);
    pass->last_job.tag = bottom;
    TXF_TRY(txf_send_pass_begin(&context->pass, error));
    if (top == 0)
        txf_image_access_acquire(context->source, pass->codec_pass.job);
    if (top == 0 && pass->codec->begin_encode)
        pass->codec->begin_encode(&pass->codec_pass);
    pass->codec->encode(&pass->codec_pass, &region);
    if (bottom == pass->codec_pass.packet.layout.tile_rows)
        txf_image_access_release(context->source, pass->codec_pass.job);
    return txf_send_pass_submit(&context->pass, &region, error);
}

/* Returns the bytes that the receiver could decode while later ones are being written. */
static uint64_t estimate_overlapped_bytes(const send_context *context, const txf_region *region)
{
    const txf_transfer_pass *pass = &context->pass.base;
    if (context->header.is_read_in_place || context->pass.external_memory)
        return 0;
    uint64_t region_bytes = txf_region_get_area(region) * TXF_TILE_BYTES;
    float byte_fraction =
        pass->codec->uses_reference
            ? txf_route_selector_get_byte_fraction(&context->sender->route_selector)
            : 1;
    return TXF_MIN(region_bytes,
                   (uint64_t)((float)pass->codec_pass.packet.layout.payload_size * byte_fraction));
}

/* This is a task of the sending device. A failure before commit_frame leaves the stream usable. */
static txf_result encode_frame(void *user, txf_error *error)
{
    send_context *context = user;
    txf_send_pass *pass = &context->pass;
    const txf_plane_layout *layout = &pass->base.codec_pass.packet.layout;
    TXF_TRY(prepare_slot(context, error));
    TXF_TRY(txf_route_get_info(context->header.route)->storage_provider->bind_sender(pass, error));
    TXF_TRY(pass->base.codec->prepare_encode(&pass->base.codec_pass, error));
    plan_write(context);
    commit_frame(context);
    finish_frame(context);
    txf_region region =
        txf_damage_get_region(&context->sender->damage, layout, context->write_base_sequence);
    uint32_t tile_rows = layout->tile_rows;
    uint32_t rows_per_job =
        txf_send_pass_get_rows_per_job(pass, estimate_overlapped_bytes(context, &region));
    for (uint32_t top = 0; top < tile_rows; top += rows_per_job)
        TXF_TRY(send_rows(context, &region, top, TXF_MIN(top + rows_per_job, tile_rows), error));
    if (pass->is_gpu_synchronized)
        context->sender->writer->mark_written(context->queue, context->slot, tile_rows,
                                              TXF_WRITE_GPU_SYNCHRONIZED);
    return TXF_OK;
}

static txf_result send_encoded(send_context *context, txf_error *error)
{
    txf_sender *sender = context->sender;
    txf_route route = select_route(context);
    txf_slot_storage *storage =
        route & TXF_HOST_ROUTES ? sender->host_storage : sender->device_storage;
    plan_frame(context, route, &storage[context->slot->index]);
    const txf_storage_provider *provider = txf_route_get_info(route)->storage_provider;
    if (provider->prepare_receiver)
        provider->prepare_receiver(&context->pass);

    txf_error cause;
    if (txf_device_run(sender->side.device, encode_frame, context, &cause) == TXF_OK)
        return TXF_OK;
    if (context->is_committed) {
        txf_slot_queue_fail(context->queue, &cause);
    } else {
        txf_sender_request_key_frame(sender); /* The reference frame may have been released. */
        context->sender->writer->cancel_write(context->queue, context->slot);
    }
    return txf_forward_error(error, &cause);
}

/* Every device can upload four-byte pixels at any aligned pitch, without a kernel. */
static bool can_send_zero_copy(const send_context *context)
{
    const txf_stream_config *config = &context->queue->config;
    const txf_image_desc *desc = &context->source->image->desc;
    return context->options->lend_ms && context->sender->writer->wait_until_read &&
           (config->routes & TXF_ROUTE_STAGED) && desc->shareable &&
           txf_format_is_4x8_bit(desc->format) &&
           txf_format_is_4x8_bit(txf_get_received_format(config, desc->format)) &&
           desc->pitch % 4 == 0 && desc->pitch <= INT32_MAX;
}

/* Offers the image's own memory as the packet. TXF_TIMEOUT means that the frame was not sent, and
 * that the sender still owns the slot. `context` is a copy, so that the caller can then start
 * again. */
static txf_result send_zero_copy(send_context context, txf_error *error)
{
    txf_sender *sender = context.sender;
    const txf_slot_writer *writer = sender->writer;
    context.header.zero_copy_pitch = (uint32_t)context.source->image->desc.pitch;
    plan_frame(&context, TXF_ROUTE_STAGED, &sender->zero_copy_storage);
    if (prepare_slot(&context, nullptr) != TXF_OK)
        return TXF_TIMEOUT;
    txf_slot_storage_attach(&sender->zero_copy_storage, context.source->image->shared_memory);
    commit_frame(&context);
    writer->mark_written(context.queue, context.slot,
                         context.pass.base.codec_pass.packet.layout.tile_rows, TXF_WRITE_COMPLETE);
    txf_result result = writer->wait_until_read(context.queue, context.slot,
                                                txf_make_deadline(context.options->lend_ms), error);
    if (result == TXF_TIMEOUT)
        sender->sent_count--;
    else
        finish_frame(&context);
    return result;
}

txf_result txf_sender_send(txf_sender *sender, const txf_image_access *source,
                           const txf_send_options *options, uint64_t deadline, txf_error *error)
{
    txf_slot_queue *queue = sender->side.queue;
    uint64_t sequence = sender->last_header.sequence + 1;
    send_context context = {.sender = sender,
                            .queue = queue,
                            .source = source,
                            .options = options,
                            .header = {.sequence = sequence,
                                       .number = sequence,
                                       .sent_ns = txf_get_time_ns(),
                                       .shape = get_frame_shape(source),
                                       .planes = {{.is_bgra = source->image->is_bgra}}}};
    TXF_TRY(sender->writer->begin_write(queue, deadline, &context.slot, error));
    context.slot->times = (txf_frame_times){.send_start_ns = txf_get_time_ns()};
    txf_result result = can_send_zero_copy(&context) ? send_zero_copy(context, error) : TXF_TIMEOUT;
    return result == TXF_TIMEOUT ? send_encoded(&context, error) : result;
}
