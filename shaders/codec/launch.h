/* The arguments of a kernel in C or CUDA. */
#ifndef TXF_LAUNCH_H
#define TXF_LAUNCH_H

#include <stddef.h>
#include <stdint.h>

#include "shared_memory.h"

typedef struct txf_launch {
    struct txf_kernel_params params;
    uint8_t *pixels;
    ptrdiff_t pitch;
    uint32_t first_word, first_row; /* These are added to coordinates, and may wrap around. */
    uint32_t word_bytes;            /* The size of a word in memory: 3 or 4 bytes. */
    uint32_t row_bytes;             /* The size of a row in a packet. */
    void *payload, *reference_frame;
    uint32_t *tile_table, *tile_state;
} txf_launch;

#endif
