/* Seeded 8-bit test images, and assertions on the pixels that arrive. */
#ifndef TEST_SUPPORT_TEST_IMAGE_H
#define TEST_SUPPORT_TEST_IMAGE_H

#include "support/harness.h"

/* The pixels are RGBA in memory, whatever the format of the image that they are uploaded to. */
typedef struct test_image {
    uint32_t width, height;
    uint32_t *pixels;
} test_image;

/* These advance `*seed`. The rectangle is not empty, and is within `width` by `height`. */
uint32_t get_random_below(uint64_t *seed, uint32_t limit);
txf_rect get_random_rect(uint64_t *seed, uint32_t width, uint32_t height);

/* Returns an image of rectangles that are flat, are gradients, or have noise of a random bit depth
 * in each channel. */
test_image test_image_create(uint32_t width, uint32_t height, uint64_t seed);
void test_image_randomize_rect(test_image image, txf_rect rect, uint64_t *seed);
/* Makes `image` incompressible. */
void test_image_fill_noise(test_image image, uint64_t seed);
test_image test_image_clone(test_image source, bool flip, bool is_opaque);
/* Copies `rect` of `source` to position (x, y) of `target`. */
void test_image_paste(test_image target, uint32_t x, uint32_t y, test_image source, txf_rect rect);
void test_image_free(test_image image);

/* Returns a new image on `device` with the pixels of `source`. */
txf_image *upload_test_image(txf_device *device, test_image source, txf_format format);
void fill_image(txf_image *image, test_image source);

/* The padding byte of a format without alpha is not compared. */
void expect_image(txf_image *image, test_image expected);
/* Compares the bits of each pixel that are set in `mask`. */
void expect_pixels(test_image actual, test_image expected, uint32_t mask);

/* Acquires a frame, compares it with `expected`, and releases it. */
txf_frame expect_frame(txf_stream *stream, test_image expected);
/* Sends `image`, and then calls expect_frame. */
txf_frame expect_delivery(txf_stream *stream, txf_image *image, test_image expected);

#endif
