/* pixman views of CPU images, and rectangle arithmetic for drawing into them. */
#ifndef TXF_WINSYS_PIXMAN_IMAGE_H
#define TXF_WINSYS_PIXMAN_IMAGE_H

#include "util/region.h"

#include <pixman.h>
#include <texferry/texferry.h>

/* A CPU image, and pixman's view of its memory. */
typedef struct pixman_buffer {
    txf_image *image;
    pixman_image_t *view;
    uint32_t width, height;
} pixman_buffer;

/* Allocates a shareable image whose rows are padded to 32 bits, as X11 requires. The existing
 * pixels are kept only if `width`, `height` and `format` are unchanged. */
txf_result pixman_buffer_reserve(pixman_buffer *buffer, txf_device *cpu_device, uint32_t width,
                                 uint32_t height, pixman_format_code_t format, txf_error *error);
void pixman_buffer_release(pixman_buffer *buffer);

/* Returns a view of `image`, which has four 8-bit channels, that ignores alpha. Returns null if
 * out of memory. */
pixman_image_t *create_pixman_view(const txf_image *image);

/* Scales `source` to cover `destination_rect`, and draws the part within `clip`. */
void scale_pixels(pixman_image_t *destination, txf_rect destination_rect, pixman_image_t *source,
                  txf_rect clip);

/* Fills `destination_rect` from position `x`, `y` of `source`, converting the format. */
void copy_pixels(pixman_image_t *destination, txf_rect destination_rect, pixman_image_t *source,
                 int32_t x, int32_t y);

/* Returns the largest rectangle with the aspect ratio of `image`, centred in `width` by
 * `height`. */
txf_rect rect_fit(const txf_image_desc *image, uint32_t width, uint32_t height);
/* Returns the intersection of a signed rectangle with `bounds`; its width is 0 if it is empty. */
txf_rect rect_clip(int64_t x, int64_t y, int64_t width, int64_t height, txf_rect bounds);

constexpr size_t RECT_LIST_CAPACITY = 16;

/* A bounded list that covers every rectangle added. Unlike txf_region, it accepts rectangles in
 * any order, and they may overlap. */
typedef struct rect_list {
    size_t count;
    txf_rect rects[RECT_LIST_CAPACITY];
} rect_list;

/* Adds `rect`, merging it with another if that is cheaper to copy or `list` is full. */
void rect_list_add(rect_list *list, txf_rect rect);

#endif
