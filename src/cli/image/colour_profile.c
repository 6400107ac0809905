#include "cli/image/colour_profile.h"

#include "cli/errors.h"
#include "util/arithmetic.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Encoders round sRGB's gamma to anything from 1 / 0.45 to 1 / 0.4546. */
constexpr double GAMMA_TOLERANCE = 0.03;
constexpr double CHROMATICITY_TOLERANCE = 0.001;

const chromaticities srgb_chromaticities = {
    {{0.3127, 0.329}, {0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}}};

/* Little CMS does not say why a call failed, so the caller clears errno before that call. */
static txf_result fail_with_profile_error(txf_error *error)
{
    if (errno == ENOMEM)
        return TXF_OUT_OF_MEMORY(error);
    return TXF_FAIL(error, ERROR_IO,
                    "its colour profile is corrupt or cannot be converted to sRGB");
}

txf_result open_icc_profile(const uint8_t *data, size_t size, colour_profile *profile,
                            txf_error *error)
{
    errno = 0;
    *profile = cmsOpenProfileFromMem(data, (cmsUInt32Number)size);
    return *profile ? TXF_OK : fail_with_profile_error(error);
}

static bool has_srgb_chromaticities(const chromaticities *primaries)
{
    for (size_t i = 0; i < 4; i++) {
        const double *actual = primaries->coordinates[i];
        const double *srgb = srgb_chromaticities.coordinates[i];
        if (fmax(fabs(actual[0] - srgb[0]), fabs(actual[1] - srgb[1])) > CHROMATICITY_TOLERANCE)
            return false;
    }
    return true;
}

