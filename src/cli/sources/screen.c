/* Screen capture. The source's argument is an X display name, or null for the current desktop. */
#include "cli/sources/source.h"

#include <stdio.h>
#include <string.h>

typedef struct screen_source {
    relay_source base;
    txf_capture *capture;
} screen_source;

static txf_capture_start select_capture_start(const relay_source *source)
{
    const char *device_name = source->options->from;
    if (!device_name)
        return source->policy->prefers_gpu_capture ? TXF_CAPTURE_ON_GPU : TXF_CAPTURE_ON_CPU;
    if (strcmp(device_name, "d3d11") == 0)
        return TXF_CAPTURE_ON_GPU;
    return strcmp(device_name, "gl") == 0 ? TXF_CAPTURE_ON_GL : TXF_CAPTURE_ON_CPU;
}

static txf_result open_screen(relay_source *source, txf_error *error)
{
    txf_capture_desc desc = source->options->capture;
    desc.x11_display = source->argument;
    desc.device = source->cpu;
    desc.start = select_capture_start(source);
    txf_capture *capture = txf_capture_open(&desc, error);
    if (!capture)
        return error->code;
    ((screen_source *)source)->capture = capture;
    if (txf_capture_fallback(capture))
        fprintf(stderr, "texferry: %s\n", txf_capture_fallback(capture));
    if (txf_capture_device(capture) != source->cpu)
        source->device = txf_capture_device(capture);
    return TXF_OK;
}

static txf_result read_frame(relay_source *source, uint32_t timeout_ms, txf_error *error)
{
    txf_capture *capture = ((screen_source *)source)->capture;
    txf_capture_frame frame;
    txf_result result = txf_capture_next(capture, &frame, timeout_ms, error);
    if (result == TXF_OK) {
        const char *description = txf_capture_get_window_description(capture);
        if (description)
            snprintf(source->description, sizeof source->description, "%s", description);
        source->image = frame.image;
        source->damage = frame.damage;
        source->damage_count = frame.damage_count;
    }
    source->is_disconnected = result == TXF_ERROR_DEVICE_LOST;
    return source->is_disconnected ? TXF_TIMEOUT : result;
}

static void leave_thread(relay_source *source)
{
    txf_capture_leave_thread(((screen_source *)source)->capture);
}

static void close_screen(relay_source *source)
{
    txf_capture_close(((screen_source *)source)->capture);
}

const source_type screen_source_type = {
    .properties = {.is_unbounded = true, .is_live = true, .captures_display = true},
    .instance_size = sizeof(screen_source),
    .open = open_screen,
    .read_frame = read_frame,
    .leave_thread = leave_thread,
    .close = close_screen,
};
