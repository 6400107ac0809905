#include "os/memory.h"

#include <windows.h>

/* The allocation granularity of Windows is 64 kB, which equals TXF_PAGE_ALIGNMENT. */
void *txf_map_private_memory(size_t size)
{
    return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void *txf_map_shared_memory(size_t size, int *fd)
{
    *fd = TXF_NO_FD;
    return txf_map_private_memory(size);
}

bool txf_protect_memory(void *address, size_t size, bool is_writable)
{
    return VirtualProtect(address, size, is_writable ? PAGE_READWRITE : PAGE_READONLY, &(DWORD){});
}

void txf_unmap_memory(void *address, size_t)
{
    VirtualFree(address, 0, MEM_RELEASE);
}
