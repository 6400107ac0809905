#include "cli/image/image_list.h"

#include "cli/errors.h"
#include "cli/file_system.h"
#include "cli/image/image_file.h"
#include "cli/image/natural_order.h"
#include "util/arithmetic.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* clang-format off */
static const char *const supported_extensions[] = {
    ".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".jif", ".pjpeg", ".mpo",
    ".pbm", ".pgm", ".ppm", ".pnm"};

/* Omitting one of these images like a text file would lose a frame. */
static const char *const unsupported_extensions[] = {
    ".arw", ".avif", ".bmp", ".cin", ".cr2", ".cr3", ".dds", ".dib", ".dng", ".dpx", ".exr", ".fits",
    ".gif", ".hdr", ".heic", ".heif", ".hif", ".ico", ".j2c", ".j2k", ".jls", ".jp2", ".jxl", ".jxr",
    ".ktx", ".ktx2", ".miff", ".nef", ".orf", ".pam", ".pcx", ".pef", ".pfm", ".pic", ".psd", ".qoi",
    ".raf", ".ras", ".rw2", ".sgi", ".svg", ".tga", ".tif", ".tiff", ".wbmp", ".webp", ".xbm", ".xcf",
    ".xpm", ".xwd"};
/* clang-format on */

static bool has_any_extension(const char *name, const char *const *extensions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (has_extension(name, extensions[i]))
            return true;
    }
    return false;
}

static bool has_supported_extension(const char *name)
{
    return has_any_extension(name, supported_extensions, TXF_COUNT(supported_extensions));
}

static bool has_image_extension(const char *name)
{
    return has_supported_extension(name) ||
           has_any_extension(name, unsupported_extensions, TXF_COUNT(unsupported_extensions));
}

static txf_result append_path(image_list *list, const char *path, txf_error *error)
{
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 1;
        char **paths = realloc(list->paths, capacity * sizeof *paths);
        if (!paths)
            return TXF_OUT_OF_MEMORY(error);
        list->paths = paths;
        list->capacity = capacity;
    }
    char *copy = strdup(path);
    if (!copy)
        return TXF_OUT_OF_MEMORY(error);
    list->paths[list->count++] = copy;
    return TXF_OK;
}

static txf_result append_directory_images(image_list *list, DIR *directory,
                                          const char *directory_path, txf_error *error)
{
    const char *separator = directory_path[get_directory_length(directory_path)] ? "/" : "";
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry)
            return errno ? fail_with_errno(error, "read", directory_path) : TXF_OK;
        char path[MAX_PATH_SIZE];
        snprintf(path, sizeof path, "%s%s%s", directory_path, separator, entry->d_name);
        if (entry->d_name[0] != '.' && has_image_extension(entry->d_name) && !is_directory(path))
            TXF_TRY(append_path(list, path, error));
    }
}

static int compare_paths(const void *a, const void *b)
{
    return compare_in_natural_order(*(char *const *)a, *(char *const *)b);
}

/* Opening a FIFO would block until it has a writer, which nothing could interrupt. */
static txf_result check_listed_image(const char *path, txf_error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return TXF_FAIL(error, ERROR_IO, "cannot read %.400s: it is not a regular file", path);
    if (!has_supported_extension(path))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "cannot read %.400s: its format is not " IMAGE_FORMAT_NAMES
                        "; convert it, or move it out of the directory",
                        path);
    return TXF_OK;
}

txf_result image_list_open(image_list *list, const char *path, txf_error *error)
{
    *list = (image_list){};
    if (is_accessible(path, R_OK) && !is_directory(path))
        return append_path(list, path, error);
    DIR *directory = opendir(path);
    if (!directory)
        return fail_with_errno(error, "read", path);
    txf_result result = append_directory_images(list, directory, path, error);
    closedir(directory);
    TXF_TRY(result);
    if (list->count == 0)
        return TXF_FAIL(error, ERROR_IO, "%.400s contains no " IMAGE_FORMAT_NAMES " image", path);
    qsort(list->paths, list->count, sizeof *list->paths, compare_paths);
    for (size_t i = 0; i < list->count; i++)
        TXF_TRY(check_listed_image(list->paths[i], error));
    return TXF_OK;
}

void image_list_close(image_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free(list->paths);
    *list = (image_list){};
}
