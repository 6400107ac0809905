#include "cli/sinks/frame_files.h"

#include "cli/errors.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* A longer number is a frame only if it continues a recording, because other programs name images
 * by a date or a timestamp, such as 20260131.png. */
constexpr uint64_t MAX_SIX_DIGIT_NUMBER = 999'999;

#define FRAME_NAME_FORMAT "%06" PRIu64 ".png"

file_path get_frame_path(const char *directory, uint64_t number)
{
    file_path path;
    snprintf(path.text, sizeof path.text, "%s%s" FRAME_NAME_FORMAT, directory,
             get_file_name(directory)[0] ? "/" : "", number);
    return path;
}

uint64_t parse_frame_name(const char *name)
{
    uint64_t number = strtoull(name, nullptr, 10);
    char expected_name[32];
    snprintf(expected_name, sizeof expected_name, FRAME_NAME_FORMAT, number);
    return is_same_file_name(name, expected_name) ? number : 0;
}

static txf_result visit_six_digit_frames(DIR *listing, const char *directory, path_visitor visit,
                                         void *context, txf_error *error)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry)
            return errno ? fail_with_errno(error, "read", directory) : TXF_OK;
        uint64_t number = parse_frame_name(entry->d_name);
        if (number == 0 || number > MAX_SIX_DIGIT_NUMBER)
            continue;
        file_path path = get_frame_path(directory, number);
        TXF_TRY(visit(context, path.text, error));
    }
}

txf_result visit_frame_files(const char *directory, path_visitor visit, void *context,
                             txf_error *error)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return fail_with_errno(error, "read", directory);
    txf_result result = visit_six_digit_frames(listing, directory, visit, context, error);
    closedir(listing);
    TXF_TRY(result);
    for (uint64_t number = MAX_SIX_DIGIT_NUMBER + 1;; number++) {
        file_path path = get_frame_path(directory, number);
        if (!path_exists(path.text))
            return TXF_OK;
        TXF_TRY(visit(context, path.text, error));
    }
}
