/* A subscriber's listening socket, which each new publisher of its share connects to. The kernel
 * completes that connection and queues its messages, so the subscriber gets a publisher's first
 * frames even if it is not running at the time. Nothing blocks. */
#ifndef TXF_IPC_REGISTRATION_H
#define TXF_IPC_REGISTRATION_H

#include "ipc/directory.h"
#include "ipc/protocol.h"

typedef struct txf_registration {
    int directory_fd, listener_fd;
    txf_file_name socket_name;
} txf_registration;

/* Registers for the share `name`, and sets `subscription->id`. The caller closes `registration`,
 * even after a failure. */
[[nodiscard]] txf_result txf_registration_open(txf_registration *registration, const char *name,
                                               txf_subscribe_message *subscription,
                                               txf_error *error);
void txf_registration_close(txf_registration *registration);

/* Takes ownership of `socket_fd`, which is TXF_NO_FD, with `errno` set, if the subscriber exists
 * but the connection failed. `subscription` has its `id` and `needs_every_frame`, and defaults
 * otherwise. */
typedef void txf_subscriber_callback(void *user, int socket_fd,
                                     const txf_subscribe_message *subscription);

/* Connects to each subscriber that is registered for `name`, and calls `on_connected` for it. */
void txf_connect_to_subscribers(int directory_fd, const char *name,
                                txf_subscriber_callback *on_connected, void *user);

#endif
