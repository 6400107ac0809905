/* A published name: a socket that subscribers connect to, and a lock file that contains the name.
 * The lock, unlike the files, disappears when its process does. Nothing blocks. */
#ifndef TXF_IPC_ENDPOINT_H
#define TXF_IPC_ENDPOINT_H

#include "ipc/directory.h"

typedef struct txf_endpoint {
    int directory_fd, lock_fd, listener_fd;
    txf_file_name lock_name, socket_name;
} txf_endpoint;

/* Takes `name`, and listens for subscribers. The caller unbinds `endpoint`, even after
 * a failure. */
[[nodiscard]] txf_result txf_endpoint_bind(txf_endpoint *endpoint, const char *name,
                                           txf_error *error);
void txf_endpoint_unbind(txf_endpoint *endpoint);

/* Returns a socket that is connected to the publisher of `name`, or TXF_NO_FD if there is none. */
int txf_endpoint_connect(int directory_fd, const char *name);

#endif
