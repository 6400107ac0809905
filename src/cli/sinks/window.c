/* Shows frames in a window. */
#include "cli/device_list.h"
#include "cli/image_copy.h"
#include "cli/sinks/sink.h"
#include "cli/stats.h"
#include "format/format.h"

#include <string.h>

typedef struct window_sink {
    relay_sink base;
    txf_window *window;
    txf_image *converted; /* The last frame as RGBA8, if a window cannot show its format. */
    bool shows_stats;
    char caption[STATUS_LINE_SIZE];
} window_sink;

static bool needs_conversion(const txf_image *image)
{
    txf_format format = txf_image_get_desc(image)->format;
    return !txf_format_is_4x8_bit(format) || txf_format_has_flag(format, TXF_FORMAT_FLAG_SRGB);
}

/* Prefers GL on a hardware GPU, then X shared memory, and then, for Wayland, any GL driver. */
static txf_window *open_with_default_device(txf_window_desc desc, txf_error *error)
{
    txf_window *window =
        find_gpu_with_api(TXF_API_GL, nullptr) ? txf_window_open(&desc, nullptr) : nullptr;
    if (window && !txf_device_get_info(txf_window_device(window))->software)
        return window;
    txf_window_close(window);
    desc.device = "cpu";
    window = txf_window_open(&desc, error);
    desc.device = "gl";
    return window || error->code != TXF_ERROR_UNSUPPORTED ? window : txf_window_open(&desc, error);
}

static txf_result open_window(relay_sink *sink, txf_error *error)
{
    txf_window_desc desc = sink->options->window;
    desc.device = sink->options->to;
    txf_window *window =
        desc.device ? txf_window_open(&desc, error) : open_with_default_device(desc, error);
    if (!window) {
        if (!desc.device && !desc.monitor)
            txf_append_text(error->message, sizeof error->message,
                            "; the sinks FILE.png, DIRECTORY/ and - need no display");
        return error->code;
    }
    ((window_sink *)sink)->window = window;
    sink->device = txf_window_device(window);
    return TXF_OK;
}

static txf_result write_frame(relay_sink *sink, const txf_frame *frame, txf_error *error)
{
    window_sink *output = (window_sink *)sink;
    txf_image *image = frame->image;
    if (needs_conversion(image)) {
        TXF_TRY(convert_to_rgba8(&sink->converter, &image, error));
        TXF_TRY(copy_to_device(&output->converted, sink->device, image, TXF_FORMAT_RGBA8, error));
        image = output->converted;
    }
    return txf_window_update(output->window, image, frame->changed, frame->changed_count, error);
}

static txf_result update_caption(window_sink *output, txf_error *error)
{
    char text[sizeof output->caption] = "";
    if (output->base.disconnect_reason[0])
        txf_append_text(text, sizeof text, "Waiting: %s", output->base.disconnect_reason);
    else if (output->shows_stats)
        txf_append_text(text, sizeof text, "%s", output->base.status_line);
    if (strcmp(text, output->caption) == 0)
        return TXF_OK;
    memcpy(output->caption, text, sizeof text);
    return txf_window_set_caption(output->window, text[0] ? text : nullptr, error);
}

static txf_result process_events(relay_sink *sink, txf_image *last_image, uint32_t timeout_ms,
                                 txf_error *error)
{
    window_sink *output = (window_sink *)sink;
    uint32_t key = txf_window_take_key(output->window);
    output->shows_stats ^= key == 's' || key == 'S';
    TXF_TRY(update_caption(output, error));
    txf_window_state state = txf_window_poll(output->window, timeout_ms);
    if (state == TXF_WINDOW_CLOSED) {
        TXF_TRY(txf_window_get_error(output->window, error));
        return TXF_ENDED;
    }
    if (last_image && needs_conversion(last_image))
        last_image = output->converted;
    bool needs_redraw = state == TXF_WINDOW_STALE && (last_image || output->caption[0]);
    return needs_redraw ? txf_window_show(output->window, last_image, error) : TXF_OK;
}

static void close_window(relay_sink *sink)
{
    window_sink *output = (window_sink *)sink;
    txf_image_destroy(output->converted);
    txf_window_close(output->window);
}

const sink_type window_sink_type = {
    .properties = {.is_live = true, .is_interactive = true},
    .instance_size = sizeof(window_sink),
    .open = open_window,
    .write_frame = write_frame,
    .process_events = process_events,
    .close = close_window,
};
