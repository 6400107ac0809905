#include "cli/image/orientation.h"

#include "util/arithmetic.h"
#include "util/error.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

/* A transposition reads one pixel from each of this many rows, which then stay in the cache. */
constexpr ptrdiff_t STRIP_WIDTH = 64;

/* How the upright image's axes map to those of the stored image, by orientation. */
static const struct axis_mapping {
    bool is_transposed, reverses_columns, reverses_rows;
} axis_mappings[] = {
    [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
    [5] = {true, false, false}, [6] = {true, false, true}, [7] = {true, true, true},
    [8] = {true, true, false},
};

txf_result read_exif_orientation(const uint8_t *exif, size_t size, unsigned *orientation,
                                 txf_error *error)
{
    /* libexif requires the prefix, which a PNG file does not store. */
    uint8_t *segment = malloc(sizeof EXIF_PREFIX + size);
    if (!segment)
        return TXF_OUT_OF_MEMORY(error);
    memcpy(segment, EXIF_PREFIX, sizeof EXIF_PREFIX);
    memcpy(segment + sizeof EXIF_PREFIX, exif, size);
    ExifData *data = exif_data_new_from_data(segment, (unsigned)(sizeof EXIF_PREFIX + size));
    free(segment);
    if (!data)
        return TXF_OUT_OF_MEMORY(error);
    /* The second directory describes the thumbnail. */
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    ExifByteOrder byte_order = exif_data_get_byte_order(data);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        *orientation = exif_get_short(entry->data, byte_order);
    else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= sizeof(ExifLong))
        *orientation = exif_get_long(entry->data, byte_order);
    exif_data_unref(data);
    return TXF_OK;
}

/* Sets pixel (x, y) of `output` to the one at `origin + x * x_step + y * y_step`. */
static void gather_pixels(const decoded_image *output, const uint8_t *origin, ptrdiff_t x_step,
                          ptrdiff_t y_step)
{
    ptrdiff_t width = output->width;
    bool is_16_bit = output->format == TXF_FORMAT_RGBA16;
    for (ptrdiff_t left = 0; left < width; left += STRIP_WIDTH) {
        for (uint32_t y = 0; y < output->height; y++) {
            uint8_t *row = get_image_row(output, y);
            for (ptrdiff_t x = left; x < TXF_MIN(left + STRIP_WIDTH, width); x++) {
                const uint8_t *pixel = origin + x * x_step + y * y_step;
                if (is_16_bit)
                    memcpy(row + 8 * x, pixel, 8);
                else
                    memcpy(row + 4 * x, pixel, 4);
            }
        }
    }
}

txf_result apply_orientation(decoded_image *image, unsigned orientation, txf_error *error)
{
    if (orientation < 2 || orientation >= TXF_COUNT(axis_mappings))
        return TXF_OK;
    struct axis_mapping mapping = axis_mappings[orientation];
    ptrdiff_t column_step = (ptrdiff_t)get_pixel_size(image);
    ptrdiff_t row_step = column_step * image->width;
    const uint8_t *origin = image->pixels;
    if (mapping.reverses_columns) {
        origin += column_step * (image->width - 1);
        column_step = -column_step;
    }
    if (mapping.reverses_rows) {
        origin += row_step * (image->height - 1);
        row_step = -row_step;
    }
    decoded_image upright;
    if (mapping.is_transposed) {
        TXF_TRY(allocate_image(&upright, image->height, image->width, image->format, error));
        gather_pixels(&upright, origin, row_step, column_step);
    } else {
        TXF_TRY(allocate_image(&upright, image->width, image->height, image->format, error));
        gather_pixels(&upright, origin, column_step, row_step);
    }
    free(image->pixels);
    *image = upright;
    return TXF_OK;
}
