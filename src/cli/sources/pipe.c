/* Raw RGBA frames on standard input. */
#include "cli/errors.h"
#include "cli/process.h"
#include "cli/sources/source.h"

static txf_result open_pipe(relay_source *source, txf_error *error)
{
    if (is_terminal(stdin))
        return TXF_FAIL(error, ERROR_IO,
                        "standard input is a terminal; pipe raw RGBA frames to it");
    prepare_frame_pipe(stdin);
    frame_size size = source->options->size;
    txf_image_desc desc = {.width = size.width, .height = size.height, .shareable = true};
    source->image = txf_image_create(source->cpu, &desc, error);
    return source->image ? TXF_OK : error->code;
}

static txf_result read_frame(relay_source *source, uint32_t, txf_error *error)
{
    const txf_image_desc *desc = txf_image_get_desc(source->image);
    size_t frame_bytes = desc->pitch * desc->height;
    for (size_t offset = 0; offset < frame_bytes;) {
        size_t read_size = 0;
        TXF_TRY(read_standard_input((char *)desc->pixels + offset, frame_bytes - offset, &read_size,
                                    error));
        if (read_size == 0 && offset == 0)
            return TXF_ENDED;
        if (read_size == 0)
            return TXF_FAIL(error, ERROR_IO,
                            "standard input ended %zu bytes into a frame, but a %ux%u RGBA frame "
                            "has %zu bytes; "
                            "check --size and the pixel format",
                            offset, desc->width, desc->height, frame_bytes);
        offset += read_size;
    }
    return TXF_OK;
}

static void close_pipe(relay_source *source)
{
    txf_image_destroy(source->image);
}

const source_type pipe_source_type = {
    .properties = {.is_self_paced = true},
    .instance_size = sizeof(relay_source),
    .open = open_pipe,
    .read_frame = read_frame,
    .close = close_pipe,
};
