/* File descriptors for memory and semaphores that drivers or processes share. */
#ifndef TXF_OS_FD_H
#define TXF_OS_FD_H

/* Whether this platform shares memory by file descriptor. */
#ifdef _WIN32
#define TXF_HAS_FD_SHARING false
#else
#define TXF_HAS_FD_SHARING true
#endif

constexpr int TXF_NO_FD = -1;

/* Returns a duplicate of `fd` that the caller closes, or TXF_NO_FD on failure. */
int txf_fd_duplicate(int fd);

/* Does nothing if `fd` is TXF_NO_FD. */
void txf_fd_close(int fd);

#endif
