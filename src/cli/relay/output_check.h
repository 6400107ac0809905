/* The checks that keep a relay from destroying a file. They run before anything is opened. */
#ifndef TXF_CLI_RELAY_OUTPUT_CHECK_H
#define TXF_CLI_RELAY_OUTPUT_CHECK_H

#include "cli/relay/endpoints.h"

/* Fails with TXF_ERROR_INVALID if an output is also an input or the other output, under any name.
 * Fails with another code if an output cannot be written, or exists and may not be replaced. */
[[nodiscard]] txf_result check_relay_outputs(const relay_endpoint *source,
                                             const relay_endpoint *sink,
                                             const command_options *options, txf_error *error);

#endif
