/* A rectangle of an image that one call reads or writes, with its synchronization. */
#ifndef TXF_GPU_IMAGE_ACCESS_H
#define TXF_GPU_IMAGE_ACCESS_H

#include "gpu/image.h"
#include "gpu/sync.h"

typedef struct txf_image_access {
    txf_image *image;
    txf_rect rect;
    txf_sync sync;
    /* A copy within one image has two accesses, and must acquire and release the image once. */
    bool skip_acquire, skip_release;
} txf_image_access;

/* Returns an access to all of `image`, with no synchronization. */
txf_image_access txf_access_whole_image(txf_image *image);

/* Fails unless the calling thread can use `device` to read `access`, or to write it if `is_write`
 * is set. `access->image` may be null, to validate only the device and the synchronization. */
[[nodiscard]] txf_result txf_image_access_validate(const txf_image_access *access,
                                                   txf_device *device, bool is_write,
                                                   txf_error *error);

/* Record the ownership transfers from and to the application, around the image's commands. */
void txf_image_access_acquire(const txf_image_access *access, txf_job *job);
void txf_image_access_release(const txf_image_access *access, txf_job *job);

#endif
