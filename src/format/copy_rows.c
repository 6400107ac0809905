#include "format/copy_rows.h"

#include <string.h>

#define FUNCTION static inline
#include "shaders/codec/pixel.h"

static void convert_row(uint8_t *restrict to, const uint8_t *restrict from, size_t row_bytes,
                        uint32_t conversions)
{
    for (size_t offset = 0; offset < row_bytes; offset += sizeof(uint32_t)) {
        uint32_t pixel;
        memcpy(&pixel, from + offset, sizeof pixel);
        pixel = convert_pixel(pixel, conversions);
        memcpy(to + offset, &pixel, sizeof pixel);
    }
}

void txf_copy_rows(uint8_t *to, size_t to_pitch, const uint8_t *from, size_t from_pitch,
                   size_t row_bytes, size_t row_count, uint32_t conversions)
{
    if (conversions == 0 && to_pitch == row_bytes && from_pitch == row_bytes) {
        memcpy(to, from, row_bytes * row_count);
        return;
    }
    for (size_t y = 0; y < row_count; y++) {
        uint8_t *to_row = to + ((conversions & FLAG_FLIP) ? row_count - 1 - y : y) * to_pitch;
        if (conversions & ~FLAG_FLIP)
            convert_row(to_row, from + y * from_pitch, row_bytes, conversions);
        else
            memcpy(to_row, from + y * from_pitch, row_bytes);
    }
}
