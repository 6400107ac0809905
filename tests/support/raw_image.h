/* Test images of any format, as bytes. A `pattern` is an image on the CPU device. */
#ifndef TEST_SUPPORT_RAW_IMAGE_H
#define TEST_SUPPORT_RAW_IMAGE_H

#include "support/harness.h"

/* The bits are random and include NaNs, except that depth values are from 0 to 1. */
txf_image *raw_image_create(txf_image_desc desc, uint64_t seed);
void raw_image_randomize(txf_image *pattern, uint64_t seed);

/* Returns a new image on `device` with the contents of `source`. */
txf_image *raw_image_upload(txf_device *device, txf_image *source);

/* Copies `rect` of the pattern `from` to position (x, y) of the pattern `to`, without using the
 * library. Positions and sizes are in pixels. */
void raw_image_paste(txf_image *to, uint32_t x, uint32_t y, txf_image *from, txf_rect rect,
                     bool flip);

/* The padding byte of a format without alpha is not compared. */
void expect_raw_image(txf_image *image, txf_image *pattern);
/* Sends `image`, acquires a frame, compares it with `pattern`, and releases it. */
txf_frame expect_raw_delivery(txf_stream *stream, txf_image *image, txf_image *pattern);

#endif
