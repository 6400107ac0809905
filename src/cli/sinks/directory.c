/* Writes each frame to a numbered PNG file. With --overwrite, all earlier frames are removed
 * between encoding and committing the first frame, so the directory never mixes two recordings. */
#include "cli/async_task.h"
#include "cli/atomic_file.h"
#include "cli/errors.h"
#include "cli/image/png_encoder.h"
#include "cli/image_copy.h"
#include "cli/sinks/frame_files.h"
#include "cli/sinks/sink.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

/* This bounds the work that remains when the relay stops. */
constexpr unsigned MAX_PENDING_REPEATS = 32;

/* Writes one image, and then its repeats, which may be added while the task runs. */
typedef struct frame_encoder {
    async_task task;
    const relay_sink *sink;
    txf_image *image;
    uint64_t first_number, next_number;
    atomic_uint pending_count; /* The frames that remain to be written. The task ends at 0. */
} frame_encoder;

typedef struct directory_sink {
    relay_sink base;
    uint64_t frame_count, encoded_count;
    bool removes_directory_on_close;
    frame_encoder *last_encoder; /* Null if the last image was encoded on the calling thread. */
    frame_encoder encoders[MAX_PARALLEL_TASKS];
} directory_sink;

static txf_result remove_frame_file(void *, const char *path, txf_error *error)
{
    return unlink(path) == 0 || errno == ENOENT ? TXF_OK : fail_with_errno(error, "remove", path);
}

static txf_result reject_earlier_frame(void *, const char *path, txf_error *error)
{
    return TXF_FAIL(error, ERROR_IO, "no frame was received, so %.400s was not replaced", path);
}

/* Returns false, having written nothing, if `path` cannot be opened. */
static bool try_copy_file(FILE *stream, const char *path, txf_result *result, txf_error *error)
{
    FILE *input = fopen(path, "rb");
    if (!input)
        return false;
    char block[1 << 16];
    while (!feof(input) && !ferror(input))
        fwrite(block, 1, fread(block, 1, sizeof block, input), stream);
    *result = ferror(input) ? fail_with_errno(error, "read", path) : TXF_OK;
    fclose(input);
    return true;
}

/* A repeat is copied from the previous file, unless another program has already moved that. Copying
 * is much faster than encoding, which lets a constant-rate recording catch up. */
static txf_result write_frame_file(const relay_sink *sink, uint64_t number, const txf_image *image,
                                   bool is_repeat, txf_error *error)
{
    file_path path = get_frame_path(sink->argument, number);
    file_path previous_path = get_frame_path(sink->argument, number - 1);
    atomic_file file;
    TXF_TRY(atomic_file_open(&file, path.text, false, error));
    txf_result result = TXF_OK;
    if (!is_repeat || !try_copy_file(file.stream, previous_path.text, &result, error))
        result = write_png(file.stream, path.text, image, error);
    if (result == TXF_OK && fflush(file.stream) != 0)
        result = fail_with_errno(error, "write", path.text);
    if (result == TXF_OK && number == 1 && sink->options->overwrite)
        result = visit_frame_files(sink->argument, remove_frame_file, nullptr, error);
    return atomic_file_close(&file, result, error);
}

static txf_result write_pending_frames(void *argument, txf_error *error)
{
    frame_encoder *encoder = argument;
    do {
        uint64_t number = encoder->next_number++;
        txf_result result = write_frame_file(encoder->sink, number, encoder->image,
                                             number != encoder->first_number, error);
        if (result != TXF_OK) {
            encoder->pending_count = 0;
            return result;
        }
    } while (--encoder->pending_count > 0);
    return TXF_OK;
}

static txf_result queue_frame(frame_encoder *encoder, txf_error *error)
{
    unsigned previous_count = encoder->pending_count++;
    if (previous_count == 0 || previous_count >= MAX_PENDING_REPEATS)
        TXF_TRY(async_task_wait(&encoder->task, error));
    if (previous_count == 0)
        async_task_start(&encoder->task);
    return TXF_OK;
}

static txf_result open_directory(relay_sink *sink, txf_error *error)
{
    directory_sink *directory = (directory_sink *)sink;
    for (size_t i = 0; i < MAX_PARALLEL_TASKS; i++) {
        frame_encoder *encoder = &directory->encoders[i];
        encoder->sink = sink;
        async_task_init(&encoder->task, write_pending_frames, encoder);
    }
    bool was_created = create_directory(sink->argument);
    if ((!was_created && errno != EEXIST) || !is_writable_directory(sink->argument))
        return fail_with_errno(error, "write to the directory", sink->argument);
    if (!try_lock_directory(sink->argument))
        return TXF_FAIL(error, ERROR_IO, "another process is recording to %.400s", sink->argument);
    directory->removes_directory_on_close = was_created;
    return TXF_OK;
}

static txf_result write_frame(relay_sink *sink, const txf_frame *frame, txf_error *error)
{
    directory_sink *directory = (directory_sink *)sink;
    uint64_t number = ++directory->frame_count;
    bool is_repeat = number > 1 && frame->changed && frame->changed_count == 0;
    if (is_repeat && directory->last_encoder)
        return queue_frame(directory->last_encoder, error);
    txf_image *image = frame->image;
    TXF_TRY(convert_for_png(&sink->converter, &image, error));
    directory->last_encoder = nullptr;
    /* The first frame is committed before any other is started, because it removes old frames. */
    if (number == 1 || is_repeat ||
        (uint64_t)frame->width * frame->height > MAX_PARALLEL_IMAGE_PIXELS)
        return write_frame_file(sink, number, image, is_repeat, error);
    frame_encoder *encoder =
        &directory->encoders[directory->encoded_count++ % get_parallel_task_count()];
    TXF_TRY(async_task_wait(&encoder->task, error));
    TXF_TRY(copy_to_device(&encoder->image, sink->cpu, image, txf_image_get_desc(image)->format,
                           error));
    encoder->first_number = encoder->next_number = number;
    directory->last_encoder = encoder;
    return queue_frame(encoder, error);
}

static txf_result finish_directory(relay_sink *sink, txf_image *, txf_error *error)
{
    directory_sink *directory = (directory_sink *)sink;
    for (size_t i = 0; i < MAX_PARALLEL_TASKS; i++)
        TXF_TRY(async_task_wait(&directory->encoders[i].task, error));
    directory->removes_directory_on_close = false;
    /* Success would present the earlier frames as the output of this run. */
    if (directory->frame_count == 0 && sink->options->overwrite)
        return visit_frame_files(sink->argument, reject_earlier_frame, nullptr, error);
    return TXF_OK;
}

static void close_directory(relay_sink *sink)
{
    directory_sink *directory = (directory_sink *)sink;
    for (size_t i = 0; i < MAX_PARALLEL_TASKS; i++) {
        async_task_destroy(&directory->encoders[i].task);
        txf_image_destroy(directory->encoders[i].image);
    }
    if (directory->removes_directory_on_close)
        rmdir(sink->argument); /* This fails unless the directory is empty. */
}

const sink_type directory_sink_type = {
    .properties = {.records_every_frame = true, .has_slow_shutdown = true},
    .instance_size = sizeof(directory_sink),
    .open = open_directory,
    .write_frame = write_frame,
    .finish = finish_directory,
    .close = close_directory,
};
