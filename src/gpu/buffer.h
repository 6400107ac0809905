/* Reference-counted buffers: memory that a device can use, or host memory that no device owns. */
#ifndef TXF_GPU_BUFFER_H
#define TXF_GPU_BUFFER_H

#include "gpu/device.h"
#include "gpu/external_handle.h"

typedef enum txf_buffer_type {
    TXF_BUFFER_LOCAL,    /* Allocated in the device's own memory. */
    TXF_BUFFER_MAPPED,   /* Allocated in host memory, by the driver or by txf_host_memory_create. */
    TXF_BUFFER_EXPORTED, /* Local, with a TXF_HANDLE_OPAQUE_FD. It needs `has_export_api`. */
    TXF_BUFFER_IMPORTED, /* A view of the host memory of `origin`. */
    TXF_BUFFER_EXTERNAL, /* A view of an exported buffer, through duplicates of its descriptors. */
    TXF_BUFFER_REGISTERED, /* A view of another API's local buffer. It needs `has_peer_api`. */
    TXF_BUFFER_PEER,       /* A view of another device's local buffer. It needs `has_peer_api`. */
} txf_buffer_type;

/* A back end's buffer type starts with this one. */
typedef struct txf_buffer {
    txf_object object; /* `object.device` is null for host memory that no device owns. */
    atomic_uint reference_count;
    txf_buffer_type type;
    size_t size;
    uint8_t *host_address;   /* A coherent mapping, or null if the CPU cannot access the buffer. */
    uint8_t *device_address; /* Set only in APIs whose buffers have addresses. */
    struct txf_buffer *origin; /* The buffer that this one is a view of, which it retains. */
    bool has_semaphore;        /* All views of the memory share one binary semaphore. */
    bool is_read_only;         /* The CPU cannot write through `host_address`. */
    txf_external_handle handle;
    /* An importer that has page-locked the host memory sets these. `unpin` is called before the
     * memory is freed, and `pin_owner` identifies the importer to it. */
    void (*unpin)(struct txf_buffer *buffer);
    int pin_owner;
} txf_buffer;

/* Allocates a buffer of at least `size` bytes, within a task. */
[[nodiscard]] txf_result txf_buffer_create(txf_device *device, txf_buffer_type type, size_t size,
                                           txf_buffer **buffer, txf_error *error);

/* Creates a view of `origin` on `device`, within a task. Read-only memory becomes writable if a GPU
 * imports it. */
[[nodiscard]] txf_result txf_buffer_import(txf_device *device, txf_buffer_type type,
                                           txf_buffer *origin, txf_buffer **buffer,
                                           txf_error *error);

/* Keeps `*buffer` if it holds `size` bytes, and otherwise replaces it with a new local buffer,
 * within a task. */
[[nodiscard]] txf_result txf_buffer_reserve(txf_device *device, size_t size, txf_buffer **buffer,
                                            txf_error *error);

/* Allocates host memory that no device owns. With `is_shared` it has a TXF_HANDLE_SHARED_MEMORY. */
[[nodiscard]] txf_result txf_host_memory_create(size_t size, bool is_shared, txf_buffer **memory,
                                                txf_error *error);

#if TXF_HAS_FD_SHARING
/* Maps another process's shared memory of at least `size` bytes. The caller still owns `fd`. */
[[nodiscard]] txf_result txf_host_memory_map_fd(int fd, size_t size, bool is_writable,
                                                txf_buffer **memory, txf_error *error);
#endif

txf_buffer *txf_buffer_retain(txf_buffer *buffer);

/* Releases `*buffer`, if it is not null, and sets it to null. It does not wait for jobs. */
void txf_buffer_release(txf_buffer **buffer);

#endif
