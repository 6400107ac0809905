#include "os/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <texferry/texferry.h>
#include <unistd.h>

constexpr size_t HUGE_PAGE_SIZE = 2 << 20;
/* The largest packet has 16 bytes for each pixel, and less than one more for its tile tables. */
constexpr int64_t MAX_SHARED_MEMORY_SIZE = INT64_C(17) * TXF_MAX_SIZE * TXF_MAX_SIZE;

void *txf_map_private_memory(size_t size)
{
    /* Huge pages are faster to pin, and save the GPU most of its address translations. */
    size_t alignment = size >= HUGE_PAGE_SIZE ? HUGE_PAGE_SIZE : TXF_PAGE_ALIGNMENT;
    char *start =
        mmap(nullptr, size + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return nullptr;
    size_t padding = -(uintptr_t)start % alignment;
    char *address = start + padding;
    if (padding > 0)
        munmap(start, padding);
    munmap(address + size, alignment - padding);
    madvise(address, size, MADV_HUGEPAGE);
    /* After a fork, copy-on-write would move the CPU to a new page and leave the GPU on the old. */
    madvise(address, size, MADV_DONTFORK);
    return address;
}

static int get_protection(bool is_writable)
{
    return PROT_READ | (is_writable ? PROT_WRITE : 0);
}

static void *map_fd_aligned(int fd, size_t size, bool is_writable)
{
    /* The private mapping only reserves an aligned address range. */
    void *address = txf_map_private_memory(size);
    if (!address)
        return nullptr;
    if (mmap(address, size, get_protection(is_writable), MAP_SHARED | MAP_FIXED, fd, 0) !=
        address) {
        munmap(address, size);
        return nullptr;
    }
    madvise(address, size, MADV_HUGEPAGE);
    return address;
}

void *txf_map_shared_memory(size_t size, int *fd)
{
    void *address = nullptr;
    *fd = memfd_create("texferry", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*fd >= 0 && ftruncate(*fd, (off_t)size) == 0 &&
        fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        address = map_fd_aligned(*fd, size, true);
    if (!address)
        txf_fd_close(*fd);
    return address;
}

void *txf_map_memory_fd(int fd, size_t *size, bool is_writable)
{
    /* Without the seal, the owner could truncate the file, and our reads would raise SIGBUS. */
    int seals = fcntl(fd, F_GET_SEALS);
    struct stat status;
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) != 0 ||
        (size_t)status.st_size < *size || (size_t)status.st_size % TXF_PAGE_ALIGNMENT != 0 ||
        status.st_size > MAX_SHARED_MEMORY_SIZE)
        return nullptr;
    *size = (size_t)status.st_size;
    return map_fd_aligned(fd, *size, is_writable);
}

bool txf_protect_memory(void *address, size_t size, bool is_writable)
{
    return mprotect(address, size, get_protection(is_writable)) == 0;
}

void txf_unmap_memory(void *address, size_t size)
{
    munmap(address, size);
}
