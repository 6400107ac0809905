/* The interface between read_image_file and the decoder of each file format. */
#ifndef TXF_CLI_IMAGE_DECODER_H
#define TXF_CLI_IMAGE_DECODER_H

#include "cli/image/colour_profile.h"
#include "cli/image/decoded_image.h"
#include "util/error.h"

#include <stdio.h>

typedef struct image_decoder {
    FILE *file; /* It may be a pipe, so it is read once and in order. */
    uint64_t max_pixel_count;
    txf_error *error; /* Its message is only the cause, without a path. */

    /* The decoder sets the remaining fields. The caller releases them, also after a failure. */
    decoded_image image; /* As stored: neither rotated nor converted to sRGB. */
    colour_model model;
    colour_profile profile; /* Null if the file has none. */
    unsigned orientation;   /* As in orientation.h. */
} image_decoder;

/* Each returns TXF_ENDED if the image has more than `max_pixel_count` pixels. */
[[nodiscard]] txf_result decode_jpeg(image_decoder *decoder);
[[nodiscard]] txf_result decode_netpbm(image_decoder *decoder);
[[nodiscard]] txf_result decode_png(image_decoder *decoder);

/* Checks the size that a header states, and allocates `decoder->image`. */
[[nodiscard]] txf_result allocate_decoder_image(image_decoder *decoder, uint32_t width,
                                                uint32_t height, txf_format format);

/* Reports why reading `decoder->file` returned too few bytes. */
txf_result fail_with_short_read(const image_decoder *decoder);

/* This is inline so that static analysis sees the result. */
static inline txf_result fail_with_unsupported_format(const image_decoder *decoder)
{
    return TXF_FAIL(decoder->error, TXF_ERROR_UNSUPPORTED, "its format is not " IMAGE_FORMAT_NAMES);
}

#endif
