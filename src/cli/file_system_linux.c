#include "cli/file_system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool get_identity(const struct stat *status, file_identity *identity)
{
    *identity = (file_identity){status->st_dev, status->st_ino};
    return !S_ISCHR(status->st_mode) && !S_ISSOCK(status->st_mode);
}

bool get_path_identity(const char *path, file_identity *identity)
{
    struct stat status;
    return stat(path, &status) == 0 && get_identity(&status, identity);
}

bool get_stream_identity(FILE *stream, file_identity *identity)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && get_identity(&status, identity);
}

bool is_same_file_name(const char *name, const char *other_name)
{
    return strcmp(name, other_name) == 0;
}

bool is_special_file(const char *path)
{
    struct stat status;
    struct stat stream_status;
    if (stat(path, &status) != 0)
        return lstat(path, &status) == 0;
    return !S_ISREG(status.st_mode) ||
           (fstat(STDOUT_FILENO, &stream_status) == 0 && is_same_inode(&status, &stream_status)) ||
           (fstat(STDERR_FILENO, &stream_status) == 0 && is_same_inode(&status, &stream_status));
}

bool is_accessible(const char *path, int mode)
{
    return access(path, mode) == 0;
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_writable_directory(const char *path)
{
    return access(path, W_OK | X_OK) == 0;
}

bool create_directory(const char *path)
{
    return mkdir(path, ACCESSPERMS) == 0;
}

bool try_lock_directory(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    bool is_locked = errno == EWOULDBLOCK;
    close(fd);
    return !is_locked;
}

int get_directory_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

bool resolve_path(const char *path, char *resolved_path)
{
    return realpath(path, resolved_path) != nullptr;
}
