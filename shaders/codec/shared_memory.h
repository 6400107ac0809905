/* The memory that the 64 threads of a workgroup share while they process one tile. */
#ifndef TXF_SHARED_MEMORY_H
#define TXF_SHARED_MEMORY_H

#include "packet_format.h"

#define TILE_WORDS 1024U

struct txf_shared_memory {
    uint32_t words[TILE_WORDS]; /* The packed tile. */
    /* The word at the right edge of each block, in each row. */
    uint32_t edges[TILE_HEIGHT * BLOCK_COLUMNS];
    uint32_t column[TILE_HEIGHT]; /* The word at the left edge of the tile, in each row. */
    uint32_t starts[TILE_BLOCKS]; /* The offset of each block's bit planes, in halfwords. */
    uint32_t changed;
    uint32_t entry;
};

#endif
