#include "format/format.h"

#include "util/arithmetic.h"
#include "util/error.h"

#define FOURCC(a, b, c, d)                                                                         \
    ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

#define BGRA TXF_FORMAT_FLAG_BGRA
#define PADDED TXF_FORMAT_FLAG_PADDED
#define BITS_24 TXF_FORMAT_FLAG_24_BIT
#define SRGB TXF_FORMAT_FLAG_SRGB
#define BITS_10 TXF_FORMAT_FLAG_10_BIT
#define BITS_16 TXF_FORMAT_FLAG_16_BIT
#define DEPTH TXF_FORMAT_FLAG_DEPTH
#define COMPRESSED TXF_FORMAT_FLAG_COMPRESSED
#define FLOAT TXF_FORMAT_FLAG_FLOAT

#define SINGLE_PLANE(format, text, class, channels, bytes, format_flags, fourcc)                   \
    [TXF_FORMAT_##format] = {.name = (text),                                                       \
                             .compatibility_class = TXF_FORMAT_##class,                            \
                             .channel_count = (channels),                                          \
                             .block_size = (format_flags) & COMPRESSED ? 4 : 1,                    \
                             .packet_block_bytes = (bytes),                                        \
                             .memory_block_bytes = (format_flags) & BITS_24 ? 3 : (bytes),         \
                             .flags = (format_flags),                                              \
                             .drm_fourcc = (fourcc),                                               \
                             .plane_count = 1,                                                     \
                             .planes = {{TXF_FORMAT_##format, 1, 1}}}

/* clang-format off */
static const txf_format_info formats[] = {
    SINGLE_PLANE(RGBA8,       "rgba8",       RGBA8,       4,  4, 0,                       FOURCC('A', 'B', '2', '4')),
    SINGLE_PLANE(BGRA8,       "bgra8",       RGBA8,       4,  4, BGRA,                    FOURCC('A', 'R', '2', '4')),
    SINGLE_PLANE(RGBX8,       "rgbx8",       RGBA8,       3,  4, PADDED,                  FOURCC('X', 'B', '2', '4')),
    SINGLE_PLANE(BGRX8,       "bgrx8",       RGBA8,       3,  4, BGRA | PADDED,           FOURCC('X', 'R', '2', '4')),
    SINGLE_PLANE(RGB8,        "rgb8",        RGBA8,       3,  4, BITS_24 | PADDED,        FOURCC('B', 'G', '2', '4')),
    SINGLE_PLANE(RGBA8_SRGB,  "rgba8-srgb",  RGBA8,       4,  4, SRGB,                    FOURCC('A', 'B', '2', '4')),
    SINGLE_PLANE(BGRA8_SRGB,  "bgra8-srgb",  RGBA8,       4,  4, SRGB | BGRA,             FOURCC('A', 'R', '2', '4')),
    SINGLE_PLANE(RGBX8_SRGB,  "rgbx8-srgb",  RGBA8,       3,  4, SRGB | PADDED,           FOURCC('X', 'B', '2', '4')),
    SINGLE_PLANE(BGRX8_SRGB,  "bgrx8-srgb",  RGBA8,       3,  4, SRGB | BGRA | PADDED,    FOURCC('X', 'R', '2', '4')),
    SINGLE_PLANE(RGB8_SRGB,   "rgb8-srgb",   RGBA8,       3,  4, SRGB | BITS_24 | PADDED, FOURCC('B', 'G', '2', '4')),
    SINGLE_PLANE(RGB10A2,     "rgb10a2",     RGB10A2,     4,  4, BITS_10,                 FOURCC('A', 'B', '3', '0')),
    SINGLE_PLANE(RGBA16,      "rgba16",      RGBA16,      4,  8, BITS_16,                 FOURCC('A', 'B', '4', '8')),
    SINGLE_PLANE(RGBA16F,     "rgba16f",     RGBA16F,     4,  8, BITS_16 | FLOAT,         FOURCC('A', 'B', '4', 'H')),
    SINGLE_PLANE(RGBA32F,     "rgba32f",     RGBA32F,     4, 16, FLOAT,                   0),
    SINGLE_PLANE(R8,          "r8",          R8,          1,  1, 0,                       FOURCC('R', '8', ' ', ' ')),
    SINGLE_PLANE(RG8,         "rg8",         RG8,         2,  2, 0,                       FOURCC('G', 'R', '8', '8')),
    SINGLE_PLANE(R16,         "r16",         R16,         1,  2, BITS_16,                 FOURCC('R', '1', '6', ' ')),
    SINGLE_PLANE(R32F,        "r32f",        R32F,        1,  4, FLOAT,                   0),
    SINGLE_PLANE(D32F,        "d32f",        D32F,        1,  4, DEPTH | FLOAT,           0),
    SINGLE_PLANE(BC1,         "bc1",         BC1,         4,  8, COMPRESSED,              0),
    SINGLE_PLANE(BC1_SRGB,    "bc1-srgb",    BC1,         4,  8, COMPRESSED | SRGB,       0),
    SINGLE_PLANE(BC2,         "bc2",         BC2,         4, 16, COMPRESSED,              0),
    SINGLE_PLANE(BC2_SRGB,    "bc2-srgb",    BC2,         4, 16, COMPRESSED | SRGB,       0),
    SINGLE_PLANE(BC3,         "bc3",         BC3,         4, 16, COMPRESSED,              0),
    SINGLE_PLANE(BC3_SRGB,    "bc3-srgb",    BC3,         4, 16, COMPRESSED | SRGB,       0),
    SINGLE_PLANE(BC4,         "bc4",         BC4,         1,  8, COMPRESSED,              0),
    SINGLE_PLANE(BC4_SIGNED,  "bc4-signed",  BC4_SIGNED,  1,  8, COMPRESSED,              0),
    SINGLE_PLANE(BC5,         "bc5",         BC5,         2, 16, COMPRESSED,              0),
    SINGLE_PLANE(BC5_SIGNED,  "bc5-signed",  BC5_SIGNED,  2, 16, COMPRESSED,              0),
    SINGLE_PLANE(BC6H,        "bc6h",        BC6H,        3, 16, COMPRESSED,              0),
    SINGLE_PLANE(BC6H_SIGNED, "bc6h-signed", BC6H_SIGNED, 3, 16, COMPRESSED,              0),
    SINGLE_PLANE(BC7,         "bc7",         BC7,         4, 16, COMPRESSED,              0),
    SINGLE_PLANE(BC7_SRGB,    "bc7-srgb",    BC7,         4, 16, COMPRESSED | SRGB,       0),
};
/* clang-format on */
static_assert(TXF_COUNT(formats) == TXF_FORMAT_COUNT, "every format needs a row");
static_assert(TXF_FORMAT_COUNT <= 64, "a format set is a 64-bit mask");

const txf_format_info *txf_format_get_info(txf_format format)
{
    return &formats[format];
}

const char *txf_format_get_name(txf_format format)
{
    return (size_t)format < TXF_COUNT(formats) ? formats[format].name : nullptr;
}

bool txf_format_has_flag(txf_format format, uint32_t flags)
{
    return formats[format].flags & flags;
}

bool txf_format_is_4x8_bit(txf_format format)
{
    return formats[format].compatibility_class == TXF_FORMAT_RGBA8 &&
           !txf_format_has_flag(format, BITS_24);
}

bool txf_format_is_equal_ignoring_srgb(txf_format a, txf_format b)
{
    return formats[a].compatibility_class == formats[b].compatibility_class &&
           (formats[a].flags | SRGB) == (formats[b].flags | SRGB);
}

txf_rect txf_format_to_blocks(txf_format format, txf_rect pixels)
{
    uint32_t block_size = formats[format].block_size;
    return (txf_rect){pixels.x / block_size, pixels.y / block_size,
                      TXF_DIVIDE_UP(pixels.width, block_size),
                      TXF_DIVIDE_UP(pixels.height, block_size)};
}

size_t txf_format_get_row_bytes(txf_format format, uint32_t width)
{
    const txf_format_info *info = &formats[format];
    return (size_t)TXF_DIVIDE_UP(width, info->block_size) * info->memory_block_bytes;
}

void txf_format_append_names(uint64_t format_set, txf_error *error)
{
    const char *separator = " ";
    for (size_t i = 1; error && i < TXF_COUNT(formats); i++) {
        if (format_set >> i & 1) {
            txf_append_text(error->message, sizeof error->message, "%s%s", separator,
                            formats[i].name);
            separator = ", ";
        }
    }
}

txf_result txf_format_validate(txf_format format, txf_error *error)
{
    if (format == TXF_FORMAT_DEFAULT || txf_format_get_name(format))
        return TXF_OK;
    txf_set_error(error, TXF_ERROR_INVALID, "invalid format %d; the formats are", (int)format);
    txf_format_append_names(TXF_ALL_FORMATS, error);
    return TXF_ERROR_INVALID;
}

txf_result txf_format_check_copy(txf_format from, txf_format to, bool flip, txf_error *error)
{
    if (flip && txf_format_has_flag(from, COMPRESSED))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "cannot flip the block-compressed format %s",
                        formats[from].name);
    if (formats[from].compatibility_class == formats[to].compatibility_class)
        return TXF_OK;
    uint64_t compatible_formats = 0;
    for (size_t i = 1; i < TXF_COUNT(formats); i++) {
        if (formats[i].compatibility_class == formats[from].compatibility_class)
            compatible_formats |= txf_format_to_bit((txf_format)i);
    }
    txf_set_error(error, TXF_ERROR_INVALID,
                  "cannot convert format %s to %s; the compatible formats are", formats[from].name,
                  formats[to].name);
    txf_format_append_names(compatible_formats, error);
    return TXF_ERROR_INVALID;
}
