/* The packet format, and the parameters of a kernel. C and the kernels share this file.
 *
 * A frame is rows of 32-bit words, whatever its pixel format. It is divided into tiles of 64x16
 * words, and a tile into 64 blocks of 4x4 words. A packet has a tile table with one entry for
 * each tile, and a payload that is measured in 16-byte chunks. An entry is `first_chunk <<
 * ENTRY_SIZE_BITS | chunk_count`, or 0 if the tile is not in the packet.
 *
 * A tile of RAW_TILE_CHUNK_COUNT chunks is raw: chunk `row * 64 + block` is one row of one
 * block. A smaller tile is packed, as these sequences of 16-bit halfwords:
 *
 * 1. A mask with one bit for each block (4 halfwords).
 * 2. The tile's first pixel (2 halfwords).
 * 3. A header for each block whose bit is set, with the bit widths of its four channels.
 * 4. The bit planes of those blocks. A plane holds one bit of each of a block's 16 residuals.
 *
 * A block whose bit is clear has only zero residuals. pixel.h defines the residuals. */
#ifndef TXF_PACKET_FORMAT_H
#define TXF_PACKET_FORMAT_H

#define TILE_WIDTH 64U
#define TILE_HEIGHT 16U
#define TILE_BLOCKS 64U
#define BLOCK_COLUMNS 16U
#define CHUNK_SIZE 16U
#define RAW_TILE_CHUNK_COUNT 256U
#define ENTRY_SIZE_BITS 9U
#define ENTRY_SIZE_MASK 511U

/* A tile starts at a multiple of this many chunks, so that no write to host memory splits a
 * 32-byte sector. */
#define TILE_ALIGNMENT 2U

#define FLAG_SWAP_RED_BLUE 1U
#define FLAG_OPAQUE 2U
#define FLAG_FLIP 4U
#define FLAG_KEY_FRAME 8U     /* The reference frame is stale, so send every tile. */
#define FLAG_NO_REFERENCE 16U /* There is no reference frame to read or write. */
#define FLAG_10_BITS 32U
#define FLAG_16_BITS 64U
/* A pixel is two words. A tile has the first word of each pixel in its left half, and the second
 * in its right half. */
#define FLAG_WIDE 128U

/* Every tile has a fixed offset in the payload, so that a packet can be updated in place. */
#define FLAG_FIXED_OFFSETS 256U

/* Every tile is stored raw, because the CPU copies much faster than it unpacks. */
#define FLAG_RAW_TILES 1024U

/* The payload is raw rows, of which only the changed tiles are written. The tile table has a
 * nonzero entry for each of those. */
#define FLAG_RAW_ROWS 2048U

/* A slice's tile state has two counters of allocated chunks, and then the last changed frame of
 * each tile. Packets alternate between the counters, and each zeroes the other one, which saves
 * the GPU a clear and a barrier. This flag selects the second counter. */
#define FLAG_COUNTER_PARITY 512U
#define TILE_STATE_COUNTER_COUNT 2U

#define TXF_KERNELS(X) X(pack_tile) X(unpack_tile) X(read_rows) X(write_rows) X(move_tile)

struct txf_kernel_params {
    /* The frame's position in the image, in the format's blocks. */
    uint32_t origin_x, origin_y;
    uint32_t width, height;    /* The frame's size, in words and rows. */
    uint32_t first_x, first_y; /* The tile of workgroup (0, 0). */
    uint32_t tile_columns;
    uint32_t slice_y;    /* The first tile row in the bound buffers. */
    uint32_t frame;      /* The low 32 bits of this frame's number. */
    uint32_t base_frame; /* The same for the frame that the receiver already has. */
    uint32_t flags;
    uint32_t payload_chunk_count;
    uint32_t pitch; /* The row pitch in words, if the pixels are in a buffer. */
};

#endif
