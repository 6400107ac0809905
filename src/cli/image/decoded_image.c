#include "cli/image/decoded_image.h"

#include "util/error.h"

#include <stdlib.h>

txf_result allocate_image(decoded_image *image, uint32_t width, uint32_t height, txf_format format,
                          txf_error *error)
{
    *image = (decoded_image){.width = width, .height = height, .format = format};
    size_t size = get_pixel_size(image) * width * height;
    image->pixels = malloc(size);
    if (!image->pixels)
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "out of memory: %ux%u pixels need %zu bytes",
                        width, height, size);
    return TXF_OK;
}

size_t get_pixel_size(const decoded_image *image)
{
    return image->format == TXF_FORMAT_RGBA16 ? 8 : 4;
}

uint8_t *get_image_row(const decoded_image *image, size_t y)
{
    return image->pixels + y * image->width * get_pixel_size(image);
}
