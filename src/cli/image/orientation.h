/* EXIF orientation. Its values are 1 for upright and 2 to 8 for the other rotations and
 * reflections. Any other value also means upright. */
#ifndef TXF_CLI_IMAGE_ORIENTATION_H
#define TXF_CLI_IMAGE_ORIENTATION_H

#include "cli/image/decoded_image.h"

/* In a JPEG file this prefix, with its terminating null, precedes the EXIF data. */
#define EXIF_PREFIX "Exif\0"

/* `exif` starts with a TIFF header. `*orientation` is unchanged if it has no orientation. */
[[nodiscard]] txf_result read_exif_orientation(const uint8_t *exif, size_t size,
                                               unsigned *orientation, txf_error *error);

/* Makes `image` upright, which may replace its memory and exchange its width and height. */
[[nodiscard]] txf_result apply_orientation(decoded_image *image, unsigned orientation,
                                           txf_error *error);

#endif
