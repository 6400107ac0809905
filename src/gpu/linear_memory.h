/* Address arithmetic for back ends whose images and buffers are linear memory. */
#ifndef TXF_GPU_LINEAR_MEMORY_H
#define TXF_GPU_LINEAR_MEMORY_H

#include "gpu/commands.h"
#include "shaders/codec/launch.h"

typedef struct txf_rows {
    uint8_t *address; /* The address of the first row. */
    size_t pitch, row_bytes, row_count;
} txf_rows;

/* Returns the rows of blocks that hold `pixels` in plane `plane_index` of `image`. */
txf_rows txf_linear_get_rows(const txf_image *image, uint32_t plane_index, txf_rect pixels);

/* Converts `dispatch` to the arguments of a kernel that takes pointers. */
txf_launch txf_linear_get_launch(const txf_dispatch *dispatch);

#endif
