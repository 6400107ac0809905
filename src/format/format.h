/* API-neutral properties of pixel formats. Each back end has its own table of native formats.
 *
 * Unless a function says otherwise, `format` must be valid and not TXF_FORMAT_DEFAULT. */
#ifndef TXF_FORMAT_FORMAT_H
#define TXF_FORMAT_FORMAT_H

#include <texferry/texferry.h>

constexpr uint32_t TXF_FORMAT_COUNT = TXF_FORMAT_BC7_SRGB + 1;

/* A format set has bit `1 << format` for each member. */
constexpr uint64_t TXF_ALL_FORMATS = (UINT64_C(1) << TXF_FORMAT_COUNT) - 2;

/* The capacity of every list of planes. All current formats have one plane. */
constexpr uint32_t TXF_MAX_PLANES = 1;

typedef enum txf_format_flags : uint32_t {
    TXF_FORMAT_FLAG_BGRA = 1 << 0,   /* Blue is the first byte, and red is the third. */
    TXF_FORMAT_FLAG_PADDED = 1 << 1, /* The fourth byte is padding, not alpha. */
    /* A pixel takes three bytes in linear memory, and four in a packet. */
    TXF_FORMAT_FLAG_24_BIT = 1 << 2,
    TXF_FORMAT_FLAG_SRGB = 1 << 3,
    TXF_FORMAT_FLAG_10_BIT = 1 << 4,
    TXF_FORMAT_FLAG_16_BIT = 1 << 5,
    TXF_FORMAT_FLAG_DEPTH = 1 << 6,
    TXF_FORMAT_FLAG_COMPRESSED = 1 << 7, /* The data is opaque blocks of 4x4 pixels. */
    TXF_FORMAT_FLAG_FLOAT = 1 << 8,
} txf_format_flags;

typedef struct txf_plane_info {
    txf_format format; /* The single-plane format that stores this plane. */
    /* The plane's size is the image's size divided by these factors, rounded up. */
    uint32_t subsampling_x, subsampling_y;
} txf_plane_info;

typedef struct txf_format_info {
    const char *name;
    /* Formats of the same class can be copied to each other. */
    txf_format compatibility_class;
    uint32_t channel_count;
    uint32_t block_size;         /* The width and height of a block in pixels: 1, or 4. */
    uint32_t packet_block_bytes; /* The size of a block in a packet. */
    uint32_t memory_block_bytes; /* The size of a block in linear memory. */
    uint32_t flags;              /* A set of txf_format_flags. */
    uint32_t drm_fourcc;         /* The code from drm_fourcc.h, or 0 if there is none. */
    uint32_t plane_count;
    txf_plane_info planes[TXF_MAX_PLANES];
} txf_format_info;

const txf_format_info *txf_format_get_info(txf_format format);

/* Returns null if `format` is TXF_FORMAT_DEFAULT or invalid. */
const char *txf_format_get_name(txf_format format);

/* Returns whether `format` has any of `flags`. */
bool txf_format_has_flag(txf_format format, uint32_t flags);

/* Returns whether a pixel of `format` is four 8-bit channels, in any order. */
bool txf_format_is_4x8_bit(txf_format format);

bool txf_format_is_equal_ignoring_srgb(txf_format a, txf_format b);

/* Converts a block-aligned rectangle of pixels to blocks, rounding its size up. */
txf_rect txf_format_to_blocks(txf_format format, txf_rect pixels);

/* Returns the size in linear memory of one row of blocks that is `width` pixels wide. */
size_t txf_format_get_row_bytes(txf_format format, uint32_t width);

/* Fails unless `format` is a format or TXF_FORMAT_DEFAULT. */
[[nodiscard]] txf_result txf_format_validate(txf_format format, txf_error *error);

/* Fails unless `from` can be copied to `to`, with the rows reversed if `flip` is set. */
[[nodiscard]] txf_result txf_format_check_copy(txf_format from, txf_format to, bool flip,
                                               txf_error *error);

/* Appends the names of the formats in `format_set` to the message of `error`. */
void txf_format_append_names(uint64_t format_set, txf_error *error);

static inline uint64_t txf_format_to_bit(txf_format format)
{
    return UINT64_C(1) << format;
}

#endif
