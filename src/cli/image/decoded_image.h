/* The pixels of an image file, in host memory. */
#ifndef TXF_CLI_IMAGE_DECODED_IMAGE_H
#define TXF_CLI_IMAGE_DECODED_IMAGE_H

#include <texferry/texferry.h>

#define IMAGE_FORMAT_NAMES "PNG, JPEG or Netpbm"

typedef struct decoded_image {
    uint32_t width, height;
    txf_format format; /* RGBA8 or RGBA16, with straight alpha. */
    uint8_t *pixels;   /* Tightly packed. The owner of the struct frees them. */
} decoded_image;

/* The pixels are uninitialised. */
[[nodiscard]] txf_result allocate_image(decoded_image *image, uint32_t width, uint32_t height,
                                        txf_format format, txf_error *error);

size_t get_pixel_size(const decoded_image *image);
uint8_t *get_image_row(const decoded_image *image, size_t y);

#endif
