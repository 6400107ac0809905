#include "cli/relay/output_check.h"

#include "cli/atomic_file.h"
#include "cli/errors.h"
#include "cli/image/image_list.h"
#include "cli/report.h"
#include "cli/sinks/frame_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The existing files that a relay would write or remove. */
typedef struct output_set {
    const char *sink_name;
    file_identity *sink_files; /* Sorted once it is complete. */
    size_t sink_file_count, capacity;
    const char *report_path; /* Null if the report does not exist. */
    file_identity report;
} output_set;

static int compare_identities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(file_identity));
}

static bool is_same_file(const char *path, const char *other_path)
{
    file_identity a;
    file_identity b;
    return get_path_identity(path, &a) && get_path_identity(other_path, &b) &&
           compare_identities(&a, &b) == 0;
}

static txf_result add_sink_file(output_set *outputs, file_identity identity, txf_error *error)
{
    if (outputs->sink_file_count == outputs->capacity) {
        outputs->capacity = 2 * outputs->capacity + 1;
        file_identity *files = realloc(outputs->sink_files, outputs->capacity * sizeof *files);
        if (!files)
            return TXF_OUT_OF_MEMORY(error);
        outputs->sink_files = files;
    }
    outputs->sink_files[outputs->sink_file_count++] = identity;
    return TXF_OK;
}

static txf_result add_sink_path(void *outputs, const char *path, txf_error *error)
{
    file_identity identity;
    return get_path_identity(path, &identity) ? add_sink_file(outputs, identity, error) : TXF_OK;
}

static txf_result list_sink_files(output_set *outputs, const relay_endpoint *sink, txf_error *error)
{
    endpoint_storage storage = sink->info->storage;
    file_identity identity;
    if (storage == STORAGE_STANDARD_STREAM && get_stream_identity(stdout, &identity))
        TXF_TRY(add_sink_file(outputs, identity, error));
    if (storage == STORAGE_FILE || storage == STORAGE_DIRECTORY)
        TXF_TRY(add_sink_path(outputs, sink->argument, error));
    if (storage == STORAGE_DIRECTORY && is_directory(sink->argument))
        TXF_TRY(visit_frame_files(sink->argument, add_sink_path, outputs, error));
    if (outputs->sink_files)
        qsort(outputs->sink_files, outputs->sink_file_count, sizeof identity, compare_identities);
    return TXF_OK;
}

static bool is_sink_file(const output_set *outputs, file_identity identity)
{
    return outputs->sink_files && bsearch(&identity, outputs->sink_files, outputs->sink_file_count,
                                          sizeof identity, compare_identities);
}

static bool is_report(const output_set *outputs, file_identity identity)
{
    return outputs->report_path && compare_identities(&outputs->report, &identity) == 0;
}

static txf_result check_input(const output_set *outputs, file_identity input, const char *name,
                              txf_error *error)
{
    if (is_sink_file(outputs, input))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "the sink %.200s would overwrite %.200s, which is an input",
                        outputs->sink_name, name);
    if (is_report(outputs, input))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "--report %.200s would overwrite %.200s, which is an input",
                        outputs->report_path, name);
    return TXF_OK;
}

static txf_result check_input_path(const output_set *outputs, const char *path, txf_error *error)
{
    file_identity identity;
    return get_path_identity(path, &identity) ? check_input(outputs, identity, path, error)
                                              : TXF_OK;
}

static txf_result check_input_images(const output_set *outputs, const char *directory,
                                     txf_error *error)
{
    image_list images;
    txf_result result = image_list_open(&images, directory, error);
    for (size_t i = 0; result == TXF_OK && i < images.count; i++)
        result = check_input_path(outputs, images.paths[i], error);
    image_list_close(&images);
    return result;
}

static txf_result check_inputs(const output_set *outputs, const relay_endpoint *source,
                               txf_error *error)
{
    endpoint_storage storage = source->info->storage;
    file_identity identity;
    if (storage == STORAGE_STANDARD_STREAM && get_stream_identity(stdin, &identity))
        return check_input(outputs, identity, "standard input", error);
    if (storage == STORAGE_FILE || storage == STORAGE_DIRECTORY)
        TXF_TRY(check_input_path(outputs, source->argument, error));
    if (storage == STORAGE_DIRECTORY && (outputs->sink_files || outputs->report_path))
        return check_input_images(outputs, source->argument, error);
    return TXF_OK;
}

/* This compares directories and names, because neither file need exist yet. */
static bool is_created_by_sink(const relay_endpoint *sink, const char *path)
{
    file_path parent = get_parent_path(path);
    const char *name = get_file_name(path);
    if (sink->info->storage == STORAGE_DIRECTORY)
        return parse_frame_name(name) && is_same_file(parent.text, sink->argument);
    if (sink->info->storage != STORAGE_FILE)
        return false;
    file_path sink_parent = get_parent_path(sink->argument);
    return is_same_file_name(name, get_file_name(sink->argument)) &&
           is_same_file(parent.text, sink_parent.text);
}

static txf_result check_conflicts(const relay_endpoint *source, const relay_endpoint *sink,
                                  const char *report_path, txf_error *error)
{
    output_set outputs = {.sink_name = sink->operand};
    if (report_path && get_path_identity(report_path, &outputs.report))
        outputs.report_path = report_path;
    txf_result result = list_sink_files(&outputs, sink, error);
    if (result == TXF_OK)
        result = check_inputs(&outputs, source, error);
    if (result == TXF_OK && report_path &&
        (strcmp(report_path, sink->operand) == 0 || is_created_by_sink(sink, report_path) ||
         (outputs.report_path && is_sink_file(&outputs, outputs.report))))
        result = TXF_FAIL(error, TXF_ERROR_INVALID, "--report %.400s would overwrite the sink",
                          report_path);
    free(outputs.sink_files);
    return result;
}

static txf_result reject_frame(void *, const char *path, txf_error *error)
{
    return TXF_FAIL(error, ERROR_IO,
                    "%.400s already exists; --overwrite replaces all the frames in its directory",
                    path);
}

/* A failure while the frames are removed would leave a part of the earlier recording. */
static txf_result check_frame_removable(void *, const char *path, txf_error *error)
{
    if (is_directory(path) || (is_accessible(path, F_OK) && !is_accessible(path, W_OK)))
        return TXF_FAIL(error, ERROR_IO, "cannot replace %.400s, which is %s", path,
                        is_directory(path) ? "a directory" : "read-only");
    return TXF_OK;
}

static txf_result check_sink_replaceable(const relay_endpoint *sink, bool overwrite,
                                         txf_error *error)
{
    const char *path = sink->argument;
    if (sink->info->storage == STORAGE_DIRECTORY && is_directory(path))
        return visit_frame_files(path, overwrite ? check_frame_removable : reject_frame, nullptr,
                                 error);
    if (sink->info->storage != STORAGE_FILE)
        return TXF_OK;
    if (!overwrite && path_exists(path) && !is_special_file(path))
        return TXF_FAIL(error, ERROR_IO, "%.400s already exists; --overwrite replaces it", path);
    return atomic_file_check_writable(path, error);
}

txf_result check_relay_outputs(const relay_endpoint *source, const relay_endpoint *sink,
                               const command_options *options, txf_error *error)
{
    TXF_TRY(check_conflicts(source, sink, options->report_path, error));
    TXF_TRY(check_sink_replaceable(sink, options->overwrite, error));
    return options->report_path ? check_report_path(options->report_path, error) : TXF_OK;
}
