#include "cli/image/png_encoder.h"

#include "cli/image/png_context.h"
#include "util/error.h"

/* Unfiltered rows at this zlib level encode several times faster than libpng's defaults. */
constexpr int COMPRESSION_LEVEL = 3;

static txf_result write_chunks(const png_context *context, const txf_image_desc *desc)
{
    png_struct *png = context->png;
    if (setjmp(png_jmpbuf(png)))
        return context->error->code;
    png_set_IHDR(png, context->info, desc->width, desc->height,
                 desc->format == TXF_FORMAT_RGBA16 ? 16 : 8, PNG_COLOR_TYPE_RGBA,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, context->info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_NONE);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_write_info(png, context->info);
    png_set_swap(png); /* 16-bit samples are big-endian in the file. */
    for (size_t y = 0; y < desc->height; y++)
        png_write_row(png, (const uint8_t *)desc->pixels + y * desc->pitch);
    png_write_end(png, nullptr);
    return TXF_OK;
}

txf_result write_png(FILE *stream, const char *path, const txf_image *image, txf_error *error)
{
    txf_error cause;
    png_context context = {.file = stream, .error = &cause, .is_writing = true};
    txf_result result = png_context_init(&context);
    if (result == TXF_OK)
        result = write_chunks(&context, txf_image_get_desc(image));
    png_context_destroy(&context);
    if (result != TXF_OK)
        return TXF_FAIL(error, result, "cannot write %.400s: %s", path, cause.message);
    return TXF_OK;
}
