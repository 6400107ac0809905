/* The callbacks with which libpng reports its errors as a txf_error. */
#ifndef TXF_CLI_IMAGE_PNG_CONTEXT_H
#define TXF_CLI_IMAGE_PNG_CONTEXT_H

#include <png.h>
#include <stdio.h>
#include <texferry/texferry.h>

typedef struct png_context {
    png_struct *png;
    png_info *info;
    FILE *file;
    txf_error *error; /* It is set before libpng jumps to png_jmpbuf(png). */
    bool is_writing;
    bool is_out_of_memory;
} png_context;

/* Creates `png` and `info` from the other fields. The caller destroys `context`, also after a
 * failure. */
[[nodiscard]] txf_result png_context_init(png_context *context);

void png_context_destroy(png_context *context);

#endif
