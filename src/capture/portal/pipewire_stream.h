/* Receives frames from a PipeWire node. A thread dequeues each buffer on arrival and keeps only
 * the newest, so that with a slow reader the compositor still has a buffer for its last change. */
#ifndef TXF_CAPTURE_PORTAL_PIPEWIRE_STREAM_H
#define TXF_CAPTURE_PORTAL_PIPEWIRE_STREAM_H

#include "capture/source.h"

typedef struct pipewire_stream pipewire_stream;

/* Takes ownership of `socket_fd`, even on failure. */
pipewire_stream *pipewire_stream_open(int socket_fd, uint32_t node_id, txf_error *error);
/* `stream` may be null. */
void pipewire_stream_close(pipewire_stream *stream);

/* Implements capture_backend.update. TXF_ERROR_NOT_FOUND means that the stream has stopped. */
txf_result pipewire_stream_update(pipewire_stream *stream, txf_capture *capture, uint64_t deadline,
                                  txf_error *error);

#endif
