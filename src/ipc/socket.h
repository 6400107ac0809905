/* Whole messages on a connected socket, each with at most one file descriptor. Nothing blocks. Both
 * functions return TXF_ENDED if the peer has disconnected. */
#ifndef TXF_IPC_SOCKET_H
#define TXF_IPC_SOCKET_H

#include <texferry/texferry.h>

/* `fd` may be TXF_NO_FD. Returns TXF_TIMEOUT if the socket's buffer is full, and
 * TXF_ERROR_NO_MEMORY, with `errno` set, if the system lacks the resources for the message. */
txf_result txf_socket_send(int socket_fd, const void *message, size_t size, int fd);

/* Sets `*fd`, which the caller closes, to the descriptor that came with the message or TXF_NO_FD.
 * Returns TXF_TIMEOUT if there is no message, and TXF_ERROR_INVALID if its size is not `size`. */
[[nodiscard]] txf_result txf_socket_receive(int socket_fd, void *message, size_t size, int *fd);

#endif
