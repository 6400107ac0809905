/* Captures a Wayland desktop: starts a portal session, and then reads its PipeWire stream. */
#include "capture/source.h"

#include "capture/portal/pipewire_stream.h"
#include "capture/portal/session.h"
#include "util/arithmetic.h"

/* The session's state is checked at least this often. */
constexpr uint64_t POLL_INTERVAL_NS = 250 * TXF_NS_PER_MS;
/* After a stream stops, the portal has this long to report that it closed the session. */
constexpr uint64_t CLOSE_TIMEOUT_NS = 500 * TXF_NS_PER_MS;

typedef struct portal_source {
    capture_source base;
    portal_session *session;
    pipewire_stream *stream;
} portal_source;

static txf_result open_source(capture_source *base, txf_error *error)
{
    portal_source *source = (portal_source *)base;
    txf_error portal_error;
    source->session = portal_session_open(base->capture, &portal_error);
    return source->session ? TXF_OK : txf_forward_error(error, &portal_error);
}

static txf_result connect_stream(portal_source *source, uint64_t deadline, txf_error *error)
{
    int socket_fd = -1;
    uint32_t node_id = 0;
    txf_error portal_error;
    txf_result result = portal_session_wait_for_stream(source->session, deadline, &socket_fd,
                                                       &node_id, &portal_error);
    if (result == TXF_OK)
        source->stream = pipewire_stream_open(socket_fd, node_id, &portal_error);
    return source->stream || result == TXF_TIMEOUT ? TXF_OK
                                                   : txf_forward_error(error, &portal_error);
}

static txf_result update_source(capture_source *base, uint64_t deadline, txf_error *error)
{
    portal_source *source = (portal_source *)base;
    if (!source->stream)
        return connect_stream(source, deadline, error);
    uint64_t next_poll_ns = txf_now_ns() + POLL_INTERVAL_NS;
    txf_result result = pipewire_stream_update(source->stream, base->capture,
                                               TXF_MIN(deadline, next_poll_ns), error);
    /* If the user stopped sharing, the restore token must not start it again. */
    if (portal_session_wait_for_close(source->session,
                                      result == TXF_OK ? 0 : txf_now_ns() + CLOSE_TIMEOUT_NS))
        return TXF_FAIL(error, base->capture->has_delivered ? TXF_ENDED : TXF_ERROR_NOT_FOUND,
                        "the desktop has ended the sharing");
    return result;
}

static void close_source(capture_source *base)
{
    portal_source *source = (portal_source *)base;
    pipewire_stream_close(source->stream);
    portal_session_close(source->session);
}

const capture_backend txf_portal_capture_backend = {sizeof(portal_source), open_source,
                                                    update_source, close_source};
