/* The interface of a relay's sources. Each has a row in the table in relay/endpoints.c. */
#ifndef TXF_CLI_SOURCES_SOURCE_H
#define TXF_CLI_SOURCES_SOURCE_H

#include "cli/relay/policy.h"
#include "util/error.h"

typedef struct relay_source relay_source;

typedef struct source_type {
    source_properties properties;
    size_t instance_size; /* The size of a struct whose first member is a relay_source. */
    /* Optional. */
    txf_result (*open)(relay_source *source, txf_error *error);
    /* Sets `image`, on `cpu` or on `device`, or returns TXF_ENDED. A live source returns
     * TXF_TIMEOUT if it does not change within `timeout_ms`; if it sets `is_disconnected`, `error`
     * says why. */
    txf_result (*read_frame)(relay_source *source, uint32_t timeout_ms, txf_error *error);
    /* Optional. The sender thread calls this after its last read_frame. */
    void (*leave_thread)(relay_source *source);
    /* This is also called after `open` has failed. */
    void (*close)(relay_source *source);
} source_type;

struct relay_source {
    const source_type *type;
    const char *argument; /* See relay_endpoint. */
    const command_options *options;
    const relay_policy *policy;
    txf_device *cpu;
    /* The --from device. `open` may set it. Otherwise it is opened afterwards, so that an invalid
     * source is reported without waiting for a driver. */
    txf_device *device;

    /* The source sets the remaining fields. */
    uint64_t frame_count; /* 0 if it is unknown. */
    txf_stream *stream;   /* Only if the source owns a stream. */
    txf_image *image;
    const txf_rect *damage; /* Null if all of `image` may have changed. */
    size_t damage_count;
    uint64_t sent_ns; /* When another process sent `image`, or 0. */
    bool is_disconnected;
    char description[256]; /* What a live source is connected to, such as a window, or empty. */
};

extern const source_type screen_source_type, share_source_type, scene_source_type, pipe_source_type,
    files_source_type;

#endif
