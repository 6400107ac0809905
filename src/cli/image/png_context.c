#include "cli/image/png_context.h"

#include "cli/errors.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

[[noreturn]] static void handle_error(png_struct *png, const char *message)
{
    const png_context *context = png_get_error_ptr(png);
    if (context->is_out_of_memory)
        (void)TXF_OUT_OF_MEMORY(context->error);
    else if (context->is_writing)
        txf_set_error(context->error, ERROR_IO, "%s",
                      ferror(context->file) ? strerror(errno) : message);
    else
        txf_set_error(context->error, ERROR_IO, "the PNG data is corrupt: %s", message);
    png_longjmp(png, 1);
}

/* A warning is about an invalid optional chunk, which libpng and the viewers that use it omit.
 * Omitting one for lack of memory could change the colours. */
static void handle_warning(png_struct *png, const char *message)
{
    const png_context *context = png_get_error_ptr(png);
    if (context->is_out_of_memory && context->info)
        handle_error(png, message);
}

static void *allocate_memory(png_struct *png, size_t size)
{
    png_context *context = png_get_mem_ptr(png);
    void *memory = malloc(size);
    context->is_out_of_memory |= !memory;
    return memory;
}

static void free_memory(png_struct *, void *memory)
{
    free(memory);
}

txf_result png_context_init(png_context *context)
{
    context->png = (context->is_writing ? png_create_write_struct_2 : png_create_read_struct_2)(
        PNG_LIBPNG_VER_STRING, context, handle_error, handle_warning, context, allocate_memory,
        free_memory);
    context->info = png_create_info_struct(context->png);
    if (!context->info)
        return TXF_OUT_OF_MEMORY(context->error);
    png_init_io(context->png, context->file);
    return TXF_OK;
}

void png_context_destroy(png_context *context)
{
    if (context->is_writing)
        png_destroy_write_struct(&context->png, &context->info);
    else
        png_destroy_read_struct(&context->png, &context->info, nullptr);
}
