/* Encodes PNG files. */
#ifndef TXF_CLI_IMAGE_PNG_ENCODER_H
#define TXF_CLI_IMAGE_PNG_ENCODER_H

#include <stdio.h>
#include <texferry/texferry.h>

/* Writes `image`, which must be RGBA8 or RGBA16 in host memory, with the same bit depth and tagged
 * as sRGB. `path` names `stream` in an error message. */
[[nodiscard]] txf_result write_png(FILE *stream, const char *path, const txf_image *image,
                                   txf_error *error);

#endif
