/* Converts an image from the colour space of its file to sRGB, with Little CMS. */
#ifndef TXF_CLI_IMAGE_COLOUR_PROFILE_H
#define TXF_CLI_IMAGE_COLOUR_PROFILE_H

#include "cli/image/decoded_image.h"

#include <lcms2.h>

/* The meaning of a decoded pixel's four channels. */
typedef enum colour_model {
    COLOUR_MODEL_RGB,
    COLOUR_MODEL_GREY, /* RGBA in which red, green and blue are equal. */
    COLOUR_MODEL_CMYK, /* 8 bits, and inverted as in a JPEG file: 0 is full coverage. */
} colour_model;

typedef cmsHPROFILE colour_profile;

[[nodiscard]] txf_result open_icc_profile(const uint8_t *data, size_t size, colour_profile *profile,
                                          txf_error *error);

/* The x and y coordinates of white, red, green and blue. */
typedef struct chromaticities {
    double coordinates[4][2];
} chromaticities;

constexpr double SRGB_GAMMA = 2.2;
extern const chromaticities srgb_chromaticities;

/* Returns the primaries that have the number `code` in ITU-T H.273, or null if it is unknown. */
const chromaticities *find_coded_primaries(uint8_t code);

/* Creates an RGB profile in which a sample is linear light to the power of 1 / `gamma`. Values that
 * approximate those of sRGB mean sRGB, and `*profile` is null if all of them do. */
[[nodiscard]] txf_result create_gamma_profile(double gamma, const chromaticities *primaries,
                                              colour_profile *profile, txf_error *error);

/* `profile` may be null. */
void close_colour_profile(colour_profile profile);

/* Converts `image` in place to sRGB with alpha. As in viewers, a `profile` that is for another
 * colour model is ignored, like a null one. Pixels that are already sRGB stay exact. */
[[nodiscard]] txf_result convert_to_srgb(decoded_image *image, colour_model model,
                                         colour_profile profile, txf_error *error);

#endif
