/* Decodes PNG with libpng. Every checksum is verified. */
#include "cli/image/decoder.h"
#include "cli/image/orientation.h"
#include "cli/image/png_context.h"
#include "util/error.h"

/* libpng's default of 8 MB is less than the metadata that some editors write. */
constexpr size_t MAX_CHUNK_SIZE = 256 << 20;
constexpr size_t CICP_CHUNK_SIZE = 4;

/* The colour space that a cICP chunk names, in the numbers of ITU-T H.273. */
typedef struct code_points {
    uint8_t primaries, transfer;
} code_points;

enum {
    TRANSFER_LINEAR = 8,
    TRANSFER_SRGB = 13,
    TRANSFER_PQ = 16,
    TRANSFER_HLG = 18
};

static void read_bytes(png_struct *png, png_byte *data, size_t size)
{
    const image_decoder *decoder = png_get_io_ptr(png);
    if (fread(data, 1, size, decoder->file) != size) {
        fail_with_short_read(decoder);
        png_longjmp(png, 1);
    }
}

static txf_result read_header(image_decoder *decoder, png_struct *png, png_info *info)
{
    png_set_read_fn(png, decoder, read_bytes);
    png_byte signature[8];
    read_bytes(png, signature, sizeof signature);
    if (png_sig_cmp(signature, 0, sizeof signature) != 0)
        return fail_with_unsupported_format(decoder);
    png_set_sig_bytes(png, sizeof signature);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* Our limit has a clear message. */
    png_set_chunk_malloc_max(png, MAX_CHUNK_SIZE);
    /* The other optional chunks, except tRNS, are only checksummed. */
    static const png_byte parsed_chunks[] = "cHRM\0eXIf\0gAMA\0iCCP\0sRGB";
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, parsed_chunks,
                                sizeof parsed_chunks / sizeof "cHRM");
    /* Only libpng 1.6.45 and later parse cICP, but every version can keep its bytes. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, (const png_byte *)"cICP", 1);
    png_read_info(png, info);
    bool has_colour = png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR;
    decoder->model = has_colour ? COLOUR_MODEL_RGB : COLOUR_MODEL_GREY;
    return allocate_decoder_image(
        decoder, png_get_image_width(png, info), png_get_image_height(png, info),
        png_get_bit_depth(png, info) == 16 ? TXF_FORMAT_RGBA16 : TXF_FORMAT_RGBA8);
}

static void read_pixels(const decoded_image *image, png_struct *png, png_info *info)
{
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    png_set_swap(png); /* 16-bit samples are big-endian in the file. */
    int pass_count = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    png_set_benign_errors(png, false); /* Otherwise a wrong zlib checksum is only a warning. */
    for (int pass = 0; pass < pass_count; pass++) {
        for (size_t y = 0; y < image->height; y++)
            png_read_row(png, get_image_row(image, y), nullptr);
    }
    png_set_benign_errors(png, true);
}

/* Returns the chunk's code points, or zeros, which are reserved, if there is no valid one. */
static code_points get_code_points(const png_struct *png, png_info *info)
{
    png_unknown_chunk *chunks;
    if (png_get_unknown_chunks(png, info, &chunks) == 0 || chunks[0].size != CICP_CHUNK_SIZE)
        return (code_points){};
    return (code_points){.primaries = chunks[0].data[0], .transfer = chunks[0].data[1]};
}

/* The order of precedence is that of the PNG specification, except that an ICC profile precedes
 * cICP, because it also says how to show an HDR image on an SDR display. */
static txf_result read_profile(image_decoder *decoder, const png_struct *png, png_info *info)
{
    char *name;
    int compression;
    png_byte *data;
    png_uint_32 size;
    if (png_get_iCCP(png, info, &name, &compression, &data, &size))
        return open_icc_profile(data, size, &decoder->profile, decoder->error);
    code_points codes = get_code_points(png, info);
    if (codes.transfer == TRANSFER_PQ || codes.transfer == TRANSFER_HLG)
        return TXF_FAIL(decoder->error, TXF_ERROR_UNSUPPORTED,
                        "HDR is not supported: the cICP chunk's transfer function is %s",
                        codes.transfer == TRANSFER_PQ ? "PQ" : "HLG");
    const chromaticities *coded_primaries = find_coded_primaries(codes.primaries);
    if (coded_primaries && (codes.transfer == TRANSFER_SRGB || codes.transfer == TRANSFER_LINEAR))
        return create_gamma_profile(codes.transfer == TRANSFER_SRGB ? SRGB_GAMMA : 1,
                                    coded_primaries, &decoder->profile, decoder->error);
    if (png_get_valid(png, info, PNG_INFO_sRGB))
        return TXF_OK;
    double encoding_exponent = 1 / SRGB_GAMMA;
    png_get_gAMA(png, info, &encoding_exponent);
    chromaticities primaries = coded_primaries ? *coded_primaries : srgb_chromaticities;
    double (*xy)[2] = primaries.coordinates;
    png_get_cHRM(png, info, &xy[0][0], &xy[0][1], &xy[1][0], &xy[1][1], &xy[2][0], &xy[2][1],
                 &xy[3][0], &xy[3][1]);
    return create_gamma_profile(1 / encoding_exponent, &primaries, &decoder->profile,
                                decoder->error);
}

static txf_result read_chunks(image_decoder *decoder, png_struct *png, png_info *info)
{
    if (setjmp(png_jmpbuf(png)))
        return decoder->error->code;
    TXF_TRY(read_header(decoder, png, info));
    TXF_TRY(read_profile(decoder, png, info));
    read_pixels(&decoder->image, png, info);
    png_read_end(png, info); /* Some encoders write eXIf after the pixels. */
    png_byte *exif;
    png_uint_32 size;
    if (png_get_eXIf_1(png, info, &size, &exif))
        return read_exif_orientation(exif, size, &decoder->orientation, decoder->error);
    return TXF_OK;
}

txf_result decode_png(image_decoder *decoder)
{
    png_context context = {.file = decoder->file, .error = decoder->error};
    txf_result result = png_context_init(&context);
    if (result == TXF_OK)
        result = read_chunks(decoder, context.png, context.info);
    png_context_destroy(&context);
    return result;
}
