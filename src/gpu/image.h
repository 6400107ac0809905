/* The API-neutral part of an image. */
#ifndef TXF_GPU_IMAGE_H
#define TXF_GPU_IMAGE_H

#include "format/format.h"
#include "gpu/buffer.h"

/* The memory of one plane. It is set only for an image in linear memory. */
typedef struct txf_image_plane {
    uint8_t *address; /* The device's address of the first row. */
    size_t pitch;
} txf_image_plane;

/* A back end's image type starts with this one. */
struct txf_image {
    txf_object object;
    txf_image_desc desc;
    txf_image_plane planes[TXF_MAX_PLANES]; /* `desc.format` defines the planes. */
    /* Transfers and kernels see blue first. This can differ from the order that the
     * format names. */
    bool is_bgra;
    /* Kernels can bind it. If not, they work on a copy in a scratch buffer. */
    bool is_storage_compatible;
    /* Only kernels can access it; `download` and `upload` cannot. */
    bool needs_compute_access;
    txf_buffer *shared_memory; /* The memory of a shareable image. */
    /* Why it cannot be a source or a destination, or null if it can. */
    const char *unreadable_reason, *unwritable_reason;
};

static inline txf_format txf_image_get_plane_format(const txf_image *image, uint32_t plane_index)
{
    return txf_format_get_info(image->desc.format)->planes[plane_index].format;
}

/* Fails, listing the supported formats, unless `device` supports `format`. */
[[nodiscard]] txf_result txf_device_check_format(const txf_device *device, txf_format format,
                                                 txf_error *error);

/* Fails unless `pitch` suits `desc`, whose size and format must be valid. */
[[nodiscard]] txf_result txf_check_pitch(const txf_image_desc *desc, size_t pitch,
                                         txf_error *error);

/* Validates `desc` and allocates an image, for the back end to create or wrap its storage. */
txf_image *txf_image_create_base(txf_device *device, const txf_image_desc *desc, txf_error *error);

/* Records that the image is linear memory that starts at `address`, with `pitch` bytes to a row. */
void txf_image_set_linear_memory(txf_image *image, void *address, size_t pitch);

/* Creates an image and its storage, within a task. */
[[nodiscard]] txf_result txf_image_allocate(txf_device *device, const txf_image_desc *desc,
                                            txf_image **image, txf_error *error);

/* Like txf_image_allocate, but runs a task of its own. */
[[nodiscard]] txf_result txf_image_allocate_in_task(txf_device *device, const txf_image_desc *desc,
                                                    txf_image **image, txf_error *error);

/* Schedules `image` for destruction once no job uses it. It does not wait, and accepts null. */
void txf_image_release(txf_image *image);

/* Returns the FLAG_SWAP_RED_BLUE and FLAG_OPAQUE conversions that pixels of `source_format` need to
 * be stored in `destination`. */
uint32_t txf_get_conversions(txf_format source_format, bool is_source_bgra,
                             const txf_image *destination);
/* The same, for a destination that does not exist yet. */
uint32_t txf_get_format_conversions(txf_format source_format, bool is_source_bgra,
                                    txf_format destination_format, bool is_destination_bgra);

#endif
