/* The interface of a relay's sinks. Each has a row in the table in relay/endpoints.c. */
#ifndef TXF_CLI_SINKS_SINK_H
#define TXF_CLI_SINKS_SINK_H

#include "cli/relay/policy.h"
#include "cli/sinks/rgba8_converter.h"
#include "util/error.h"

typedef struct relay_sink relay_sink;

/* Every function is optional. A function that returns TXF_ENDED ends the relay. */
typedef struct sink_type {
    sink_properties properties;
    size_t instance_size; /* The size of a struct whose first member is a relay_sink. */
    txf_result (*open)(relay_sink *sink, txf_error *error);
    txf_result (*write_frame)(relay_sink *sink, const txf_frame *frame, txf_error *error);
    /* A live sink must have this. It is called between frames, and waits up to `timeout_ms`.
     * `last_image` is null before the first frame. */
    txf_result (*process_events)(relay_sink *sink, txf_image *last_image, uint32_t timeout_ms,
                                 txf_error *error);
    /* Completes the output of a relay that succeeded. `last_image` is null if it had no frames. */
    txf_result (*finish)(relay_sink *sink, txf_image *last_image, txf_error *error);
    /* This is also called after `open` has failed. */
    void (*close)(relay_sink *sink);
} sink_type;

struct relay_sink {
    const sink_type *type;
    const char *argument; /* See relay_endpoint. */
    const command_options *options;
    const relay_policy *policy;
    txf_device *cpu;
    /* The --to device. An interactive sink sets it in `open`. For others it is set before that. */
    txf_device *device;
    txf_stream *stream; /* Only if the sink owns a stream. */
    rgba8_converter converter;
    const char *status_line;
    const char *disconnect_reason; /* Empty while the source is connected. */
};

extern const sink_type window_sink_type, share_sink_type, pipe_sink_type, directory_sink_type,
    png_sink_type;

#endif
