#include "os/fd.h"

#include <fcntl.h>
#include <unistd.h>

int txf_fd_duplicate(int fd)
{
#ifdef F_DUPFD_CLOEXEC
    return fcntl(fd, F_DUPFD_CLOEXEC, 0);
#else
    return dup(fd);
#endif
}

void txf_fd_close(int fd)
{
    if (fd != TXF_NO_FD)
        close(fd);
}
