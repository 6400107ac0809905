/* The captured frame in CPU memory, with the cursor drawn on it and its accumulated damage. */
#ifndef TXF_CAPTURE_BUFFER_H
#define TXF_CAPTURE_BUFFER_H

#include "winsys/pixman_image.h"

#include <texferry/capture.h>

typedef struct capture_cursor {
    pixman_image_t *shape; /* premultiplied alpha; null if there is no cursor to draw */
    int32_t hotspot_x, hotspot_y;
    int32_t x, y; /* the position of the hotspot in the frame */
    bool shape_changed;
} capture_cursor;

/* Stores a copy of `shape`; null hides the cursor. */
void capture_cursor_set_shape(capture_cursor *cursor, pixman_image_t *shape, int32_t hotspot_x,
                              int32_t hotspot_y);

typedef struct capture_buffer {
    txf_device *cpu_device;
    txf_rect bounds;
    pixman_buffer pixels; /* BGRX */
    pixman_buffer
        /* After a resize, this keeps the last published frame valid until the next is published. */
        previous_pixels;
    pixman_image_t *row_buffer;
    rect_list damage, published_damage;

    int32_t cursor_x, cursor_y; /* the top left corner of the shape, as last drawn */
    txf_rect cursor_rect;
    pixman_image_t *saved_pixels; /* the pixels under the cursor */
} capture_buffer;

/* Sets `crop` to `region`, or to the whole source if `region` is empty. Fails with
 * TXF_ERROR_NOT_FOUND if `region` exceeds `width` by `height`. */
txf_result resolve_capture_region(txf_rect region, uint32_t width, uint32_t height, txf_rect *crop,
                                  txf_error *error);

/* A change of size damages the whole frame. Without `with_pixels`, only damage is tracked. */
txf_result capture_buffer_resize(capture_buffer *buffer, uint32_t width, uint32_t height,
                                 bool with_pixels, txf_error *error);

/* Erase the cursor before writing pixels, and draw it again afterwards. */
void capture_buffer_erase_cursor(capture_buffer *buffer);
void capture_buffer_draw_cursor(capture_buffer *buffer, capture_cursor *cursor);

/* Fills `area` from position `x`, `y` of `source`, which may have any format, and adds the rows
 * that differ to the damage. */
void capture_buffer_copy_changed_rows(capture_buffer *buffer, txf_rect area, pixman_image_t *source,
                                      int32_t x, int32_t y);

/* Moves the accumulated damage to `frame`. Returns false if there is none. */
bool capture_buffer_publish(capture_buffer *buffer, txf_capture_frame *frame);

void capture_buffer_release(capture_buffer *buffer);

#endif
