#include "ipc/endpoint.h"

#include "ipc/ipc.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t MAX_NAME_LENGTH = sizeof(txf_share_info){}.name - 1;
static const char socket_suffix[] = ".socket";

txf_result txf_ipc_validate_name(const char *name, txf_error *error)
{
    size_t length = strlen(name);
    if (length == 0 || length > MAX_NAME_LENGTH)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "a share's name must have 1 to %zu bytes, not %zu", MAX_NAME_LENGTH,
                        length);
    return TXF_OK;
}

static txf_result fail_to_publish(const char *name, txf_error *error)
{
    return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "cannot publish \"%s\": %s", name, strerror(errno));
}

static txf_result lock_name(txf_endpoint *endpoint, const char *name, txf_error *error)
{
    for (;;) {
        int lock_fd = openat(endpoint->directory_fd, endpoint->lock_name.text,
                             O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (lock_fd < 0)
            return fail_to_publish(name, error);
        struct stat status;
        bool is_locked = fcntl(lock_fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
        if (is_locked && fstat(lock_fd, &status) == 0 && status.st_nlink > 0) {
            endpoint->lock_fd = lock_fd;
            return TXF_OK;
        }
        close(lock_fd);
        if (!is_locked)
            return TXF_FAIL(error, TXF_ERROR_INVALID, "another stream is publishing \"%s\"", name);
        /* The previous owner unlinked the file after it was opened here, so retry with a
         * new one. */
    }
}

txf_result txf_endpoint_bind(txf_endpoint *endpoint, const char *name, txf_error *error)
{
    *endpoint = (txf_endpoint){TXF_NO_FD, TXF_NO_FD, TXF_NO_FD, txf_make_file_name(name, ""),
                               txf_make_file_name(name, socket_suffix)};
    TXF_TRY(txf_directory_open(&endpoint->directory_fd, error));
    TXF_TRY(lock_name(endpoint, name, error));
    endpoint->listener_fd =
        txf_directory_listen(endpoint->directory_fd, endpoint->socket_name.text, SOMAXCONN);
    if (endpoint->listener_fd == TXF_NO_FD || write(endpoint->lock_fd, name, strlen(name) + 1) < 0)
        return fail_to_publish(name, error);
    return TXF_OK;
}

void txf_endpoint_unbind(txf_endpoint *endpoint)
{
    if (endpoint->lock_fd != TXF_NO_FD) {
        unlinkat(endpoint->directory_fd, endpoint->socket_name.text, 0);
        unlinkat(endpoint->directory_fd, endpoint->lock_name.text, 0);
    }
    txf_fd_close(endpoint->listener_fd);
    txf_fd_close(endpoint->lock_fd);
    txf_fd_close(endpoint->directory_fd);
}

int txf_endpoint_connect(int directory_fd, const char *name)
{
    return txf_directory_connect(directory_fd, txf_make_file_name(name, socket_suffix).text);
}

typedef struct share_list {
    int directory_fd;
    txf_share_info *shares;
    size_t capacity, share_count;
} share_list;

/* This ignores every file except a lock file that a running publisher holds. */
static void append_published_name(void *user, const char *file_name)
{
    share_list *list = user;
    int fd = strchr(file_name, '.')
                 ? TXF_NO_FD
                 : openat(list->directory_fd, file_name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK};
    txf_share_info info = {};
    bool is_published = fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK &&
                        read(fd, info.name, MAX_NAME_LENGTH) > 0;
    txf_fd_close(fd);
    if (is_published && list->share_count < list->capacity)
        list->shares[list->share_count] = info;
    list->share_count += is_published;
}

size_t txf_ipc_list_names(txf_share_info *shares, size_t capacity)
{
    share_list list = {TXF_NO_FD, shares, .capacity = shares ? capacity : 0};
    if (txf_directory_open(&list.directory_fd, nullptr) == TXF_OK)
        txf_directory_for_each(list.directory_fd, append_published_name, &list);
    txf_fd_close(list.directory_fd);
    return list.share_count;
}
