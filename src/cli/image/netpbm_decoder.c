/* Decodes PBM, PGM and PPM, both plain and raw. libnetpbm is not used, because it handles errors
 * through global state, and files are decoded on several threads. */
#include "cli/errors.h"
#include "cli/image/decoder.h"

#include <stdlib.h>

typedef struct netpbm_reader {
    image_decoder *decoder;
    bool is_plain;  /* The samples are decimal text. */
    bool is_bitmap; /* A sample is one bit, and 1 is black. */
    uint32_t max_value;
    size_t channel_count;
    size_t row_sample_count;
    uint8_t *row_bytes;
    uint16_t *row_samples;
    uint16_t *levels; /* The output value of each sample value from 0 to `max_value`. */
} netpbm_reader;

static bool is_digit(int character)
{
    return character >= '0' && character <= '9';
}

static bool is_space(int character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* A comment is read as the line break that ends it. */
static int read_character(FILE *file)
{
    int character = getc_unlocked(file);
    if (character == '#') {
        while (character != '\n' && character != '\r' && character != EOF)
            character = getc_unlocked(file);
    }
    return character;
}

static txf_result fail_with_corruption(const image_decoder *decoder, const char *cause)
{
    return TXF_FAIL(decoder->error, ERROR_IO, "the Netpbm data is corrupt: %s", cause);
}

/* Unless `is_single_digit` is set, this also consumes the white space character after the number.
 */
static txf_result read_number(const image_decoder *decoder, bool is_single_digit, uint32_t *number)
{
    int character = read_character(decoder->file);
    while (is_space(character))
        character = read_character(decoder->file);
    if (character == EOF)
        return fail_with_short_read(decoder);
    uint64_t value = 0;
    for (; is_digit(character); character = read_character(decoder->file)) {
        value = 10 * value + (uint64_t)(character - '0');
        if (value > UINT32_MAX)
            return fail_with_corruption(decoder, "a number is too large");
        *number = (uint32_t)value;
        if (is_single_digit)
            return TXF_OK;
    }
    if (!is_space(character) && character != EOF)
        return fail_with_corruption(decoder, "expected a decimal number");
    return TXF_OK;
}

static txf_result read_header(netpbm_reader *reader)
{
    image_decoder *decoder = reader->decoder;
    int type = getc(decoder->file) == 'P' ? getc(decoder->file) - '0' : 0;
    if (type < 1 || type > 6)
        return fail_with_unsupported_format(decoder);
    reader->is_plain = type <= 3;
    reader->is_bitmap = type % 3 == 1;
    reader->channel_count = type % 3 == 0 ? 3 : 1;
    reader->max_value = 1;
    uint32_t width = 0;
    uint32_t height = 0;
    TXF_TRY(read_number(decoder, false, &width));
    TXF_TRY(read_number(decoder, false, &height));
    if (!reader->is_bitmap)
        TXF_TRY(read_number(decoder, false, &reader->max_value));
    if (reader->max_value < 1 || reader->max_value > UINT16_MAX)
        return fail_with_corruption(decoder, "the maximum value is not from 1 to 65535");
    return allocate_decoder_image(decoder, width, height,
                                  reader->max_value > UINT8_MAX ? TXF_FORMAT_RGBA16
                                                                : TXF_FORMAT_RGBA8);
}

static txf_result check_sample(const netpbm_reader *reader, uint32_t sample)
{
    if (sample > reader->max_value)
        return fail_with_corruption(reader->decoder, "a sample exceeds the maximum value");
    return TXF_OK;
}

static txf_result read_plain_row(const netpbm_reader *reader)
{
    for (size_t i = 0; i < reader->row_sample_count; i++) {
        uint32_t sample = 0;
        TXF_TRY(read_number(reader->decoder, reader->is_bitmap, &sample));
        TXF_TRY(check_sample(reader, sample));
        reader->row_samples[i] = reader->levels[sample];
    }
    return TXF_OK;
}

static txf_result read_raw_row(const netpbm_reader *reader)
{
    const uint8_t *bytes = reader->row_bytes;
    size_t count = reader->row_sample_count;
    bool is_16_bit = reader->max_value > UINT8_MAX;
    size_t size = reader->is_bitmap ? (count + 7) / 8 : count << is_16_bit;
    if (fread(reader->row_bytes, 1, size, reader->decoder->file) != size)
        return fail_with_short_read(reader->decoder);
    for (size_t i = 0; i < count; i++) {
        uint32_t sample;
        if (reader->is_bitmap)
            sample = (uint32_t)bytes[i / 8] >> (7 - i % 8) & 1U;
        else
            sample = is_16_bit ? 256U * bytes[2 * i] + bytes[2 * i + 1] : bytes[i];
        TXF_TRY(check_sample(reader, sample));
        reader->row_samples[i] = reader->levels[sample];
    }
    return TXF_OK;
}

static void store_row(const netpbm_reader *reader, size_t y)
{
    decoded_image image = reader->decoder->image;
    void *row = get_image_row(&image, y);
    size_t channel_count = reader->channel_count;
    const uint16_t *samples = reader->row_samples;
    for (size_t x = 0; x < image.width; x++, samples += channel_count) {
        uint64_t red = samples[0];
        uint64_t green = samples[channel_count / 2];
        uint64_t blue = samples[channel_count - 1];
        if (image.format == TXF_FORMAT_RGBA16)
            ((uint64_t *)row)[x] = red | green << 16 | blue << 32 | UINT64_C(0xFFFF) << 48;
        else
            ((uint32_t *)row)[x] = (uint32_t)(red | green << 8 | blue << 16 | 0xFFU << 24);
    }
}

static txf_result read_pixels(netpbm_reader *reader)
{
    const decoded_image *image = &reader->decoder->image;
    uint32_t max_value = reader->max_value;
    reader->row_sample_count = reader->channel_count * image->width;
    reader->row_bytes = malloc(2 * reader->row_sample_count);
    reader->row_samples = calloc(reader->row_sample_count, sizeof(uint16_t));
    reader->levels = calloc(max_value + 1, sizeof(uint16_t));
    if (!reader->row_bytes || !reader->row_samples || !reader->levels)
        return TXF_OUT_OF_MEMORY(reader->decoder->error);
    uint32_t max_level = image->format == TXF_FORMAT_RGBA16 ? UINT16_MAX : UINT8_MAX;
    for (uint32_t sample = 0; sample <= max_value; sample++) {
        uint32_t intensity = reader->is_bitmap ? max_value - sample : sample;
        reader->levels[sample] = (uint16_t)((intensity * max_level + max_value / 2) / max_value);
    }
    for (size_t y = 0; y < image->height; y++) {
        TXF_TRY(reader->is_plain ? read_plain_row(reader) : read_raw_row(reader));
        store_row(reader, y);
    }
    return TXF_OK;
}

txf_result decode_netpbm(image_decoder *decoder)
{
    netpbm_reader reader = {.decoder = decoder};
    TXF_TRY(read_header(&reader));
    txf_result result = read_pixels(&reader);
    free(reader.row_bytes);
    free(reader.row_samples);
    free(reader.levels);
    return result;
}
