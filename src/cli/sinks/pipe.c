/* Raw RGBA frames on standard output. The format has no header, so the first frame fixes
 * the size. */
#include "cli/errors.h"
#include "cli/process.h"
#include "cli/sinks/sink.h"
#include "winsys/pixman_image.h"

constexpr uint32_t OPAQUE_BLACK = 0xFF000000;

typedef struct pipe_sink {
    relay_sink base;
    uint32_t width, height; /* 0 before the first frame. */
    pixman_buffer scaled;
} pipe_sink;

static txf_result open_pipe(relay_sink *, txf_error *error)
{
    if (is_terminal(stdout))
        return TXF_FAIL(error, ERROR_IO,
                        "standard output is a terminal; redirect the raw frames to a pipe or file");
    prepare_frame_pipe(stdout);
    return TXF_OK;
}

/* Replaces `*image` with a letterboxed copy, so that a recording survives a change
 * of resolution. */
static txf_result scale_to_output_size(pipe_sink *output, txf_image **image, txf_error *error)
{
    const txf_image_desc *desc = txf_image_get_desc(*image);
    if (!output->scaled.image)
        fprintf(stderr,
                "texferry: the frame size is now %ux%u, so frames are scaled to fit the output "
                "size %ux%u\n",
                desc->width, desc->height, output->width, output->height);
    TXF_TRY(pixman_buffer_reserve(&output->scaled, output->base.cpu, output->width, output->height,
                                  PIXMAN_a8b8g8r8, error));
    pixman_image_t *view = create_pixman_view(*image);
    if (!view)
        return TXF_OUT_OF_MEMORY(error);
    txf_rect viewport = rect_fit(desc, output->width, output->height);
    pixman_fill(pixman_image_get_data(output->scaled.view), (int)output->width, 32, 0, 0,
                (int)output->width, (int)output->height, OPAQUE_BLACK);
    scale_pixels(output->scaled.view, viewport, view, viewport);
    pixman_image_unref(view);
    *image = output->scaled.image;
    return TXF_OK;
}

static txf_result write_frame(relay_sink *sink, const txf_frame *frame, txf_error *error)
{
    pipe_sink *output = (pipe_sink *)sink;
    txf_image *image = frame->image;
    TXF_TRY(convert_to_rgba8(&sink->converter, &image, error));
    if (!output->width) {
        output->width = frame->width;
        output->height = frame->height;
    }
    if (frame->width != output->width || frame->height != output->height) {
        if (!sink->policy->scales_resized_frames)
            return TXF_FAIL(error, ERROR_IO,
                            "the frame size changed from %ux%u to %ux%u, but raw output requires a "
                            "constant size; use a directory or a window",
                            output->width, output->height, frame->width, frame->height);
        TXF_TRY(scale_to_output_size(output, &image, error));
    }
    const txf_image_desc *desc = txf_image_get_desc(image);
    return write_standard_output(desc->pixels, desc->pitch * desc->height,
                                 sink->policy->is_unbounded, error);
}

static void close_pipe(relay_sink *sink)
{
    pixman_buffer_release(&((pipe_sink *)sink)->scaled);
}

const sink_type pipe_sink_type = {
    .properties = {.records_every_frame = true},
    .instance_size = sizeof(pipe_sink),
    .open = open_pipe,
    .write_frame = write_frame,
    .close = close_pipe,
};
