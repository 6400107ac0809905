/* The main loop of a relay. */
#ifndef TXF_CLI_RELAY_LOOP_H
#define TXF_CLI_RELAY_LOOP_H

#include "cli/relay/session.h"

/* Transfers frames until the source ends, the sink closes or an interrupt arrives, and then
 * finishes the sink and the statistics. */
[[nodiscard]] txf_result run_relay_loop(relay_session *session, txf_error *error);

#endif
