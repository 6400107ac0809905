/* Page-aligned host memory that drivers can import. The functions return null on failure. */
#ifndef TXF_OS_MEMORY_H
#define TXF_OS_MEMORY_H

#include "os/fd.h"

#include <stddef.h>

/* The address and the size of every mapping are multiples of this. */
constexpr size_t TXF_PAGE_ALIGNMENT = 64 << 10;

void *txf_map_private_memory(size_t size);

/* Maps new memory that another process can map through `*fd`, and that no process can resize. The
 * caller closes `*fd`. Without TXF_HAS_FD_SHARING the memory is private and `*fd` is TXF_NO_FD. */
void *txf_map_shared_memory(size_t size, int *fd);

#if TXF_HAS_FD_SHARING
/* Maps all of another process's shared memory, and sets `*size` to its size. Fails unless `fd` is
 * sealed against shrinking and holds at least `*size` bytes. The caller still owns `fd`. */
void *txf_map_memory_fd(int fd, size_t *size, bool is_writable);
#endif

/* Makes a mapping writable or read-only. Returns false on failure. */
bool txf_protect_memory(void *address, size_t size, bool is_writable);

void txf_unmap_memory(void *address, size_t size);

#endif
