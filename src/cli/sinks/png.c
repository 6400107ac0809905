/* Writes the last frame to a PNG file. */
#include "cli/atomic_file.h"
#include "cli/errors.h"
#include "cli/image/png_encoder.h"
#include "cli/sinks/sink.h"

static txf_result finish_png(relay_sink *sink, txf_image *last_image, txf_error *error)
{
    if (!last_image)
        return TXF_FAIL(error, ERROR_IO, "no frame was received, so %.400s was not written",
                        sink->argument);
    TXF_TRY(convert_for_png(&sink->converter, &last_image, error));
    bool may_replace = sink->options->overwrite || is_special_file(sink->argument);
    atomic_file file;
    TXF_TRY(atomic_file_open(&file, sink->argument, may_replace, error));
    return atomic_file_close(&file, write_png(file.stream, sink->argument, last_image, error),
                             error);
}

const sink_type png_sink_type = {
    .instance_size = sizeof(relay_sink),
    .finish = finish_png,
};
