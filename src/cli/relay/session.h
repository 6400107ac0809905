/* Opens and closes a relay: its source, its sink, their devices and the stream between them. */
#ifndef TXF_CLI_RELAY_SESSION_H
#define TXF_CLI_RELAY_SESSION_H

#include "cli/relay/endpoints.h"
#include "cli/stats.h"

typedef struct relay_session {
    const command_options *options;
    relay_policy policy;
    txf_device *cpu;
    /* The devices that the session opened by name. Either may be null. */
    txf_device *owned_source_device, *owned_sink_device;
    relay_source *source;
    relay_sink *sink;
    /* Null if the sink reads the source's image directly: one of them owns a stream and they have
     * the same device, or the policy allows direct mapping. */
    txf_stream *stream;
    frame_stats stats;
    txf_error reported_disconnect_reason;
} relay_session;

/* `options` must outlive `session`, which must be closed even if this fails. */
[[nodiscard]] txf_result relay_session_open(relay_session *session, const relay_endpoint *source,
                                            const relay_endpoint *sink,
                                            const command_options *options, txf_error *error);

void relay_session_close(relay_session *session);

#endif
