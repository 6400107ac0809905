/* Decodes JPEG with libjpeg-turbo. Where data is missing or invalid, that library invents pixels
 * and only warns, so its warnings are errors unless they are known to be harmless. */
#include "cli/errors.h"
#include "cli/image/decoder.h"
#include "cli/image/orientation.h"

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

/* A scan of a few bytes can cost a pass over the whole image. Encoders write about ten. */
constexpr int MAX_SCAN_COUNT = 500;
constexpr int EXIF_MARKER = JPEG_APP0 + 1;
constexpr int ICC_MARKER = JPEG_APP0 + 2;

typedef struct jpeg_context {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr error_manager;
    struct jpeg_progress_mgr progress_manager;
    jmp_buf error_jump;
    image_decoder *decoder;
    /* Set if libjpeg reports missing pixel data even when no end marker reveals it. */
    bool is_end_marker_optional;
} jpeg_context;

static void set_decoder_error(j_common_ptr common, const image_decoder *decoder)
{
    char message[JMSG_LENGTH_MAX];
    common->err->format_message(common, message);
    switch (common->err->msg_code) {
    case JERR_NO_SOI:
        fail_with_unsupported_format(decoder);
        break;
    case JERR_OUT_OF_MEMORY:
        (void)TXF_OUT_OF_MEMORY(decoder->error);
        break;
    case JWRN_JPEG_EOF:
        fail_with_short_read(decoder);
        break;
    case JERR_IMAGE_TOO_BIG:
        txf_set_error(decoder->error, TXF_ERROR_UNSUPPORTED,
                      "the image is too large: width and height must be from 1 to %d",
                      TXF_MAX_SIZE);
        break;
    case JERR_BAD_PRECISION:
    case JERR_CONVERSION_NOTIMPL:
    case JERR_EMPTY_IMAGE:
    case JERR_FRACT_SAMPLE_NOTIMPL:
    case JERR_SOF_UNSUPPORTED:
        txf_set_error(decoder->error, TXF_ERROR_UNSUPPORTED,
                      "this JPEG variant is not supported: %s", message);
        break;
    default:
        txf_set_error(decoder->error, ERROR_IO, "the JPEG data is corrupt or truncated: %s",
                      message);
    }
}

[[noreturn]] static void handle_error(j_common_ptr common)
{
    jpeg_context *context = common->client_data;
    set_decoder_error(common, context->decoder);
    longjmp(context->error_jump, 1);
}

static bool is_harmless_warning(const jpeg_context *context)
{
    switch (context->error_manager.msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_EXTRANEOUS_DATA: /* Cameras write padding before markers. */
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL: /* Cameras write zero to fields that only progressive scans use. */
        return true;
    case JWRN_JPEG_EOF:
        return context->is_end_marker_optional && !ferror(context->decoder->file);
    default:
        return false;
    }
}

static void handle_message(j_common_ptr common, int level)
{
    bool is_warning = level < 0;
    if (is_warning && !is_harmless_warning(common->client_data))
        handle_error(common);
}

static void check_scan_count(j_common_ptr common)
{
    jpeg_context *context = common->client_data;
    if (context->jpeg.input_scan_number > MAX_SCAN_COUNT) {
        txf_set_error(context->decoder->error, TXF_ERROR_UNSUPPORTED,
                      "the JPEG data has more than %d scans", MAX_SCAN_COUNT);
        longjmp(context->error_jump, 1);
    }
}

static txf_result read_orientation(image_decoder *decoder, j_decompress_ptr jpeg)
{
    constexpr size_t PREFIX_SIZE = sizeof EXIF_PREFIX;
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next) {
        if (marker->marker == EXIF_MARKER && marker->data_length >= PREFIX_SIZE &&
            memcmp(marker->data, EXIF_PREFIX, PREFIX_SIZE) == 0)
            return read_exif_orientation(marker->data + PREFIX_SIZE,
                                         marker->data_length - PREFIX_SIZE, &decoder->orientation,
                                         decoder->error);
    }
    return TXF_OK;
}

static txf_result read_profile(image_decoder *decoder, j_decompress_ptr jpeg)
{
    JOCTET *data;
    unsigned size;
    if (!jpeg_read_icc_profile(jpeg, &data, &size))
        return TXF_OK;
    txf_result result = open_icc_profile(data, size, &decoder->profile, decoder->error);
    free(data);
    return result;
}

static txf_result read_pixels(image_decoder *decoder, j_decompress_ptr jpeg)
{
    jpeg->out_color_space = JCS_EXT_RGBA;
    if (jpeg->jpeg_color_space == JCS_GRAYSCALE) {
        decoder->model = COLOUR_MODEL_GREY;
    } else if (jpeg->jpeg_color_space == JCS_CMYK || jpeg->jpeg_color_space == JCS_YCCK) {
        decoder->model = COLOUR_MODEL_CMYK;
        jpeg->out_color_space = JCS_CMYK;
    }
    jpeg_start_decompress(jpeg); /* This reads all the scans, if there are several. */
    for (int i = 0; i < jpeg->num_components; i++) {
        /* A component gets its table at its first scan. */
        if (!jpeg->comp_info[i].quant_table)
            return TXF_FAIL(decoder->error, ERROR_IO,
                            "the JPEG data is corrupt or truncated: component %d has no scan",
                            i + 1);
    }
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = get_image_row(&decoder->image, jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    return TXF_OK;
}

static txf_result read_segments(jpeg_context *context)
{
    image_decoder *decoder = context->decoder;
    j_decompress_ptr jpeg = &context->jpeg;
    if (setjmp(context->error_jump))
        return decoder->error->code;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &context->progress_manager;
    jpeg_stdio_src(jpeg, decoder->file);
    jpeg_save_markers(jpeg, EXIF_MARKER, UINT16_MAX);
    jpeg_save_markers(jpeg, ICC_MARKER, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    context->is_end_marker_optional = !jpeg_has_multiple_scans(jpeg) && !jpeg->arith_code;
    TXF_TRY(
        allocate_decoder_image(decoder, jpeg->image_width, jpeg->image_height, TXF_FORMAT_RGBA8));
    TXF_TRY(read_orientation(decoder, jpeg));
    TXF_TRY(read_profile(decoder, jpeg));
    return read_pixels(decoder, jpeg);
}

txf_result decode_jpeg(image_decoder *decoder)
{
    jpeg_context context = {.progress_manager = {.progress_monitor = check_scan_count},
                            .decoder = decoder};
    context.jpeg.client_data = &context;
    context.jpeg.err = jpeg_std_error(&context.error_manager);
    context.error_manager.error_exit = handle_error;
    context.error_manager.emit_message = handle_message;
    txf_result result = read_segments(&context);
    jpeg_destroy_decompress(&context.jpeg);
    return result;
}
