#include "ipc/socket.h"

#include "os/fd.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

/* Alignment padding leaves room for two descriptors, so a peer can always deliver two. */
constexpr size_t MAX_RECEIVED_FDS = 2;

typedef union control_buffer {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(MAX_RECEIVED_FDS * sizeof(int))];
} control_buffer;

txf_result txf_socket_send(int socket_fd, const void *message, size_t size, int fd)
{
    control_buffer control = {.bytes = {}};
    struct msghdr header = {.msg_iov = &(struct iovec){(void *)message, size}, .msg_iovlen = 1};
    if (fd != TXF_NO_FD) {
        control.header = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
        memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
        header.msg_control = &control;
        header.msg_controllen = CMSG_SPACE(sizeof fd);
    }
    if (sendmsg(socket_fd, &header, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
        return TXF_OK;
    if (errno == ETOOMANYREFS || errno == ENOBUFS || errno == ENOMEM)
        return TXF_ERROR_NO_MEMORY;
    return errno == EAGAIN ? TXF_TIMEOUT : TXF_ENDED;
}

txf_result txf_socket_receive(int socket_fd, void *message, size_t size, int *fd)
{
    control_buffer control = {.bytes = {}};
    struct msghdr header = {.msg_iov = &(struct iovec){message, size},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    ssize_t received_size = recvmsg(socket_fd, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    /* Linux reports ECONNRESET once, before the messages that are still queued. */
    if (received_size < 0 && errno == ECONNRESET)
        received_size = recvmsg(socket_fd, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    *fd = TXF_NO_FD;
    if (received_size < 0)
        return errno == EAGAIN ? TXF_TIMEOUT : TXF_ENDED;

    int fds[MAX_RECEIVED_FDS] = {TXF_NO_FD, TXF_NO_FD};
    if (header.msg_controllen > 0 && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(fds, CMSG_DATA(&control.header), control.header.cmsg_len - CMSG_LEN(0));
    txf_fd_close(fds[1]);
    if ((size_t)received_size == size && !(header.msg_flags & (MSG_TRUNC | MSG_CTRUNC))) {
        *fd = fds[0];
        return TXF_OK;
    }
    txf_fd_close(fds[0]);
    return received_size == 0 ? TXF_ENDED : TXF_ERROR_INVALID;
}
