#include "stream/stream_side.h"

static void on_first_job_complete(void *user, const txf_job_result *result)
{
    const txf_job_context *context = user;
    if (result->error)
        txf_slot_queue_fail(context->side->queue, result->error);
}

static void on_last_job_complete(void *user, const txf_job_result *result)
{
    const txf_job_context *context = user;
    txf_stream_side *side = context->side;
    bool is_complete = result->tag >= context->tile_rows;
    on_first_job_complete(user, result);
    uint64_t now = txf_get_time_ns();
    side->on_progress(side, context->slot, result, is_complete);
    if (is_complete)
        side->last_complete_ns = now;
}

txf_transfer_pass txf_stream_side_make_pass(txf_stream_side *side, txf_slot *slot,
                                            const txf_frame_header *header,
                                            const txf_image_access *access)
{
    txf_packet_layout layout = txf_frame_header_get_layout(header);
    txf_job_context *context = &side->job_contexts[slot->index];
    *context = (txf_job_context){side, slot, layout.planes[0].tile_rows};
    return (txf_transfer_pass){
        .codec = txf_route_get_info(header->route)->codec,
        .codec_pass = {.device = side->device,
                       .state = &side->codec_state,
                       .image = access->image,
                       .x = access->rect.x,
                       .y = access->rect.y,
                       .packet = {.layout = layout.planes[0], .flags = header->flags}},
        .storage = slot->storage,
        .packet_size = layout.size,
        .remote_device = side->remote_device,
        .force_cpu_copy = side->queue->config.force_cpu_copy,
        .report = &side->access_report,
        .first_job = {.on_complete = on_first_job_complete, .user = context},
        .last_job = {.on_complete = on_last_job_complete, .user = context}};
}

txf_result txf_stream_side_validate(txf_stream_side *side, const txf_image_access *access,
                                    bool is_write, txf_error *error)
{
    txf_error cause;
    if (txf_image_access_validate(access, side->device, is_write, &cause) == TXF_OK)
        return TXF_OK;
    if (cause.code == TXF_ERROR_DEVICE_LOST)
        txf_slot_queue_fail(side->queue, &cause);
    return txf_forward_error(error, &cause);
}

void txf_stream_side_explain(const txf_stream_side *side, const char *side_name, char *text,
                             size_t capacity)
{
    const char *reason = side->access_report.reason;
    txf_error failure;
    if (!reason)
        return;
    txf_append_text(text, capacity, "; the %s %s", side_name, reason);
    if (txf_sticky_error_get(&side->access_report.first_failure, &failure) != TXF_OK)
        txf_append_text(text, capacity, " (a preferred path failed: %s)", failure.message);
}
