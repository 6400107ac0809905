#include "cli/temporary_file.h"

#include "cli/file_system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without privileges, a file that has no name can be linked only through this directory. */
#define DESCRIPTOR_DIRECTORY "/proc/self/fd"

FILE *create_temporary_file(const char *temporary_path, const char *target_path)
{
    int fd = -1;
    if (is_directory(DESCRIPTOR_DIRECTORY))
        fd = open(get_parent_path(temporary_path).text, O_TMPFILE | O_WRONLY, DEFFILEMODE);
    if (fd < 0) /* FAT and NFS have no O_TMPFILE. */
        fd = open(temporary_path, O_CREAT | O_EXCL | O_WRONLY, DEFFILEMODE);
    if (fd < 0)
        return nullptr;
    struct stat target_status;
    if (stat(target_path, &target_status) == 0)
        fchmod(fd, target_status.st_mode & ACCESSPERMS);
    FILE *file = fdopen(fd, "wb");
    if (!file)
        close(fd);
    return file;
}

bool persist_temporary_file(FILE *file, const char *temporary_path)
{
    char descriptor_path[32];
    snprintf(descriptor_path, sizeof descriptor_path, DESCRIPTOR_DIRECTORY "/%d", fileno(file));
    return path_exists(temporary_path) ||
           linkat(AT_FDCWD, descriptor_path, AT_FDCWD, temporary_path, AT_SYMLINK_FOLLOW) == 0;
}

bool rename_temporary_file(const char *temporary_path, const char *target_path, bool may_replace)
{
    if (may_replace)
        return rename(temporary_path, target_path) == 0;
    if (renameat2(AT_FDCWD, temporary_path, AT_FDCWD, target_path, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;
    /* NFS and many FUSE file systems lack that flag, and some lack hard links too. Exclusive
     * creation reserves the name on all of them. */
    int fd = open(target_path, O_CREAT | O_EXCL | O_WRONLY, DEFFILEMODE);
    return fd >= 0 && close(fd) == 0 && rename(temporary_path, target_path) == 0;
}
