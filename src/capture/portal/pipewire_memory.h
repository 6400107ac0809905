/* Maps the memory of a PipeWire buffer, and makes pixman images of rows in it. No flag, offset or
 * size from the producer is trusted. */
#ifndef TXF_CAPTURE_PORTAL_PIPEWIRE_MEMORY_H
#define TXF_CAPTURE_PORTAL_PIPEWIRE_MEMORY_H

#include "util/error.h"

#include <pipewire/stream.h>
#include <pixman.h>

typedef struct pixel_rows {
    uint8_t *bytes;
    size_t capacity; /* the number of readable bytes */
    int32_t stride;  /* 0 for rows without padding; negative if they are stored bottom-up */
    struct spa_rectangle size;
    pixman_format_code_t format; /* has 32 bits for each pixel */
} pixel_rows;

/* Sets `bytes`, `capacity` and `stride` of `rows` from the first data block of `buffer`. The
 * mapping is kept in `buffer->user_data` until pipewire_unmap_buffer. */
[[nodiscard]] txf_result pipewire_map_buffer(struct pw_buffer *buffer, pixel_rows *rows,
                                             txf_error *error);
void pipewire_unmap_buffer(struct pw_buffer *buffer);

/* Sets `image` to a view of `rows`, or to a copy if pixman cannot address them. */
[[nodiscard]] txf_result pipewire_create_view(const pixel_rows *rows, pixman_image_t **image,
                                              txf_error *error);
[[nodiscard]] txf_result pipewire_copy_rows(const pixel_rows *rows, pixman_image_t **image,
                                            txf_error *error);

#endif
