#include "cli/image/image_file.h"

#include "cli/errors.h"
#include "cli/image/decoder.h"
#include "cli/image/orientation.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool has_extension(const char *name, const char *extension)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

/* The first byte selects the only decoder that can apply, which verifies the whole signature. */
static txf_result decode_stored_image(image_decoder *decoder)
{
    int first_byte = getc(decoder->file);
    if (first_byte == EOF)
        return fail_with_short_read(decoder);
    switch (ungetc(first_byte, decoder->file)) {
    case 0x89:
        return decode_png(decoder);
    case 0xFF:
        return decode_jpeg(decoder);
    case 'P':
        return decode_netpbm(decoder);
    default:
        return fail_with_unsupported_format(decoder);
    }
}

static txf_result decode_file(image_decoder *decoder, const char *path)
{
    decoder->file = fopen(path, "rb");
    if (!decoder->file)
        return TXF_FAIL(decoder->error, ERROR_IO, "%s", strerror(errno));
    txf_result result = decode_stored_image(decoder);
    fclose(decoder->file);
    TXF_TRY(result);
    TXF_TRY(convert_to_srgb(&decoder->image, decoder->model, decoder->profile, decoder->error));
    return apply_orientation(&decoder->image, decoder->orientation, decoder->error);
}

txf_result read_image_file(const char *path, uint64_t max_pixel_count, decoded_image *image,
                           txf_error *error)
{
    txf_error cause;
    image_decoder decoder = {.max_pixel_count = max_pixel_count, .error = &cause};
    txf_result result = decode_file(&decoder, path);
    close_colour_profile(decoder.profile);
    if (result == TXF_OK || result == TXF_ENDED) {
        *image = decoder.image;
        return TXF_OK;
    }
    free(decoder.image.pixels);
    *image = (decoded_image){};
    return TXF_FAIL(error, result, "cannot read %.400s: %s", path, cause.message);
}
