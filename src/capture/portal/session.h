/* A ScreenCast portal session. No function waits for the user beyond its deadline. */
#ifndef TXF_CAPTURE_PORTAL_SESSION_H
#define TXF_CAPTURE_PORTAL_SESSION_H

#include "capture/source.h"

typedef struct portal_session portal_session;

portal_session *portal_session_open(txf_capture *capture, txf_error *error);
/* `session` may be null. */
void portal_session_close(portal_session *session);

/* Waits until `deadline` for the portal's response. On TXF_OK, `socket_fd` is a PipeWire
 * connection that the caller owns, and `node_id` identifies the stream on it. */
txf_result portal_session_wait_for_stream(portal_session *session, uint64_t deadline,
                                          int *socket_fd, uint32_t *node_id, txf_error *error);

/* Waits until `deadline` for the desktop to close the session, and returns whether it has. */
bool portal_session_wait_for_close(portal_session *session, uint64_t deadline);

#endif
