#include "ipc/directory.h"

#include "os/fd.h"
#include "util/error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

constexpr int SOCKET_TYPE = SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC;

static bool is_private_directory(int directory_fd)
{
    struct stat status;
    return fstat(directory_fd, &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & 077) == 0;
}

txf_result txf_directory_open(int *directory_fd, txf_error *error)
{
    char path[PATH_MAX];
    struct stat status;
    const char *runtime_directory = secure_getenv("XDG_RUNTIME_DIR");
    if (runtime_directory && runtime_directory[0] == '/' && stat(runtime_directory, &status) == 0 &&
        status.st_uid == geteuid())
        snprintf(path, sizeof path, "%s/texferry", runtime_directory);
    else
        snprintf(path, sizeof path, "/tmp/texferry-%u", geteuid());
    mkdir(path, 0700);
    *directory_fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (*directory_fd >= 0 && is_private_directory(*directory_fd))
        return TXF_OK;
    txf_set_error(error, TXF_ERROR_UNSUPPORTED, "cannot use the share directory %.300s: %s", path,
                  *directory_fd < 0 ? strerror(errno) : "another user can access it");
    txf_fd_close(*directory_fd);
    *directory_fd = TXF_NO_FD;
    return TXF_ERROR_UNSUPPORTED;
}

/* The hash is 64-bit FNV-1a. */
txf_file_name txf_make_file_name(const char *share_name, const char *suffix)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (; *share_name; share_name++)
        hash = (hash ^ (unsigned char)*share_name) * UINT64_C(0x100000001B3);
    txf_file_name file_name;
    snprintf(file_name.text, sizeof file_name.text, "%016" PRIx64 "%s", hash, suffix);
    return file_name;
}

void txf_directory_for_each(int directory_fd, void (*visit)(void *user, const char *file_name),
                            void *user)
{
    struct dirent **entries = nullptr;
    int entry_count = scandirat(directory_fd, ".", &entries, nullptr, nullptr);
    for (int i = 0; i < entry_count; i++) {
        visit(user, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

/* The path goes through /proc, because the directory's own path may be too long for an address. */
static struct sockaddr_un get_socket_address(int directory_fd, const char *file_name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%.64s", directory_fd,
             file_name);
    return address;
}

/* Returns `socket_fd` if `is_usable`, and otherwise closes it without changing `errno`. */
static int close_unless(bool is_usable, int socket_fd)
{
    if (is_usable)
        return socket_fd;
    int saved_errno = errno;
    txf_fd_close(socket_fd);
    errno = saved_errno;
    return TXF_NO_FD;
}

int txf_directory_listen(int directory_fd, const char *file_name, int backlog)
{
    struct sockaddr_un address = get_socket_address(directory_fd, file_name);
    unlink(address.sun_path);
    int fd = socket(AF_UNIX, SOCKET_TYPE, 0);
    return close_unless(fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                            listen(fd, backlog) == 0,
                        fd);
}

/* The directory's mode already excludes everyone except root. */
static bool is_peer_same_user(int socket_fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    errno = EACCES;
    return getsockopt(socket_fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

int txf_directory_connect(int directory_fd, const char *file_name)
{
    struct sockaddr_un address = get_socket_address(directory_fd, file_name);
    int fd = socket(AF_UNIX, SOCKET_TYPE, 0);
    return close_unless(fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                            is_peer_same_user(fd),
                        fd);
}

int txf_directory_accept(int listener_fd)
{
    int fd = accept4(listener_fd, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    return close_unless(fd >= 0 && is_peer_same_user(fd), fd);
}
