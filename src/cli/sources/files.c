/* One image file, or the image files in a directory. Later files are decoded ahead, in parallel. */
#include "cli/async_task.h"
#include "cli/image/image_file.h"
#include "cli/image/image_list.h"
#include "cli/sources/source.h"
#include "util/arithmetic.h"

#include <stdlib.h>

typedef struct file_decoder {
    async_task task;
    const char *path;
    uint64_t max_pixel_count;
    decoded_image image;
} file_decoder;

typedef struct files_source {
    relay_source base;
    image_list list;
    uint64_t started_count; /* The number of files whose decoding has started. */
    uint64_t read_count;    /* The number of files that read_frame has returned. */
    uint8_t *pixels;        /* The memory of `base.image`. */
    size_t decoder_count;
    file_decoder decoders[MAX_PARALLEL_TASKS];
} files_source;

static txf_result decode_file(void *argument, txf_error *error)
{
    file_decoder *decoder = argument;
    return read_image_file(decoder->path, decoder->max_pixel_count, &decoder->image, error);
}

static txf_result open_files(relay_source *source, txf_error *error)
{
    files_source *files = (files_source *)source;
    files->decoder_count = get_parallel_task_count();
    for (size_t i = 0; i < files->decoder_count; i++)
        async_task_init(&files->decoders[i].task, decode_file, &files->decoders[i]);
    TXF_TRY(image_list_open(&files->list, source->argument, error));
    source->frame_count = files->list.count;
    return TXF_OK;
}

static void release_image(files_source *files)
{
    txf_image_destroy(files->base.image);
    free(files->pixels);
    files->base.image = nullptr;
    files->pixels = nullptr;
}

static void start_next_decoder(files_source *files)
{
    uint64_t index = files->started_count++;
    file_decoder *decoder = &files->decoders[index % files->decoder_count];
    decoder->max_pixel_count = index > files->read_count ? MAX_PARALLEL_IMAGE_PIXELS : UINT64_MAX;
    decoder->path = files->list.paths[index];
    async_task_start(&decoder->task);
}

static txf_result read_frame(relay_source *source, uint32_t, txf_error *error)
{
    files_source *files = (files_source *)source;
    if (files->read_count == source->frame_count)
        return TXF_ENDED;
    release_image(files);
    while (files->started_count <
           TXF_MIN(source->frame_count, files->read_count + files->decoder_count))
        start_next_decoder(files);
    file_decoder *decoder = &files->decoders[files->read_count++ % files->decoder_count];
    TXF_TRY(async_task_wait(&decoder->task, error));
    if (!decoder->image.pixels) /* The image was too large to decode ahead. */
        TXF_TRY(read_image_file(decoder->path, UINT64_MAX, &decoder->image, error));
    files->pixels = decoder->image.pixels;
    decoder->image.pixels = nullptr;
    txf_image_desc desc = {.width = decoder->image.width,
                           .height = decoder->image.height,
                           .format = decoder->image.format,
                           .pixels = files->pixels};
    source->image = txf_image_create(source->cpu, &desc, error);
    return source->image ? TXF_OK : error->code;
}

static void close_files(relay_source *source)
{
    files_source *files = (files_source *)source;
    release_image(files);
    for (size_t i = 0; i < files->decoder_count; i++) {
        async_task_destroy(&files->decoders[i].task);
        free(files->decoders[i].image.pixels);
    }
    image_list_close(&files->list);
}

const source_type files_source_type = {
    .instance_size = sizeof(files_source),
    .open = open_files,
    .read_frame = read_frame,
    .close = close_files,
};
