/* A handle by which another API, device or process can use a buffer's memory. */
#ifndef TXF_GPU_EXTERNAL_HANDLE_H
#define TXF_GPU_EXTERNAL_HANDLE_H

#include "os/fd.h"

#include <stdint.h>

typedef enum txf_handle_type {
    TXF_HANDLE_NONE,
    TXF_HANDLE_SHARED_MEMORY, /* `fd` is host memory that another process can map. */
    TXF_HANDLE_OPAQUE_FD,     /* `fd` is device memory that the same driver can import. */
    TXF_HANDLE_OBJECT_NAME,   /* `object_name` is a buffer that a peer API can register. */
} txf_handle_type;

/* The buffer closes any descriptor that is not TXF_NO_FD. An import that takes ownership of one
 * sets it to TXF_NO_FD. */
typedef struct txf_external_handle {
    txf_handle_type type;
    int fd;
    /* These three are for TXF_HANDLE_OPAQUE_FD. An importer must repeat the size and the type. */
    int semaphore_fd;
    uint64_t allocation_size;
    uint32_t memory_type;
    uint32_t object_name;
} txf_external_handle;

#endif
