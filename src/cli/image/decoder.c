#include "cli/image/decoder.h"

#include "cli/errors.h"

#include <errno.h>
#include <string.h>

txf_result allocate_decoder_image(image_decoder *decoder, uint32_t width, uint32_t height,
                                  txf_format format)
{
    if (width < 1 || height < 1 || width > TXF_MAX_SIZE || height > TXF_MAX_SIZE)
        return TXF_FAIL(decoder->error, TXF_ERROR_UNSUPPORTED,
                        "the image is %s: it is %ux%u, but width and height must be from 1 to %d",
                        width && height ? "too large" : "empty", width, height, TXF_MAX_SIZE);
    if ((uint64_t)width * height > decoder->max_pixel_count)
        return TXF_ENDED;
    return allocate_image(&decoder->image, width, height, format, decoder->error);
}

txf_result fail_with_short_read(const image_decoder *decoder)
{
    return TXF_FAIL(decoder->error, ERROR_IO, "%s",
                    ferror(decoder->file) ? strerror(errno) : "the file is truncated");
}
