/* The slot queue of a share's receiver. It connects to the publisher, validates its messages, and
 * locks each slot while the receiving device reads it. */
#ifndef TXF_IPC_SUBSCRIBER_H
#define TXF_IPC_SUBSCRIBER_H

#include "stream/pipeline.h"

/* Like txf_ipc_subscribe, for a receiving device that has compute. */
[[nodiscard]] txf_result txf_subscriber_open(txf_pipeline *pipeline,
                                             const txf_stream_config *config, const char *name,
                                             txf_error *error);

#endif
