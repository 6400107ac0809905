/* The public capture functions. A capture outlives its source, which is reopened when lost. */
#include "capture/select_backend.h"
#include "capture/texture.h"
#include "os/clock.h"
#include "util/arithmetic.h"

#include <stdlib.h>
#include <string.h>

constexpr uint64_t RETRY_INTERVAL_NS = 250 * TXF_NS_PER_MS;

static bool duplicate_string(const char **text)
{
    return !*text || (*text = strdup(*text)) != nullptr;
}

static txf_result init_capture(txf_capture *capture, txf_error *error)
{
    txf_capture_desc *desc = &capture->desc;
    bool has_strings = duplicate_string(&desc->x11_display);
    has_strings &= duplicate_string(&desc->monitor);
    has_strings &= duplicate_string(&desc->window);
    if (!has_strings)
        return TXF_OUT_OF_MEMORY(error);
    txf_rect region = desc->region;
    if ((region.x || region.y || region.width || region.height) && !(region.width && region.height))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "a region of %ux%u is empty", region.width,
                        region.height);
    if (desc->monitor && desc->window)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "specify either a monitor or a window, not both");
    capture->output.cpu_device = desc->device;
    return capture_select_backend(capture, error);
}

txf_capture *txf_capture_open(const txf_capture_desc *desc, txf_error *error)
{
    if (!desc || !desc->device || txf_device_get_info(desc->device)->api != TXF_API_CPU) {
        txf_set_error(error, TXF_ERROR_INVALID,
                      "txf_capture_open: desc->device must be a cpu device");
        return nullptr;
    }
    txf_capture *capture = calloc(1, sizeof *capture);
    if (!capture) {
        (void)TXF_OUT_OF_MEMORY(error);
        return nullptr;
    }
    capture->desc = *desc;
    if (init_capture(capture, error) == TXF_OK)
        return capture;
    txf_capture_close(capture);
    return nullptr;
}

txf_device *txf_capture_device(const txf_capture *capture)
{
    if (!capture)
        return nullptr;
    return capture->texture ? capture_texture_get_device(capture->texture) : capture->desc.device;
}

const char *txf_capture_fallback(const txf_capture *capture)
{
    return capture && capture->fallback[0] ? capture->fallback : nullptr;
}

const char *txf_capture_get_window_description(const txf_capture *capture)
{
    return capture && capture->window.title ? capture->window.description : nullptr;
}

static txf_result update_capture(txf_capture *capture, uint64_t deadline, txf_error *error)
{
    if (capture->texture)
        TXF_TRY(capture_texture_make_current(capture->texture, error));
    if (!capture->source) {
        txf_sleep_ns(txf_get_remaining_ns(TXF_MIN(deadline, capture->next_retry_ns)));
        if (txf_now_ns() < capture->next_retry_ns)
            return TXF_OK;
        TXF_TRY(capture_open_source(capture, error));
    }
    return capture->backend->update(capture->source, deadline, error);
}

/* A source that is not found is a permanent error before the first frame, and a temporary
 * disconnection after it. */
static void record_source_error(txf_capture *capture, const txf_error *source_error)
{
    if (!capture->source || !capture->source->is_suspended)
        capture_close_source(capture);
    capture->last_error = *source_error;
    if (source_error->code == TXF_ERROR_NOT_FOUND && capture->has_delivered)
        capture->last_error.code = TXF_ERROR_DEVICE_LOST;
    capture->next_retry_ns = txf_now_ns() + RETRY_INTERVAL_NS;
}

txf_result txf_capture_next(txf_capture *capture, txf_capture_frame *frame, uint32_t timeout_ms,
                            txf_error *error)
{
    if (!capture || !frame)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "txf_capture_next: capture and frame must not be null");
    uint64_t deadline = txf_make_deadline(timeout_ms);
    while (capture->last_error.code == TXF_OK ||
           capture->last_error.code == TXF_ERROR_DEVICE_LOST) {
        txf_error source_error;
        if (update_capture(capture, deadline, &source_error) != TXF_OK) {
            bool is_new_error = capture->last_error.code == TXF_OK;
            record_source_error(capture, &source_error);
            if (is_new_error)
                break;
        } else if (capture->source && !capture->source->is_suspended &&
                   capture_buffer_publish(&capture->output, frame)) {
            if (capture->texture)
                frame->image = capture_texture_get_image(capture->texture);
            capture->last_error.code = TXF_OK;
            capture->has_delivered = true;
            return TXF_OK;
        }
        if (txf_now_ns() >= deadline)
            break;
    }
    if (capture->last_error.code != TXF_OK)
        return txf_forward_error(error, &capture->last_error);
    return TXF_FAIL(error, TXF_TIMEOUT, "the source did not change within timeout_ms=%u",
                    timeout_ms);
}

void txf_capture_leave_thread(txf_capture *capture)
{
    if (capture && capture->texture)
        capture_texture_release_current(capture->texture);
}

void txf_capture_close(txf_capture *capture)
{
    if (!capture)
        return;
    capture_texture_close(capture->texture);
    capture->texture = nullptr;
    capture_close_source(capture);
    capture_buffer_release(&capture->output);
    free(capture->restore_token);
    free(capture->window.title);
    free(capture->window.class_name);
    free((void *)capture->desc.x11_display);
    free((void *)capture->desc.monitor);
    free((void *)capture->desc.window);
    free(capture);
}
