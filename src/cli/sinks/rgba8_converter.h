/* Converts an image of any uncompressed format, on any device, to RGBA8 in host memory. Values are
 * clamped and rounded, no transfer function is applied, and a single channel becomes grey. */
#ifndef TXF_CLI_SINKS_RGBA8_CONVERTER_H
#define TXF_CLI_SINKS_RGBA8_CONVERTER_H

#include <texferry/texferry.h>

typedef struct rgba8_converter {
    txf_device *cpu;
    txf_image *readback;  /* The input in host memory. */
    txf_image *converted; /* The output, if the input's channels are not 8-bit RGB or RGBA. */
} rgba8_converter;

/* Replaces `*image`, if necessary, with an image that is valid until the next call. */
[[nodiscard]] txf_result convert_to_rgba8(rgba8_converter *converter, txf_image **image,
                                          txf_error *error);

/* Does the same as convert_to_rgba8, except that RGBA16, which a PNG file can store, is kept. */
[[nodiscard]] txf_result convert_for_png(rgba8_converter *converter, txf_image **image,
                                         txf_error *error);

void rgba8_converter_destroy(rgba8_converter *converter);

#endif
