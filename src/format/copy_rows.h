/* Copies rows of pixels on the CPU. */
#ifndef TXF_FORMAT_COPY_ROWS_H
#define TXF_FORMAT_COPY_ROWS_H

#include <stddef.h>
#include <stdint.h>

/* `conversions` is a set of FLAG_SWAP_RED_BLUE, FLAG_OPAQUE and FLAG_FLIP (packet_format.h). */
void txf_copy_rows(uint8_t *to, size_t to_pitch, const uint8_t *from, size_t from_pitch,
                   size_t row_bytes, size_t row_count, uint32_t conversions);

#endif