static cmsToneCurve *create_srgb_curve(void)
{
    constexpr int IEC_61966_CURVE_TYPE = 4;
    const double parameters[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    return cmsBuildParametricToneCurve(nullptr, IEC_61966_CURVE_TYPE, parameters);
}

const chromaticities *find_coded_primaries(uint8_t code)
{
    static const chromaticities bt2020 = {
        {{0.3127, 0.3290}, {0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}}};
    static const chromaticities display_p3 = {
        {{0.3127, 0.3290}, {0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}}};
    static const chromaticities *const table[] = {
        [1] = &srgb_chromaticities, [9] = &bt2020, [12] = &display_p3};
    return code < TXF_COUNT(table) ? table[code] : nullptr;
}

txf_result create_gamma_profile(double gamma, const chromaticities *primaries,
                                colour_profile *profile, txf_error *error)
{
    *profile = nullptr;
    bool has_srgb_gamma = fabs(gamma - SRGB_GAMMA) < GAMMA_TOLERANCE;
    if (has_srgb_gamma && has_srgb_chromaticities(primaries))
        return TXF_OK;
    cmsToneCurve *curve = has_srgb_gamma ? create_srgb_curve() : cmsBuildGamma(nullptr, gamma);
    if (!curve)
        return TXF_OUT_OF_MEMORY(error);
    const double (*xy)[2] = primaries->coordinates;
    cmsCIExyY white = {xy[0][0], xy[0][1], 1};
    cmsCIExyYTRIPLE rgb = {
        {xy[1][0], xy[1][1], 1}, {xy[2][0], xy[2][1], 1}, {xy[3][0], xy[3][1], 1}};
    errno = 0;
    *profile = cmsCreateRGBProfile(&white, &rgb, (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return *profile ? TXF_OK : fail_with_profile_error(error);
}

void close_colour_profile(colour_profile profile)
{
    if (profile)
        cmsCloseProfile(profile);
}

static bool is_profile_applicable(cmsColorSpaceSignature space, colour_model model)
{
    if (model == COLOUR_MODEL_CMYK)
        return space == cmsSigCmykData;
    return space == cmsSigRgbData || (space == cmsSigGrayData && model == COLOUR_MODEL_GREY);
}

/* Converts the first three channels in place, and leaves the fourth unchanged. */
static txf_result transform_pixels(const decoded_image *image, colour_profile profile,
                                   bool is_exact, txf_error *error)
{
    bool is_16_bit = image->format == TXF_FORMAT_RGBA16;
    cmsUInt32Number output_type = is_16_bit ? TYPE_RGBA_16 : TYPE_RGBA_8;
    cmsUInt32Number input_type = output_type;
    cmsUInt32Number flags = is_exact ? cmsFLAGS_NOOPTIMIZE : 0;
    if (cmsGetColorSpace(profile) == cmsSigCmykData) {
        input_type = TYPE_CMYK_8_REV;
    } else if (cmsGetColorSpace(profile) == cmsSigGrayData) {
        input_type = COLORSPACE_SH(PT_GRAY) | CHANNELS_SH(1) | EXTRA_SH(3) | T_BYTES(output_type);
        flags |= cmsFLAGS_GRIDPOINTS(255); /* The default of 33 is too coarse near black. */
    }
    colour_profile srgb = cmsCreate_sRGBProfile();
    if (!srgb)
        return TXF_OUT_OF_MEMORY(error);
    errno = 0;
    cmsHTRANSFORM transform =
        cmsCreateTransform(profile, input_type, srgb, output_type, INTENT_PERCEPTUAL, flags);
    cmsCloseProfile(srgb);
    if (!transform)
        return fail_with_profile_error(error);
    for (size_t y = 0; y < image->height; y++)
        cmsDoTransform(transform, get_image_row(image, y), get_image_row(image, y), image->width);
    cmsDeleteTransform(transform);
    return TXF_OK;
}

/* Returns a channel of one of the colours in a regular grid with 8 levels on each axis. */
static uint8_t get_grid_sample(size_t colour_index, size_t channel, colour_model model)
{
    size_t axis = model == COLOUR_MODEL_GREY ? 0 : channel;
    return (uint8_t)((colour_index >> 3 * axis & 7) * UINT8_MAX / 7);
}

/* The many profiles of sRGB differ by rounding, so they are recognised by their effect. */
static txf_result check_equals_srgb(colour_profile profile, colour_model model, bool *equals_srgb,
                                    txf_error *error)
{
    constexpr uint32_t COLOUR_COUNT = 8 * 8 * 8;
    uint8_t samples[4 * COLOUR_COUNT];
    for (size_t i = 0; i < sizeof samples; i++)
        samples[i] = get_grid_sample(i / 4, i % 4, model);
    decoded_image grid = {COLOUR_COUNT, 1, TXF_FORMAT_RGBA8, samples};
    TXF_TRY(transform_pixels(&grid, profile, true, error));
    *equals_srgb = true;
    for (size_t i = 0; i < sizeof samples; i++)
        *equals_srgb &= abs(samples[i] - get_grid_sample(i / 4, i % 4, model)) <= 1;
    return TXF_OK;
}

static txf_result convert_cmyk(const decoded_image *image, colour_profile profile, txf_error *error)
{
    if (profile)
        TXF_TRY(transform_pixels(image, profile, false, error));
    const uint8_t *end = get_image_row(image, image->height);
    for (uint8_t *pixel = image->pixels; pixel < end; pixel += 4) {
        /* Without a profile, viewers assume ideal inks. */
        for (size_t channel = 0; !profile && channel < 3; channel++)
            pixel[channel] = (uint8_t)((pixel[channel] * pixel[3] + UINT8_MAX / 2) / UINT8_MAX);
        pixel[3] = UINT8_MAX;
    }
    return TXF_OK;
}

txf_result convert_to_srgb(decoded_image *image, colour_model model, colour_profile profile,
                           txf_error *error)
{
    if (profile && !is_profile_applicable(cmsGetColorSpace(profile), model))
        profile = nullptr;
    if (model == COLOUR_MODEL_CMYK)
        return convert_cmyk(image, profile, error);
    bool equals_srgb = true;
    if (profile)
        TXF_TRY(check_equals_srgb(profile, model, &equals_srgb, error));
    /* An optimised transform interpolates in a table, with about 8 bits of precision. */
    return equals_srgb
               ? TXF_OK
               : transform_pixels(image, profile, image->format == TXF_FORMAT_RGBA16, error);
}
