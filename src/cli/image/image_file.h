/* Reads PNG, JPEG and Netpbm files. */
#ifndef TXF_CLI_IMAGE_IMAGE_FILE_H
#define TXF_CLI_IMAGE_IMAGE_FILE_H

#include "cli/image/decoded_image.h"

/* Returns whether `name` ends with `extension`, ignoring case. */
bool has_extension(const char *name, const char *extension);

/* Decodes the file at `path` as a viewer shows it: upright and in sRGB. If it has more than
 * `max_pixel_count` pixels, the call succeeds without decoding it, and `image->pixels` is null. */
[[nodiscard]] txf_result read_image_file(const char *path, uint64_t max_pixel_count,
                                         decoded_image *image, txf_error *error);

#endif
