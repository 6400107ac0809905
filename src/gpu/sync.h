/* API-neutral synchronization between the application's use of an image and ours. */
#ifndef TXF_GPU_SYNC_H
#define TXF_GPU_SYNC_H

#include <stdint.h>

typedef struct txf_semaphore_operation {
    uint64_t semaphore; /* The back end's native handle, or 0 for no operation. */
    uint64_t value;     /* Nonzero for a timeline semaphore. */
} txf_semaphore_operation;

/* All zero means that the application gave none. */
typedef struct txf_sync {
    txf_semaphore_operation wait;   /* Performed before the image is accessed. */
    txf_semaphore_operation signal; /* Performed when the application may use it again. */
    /* The API's own descriptor, from which its back end reads image layouts and queue ownership. */
    const void *native;
} txf_sync;

#endif
