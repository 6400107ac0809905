/* Streams between processes, which the public API calls shares. */
#ifndef TXF_IPC_IPC_H
#define TXF_IPC_IPC_H

#include "stream/pipeline.h"

/* Fails unless `name` can name a share on this platform. */
[[nodiscard]] txf_result txf_ipc_validate_name(const char *name, txf_error *error);

/* Implements txf_share_list. */
size_t txf_ipc_list_names(txf_share_info *shares, size_t capacity);

/* These initialize `pipeline` as one end of the share `name`. The device in `config` for the other
 * end is a CPU device. The caller destroys `pipeline`, even after a failure. */
[[nodiscard]] txf_result txf_ipc_publish(txf_pipeline *pipeline, const txf_stream_config *config,
                                         const char *name, txf_error *error);
[[nodiscard]] txf_result txf_ipc_subscribe(txf_pipeline *pipeline, const txf_stream_config *config,
                                           const char *name, txf_error *error);

#endif
