/* An output file that appears at its path only when it is complete. */
#ifndef TXF_CLI_ATOMIC_FILE_H
#define TXF_CLI_ATOMIC_FILE_H

#include "cli/file_system.h"

#include <texferry/texferry.h>

typedef struct atomic_file {
    FILE *stream;
    char path[MAX_PATH_SIZE];
    /* Empty for a special file, such as a pipe, which is written directly. */
    char temporary_path[MAX_PATH_SIZE];
    bool may_replace;
} atomic_file;

/* On success, the caller writes to `file->stream`, and must then close `file`. Unless `may_replace`
 * is set, closing fails if `path` exists by then. With it, a symbolic link is followed, and a
 * special file is written directly. */
[[nodiscard]] txf_result atomic_file_open(atomic_file *file, const char *path, bool may_replace,
                                          txf_error *error);

/* Commits `file` if `write_result` is TXF_OK. Otherwise discards it, and returns `write_result`. */
[[nodiscard]] txf_result atomic_file_close(atomic_file *file, txf_result write_result,
                                           txf_error *error);

/* Fails if `path` cannot be written, so that a command can fail before it does its work. */
[[nodiscard]] txf_result atomic_file_check_writable(const char *path, txf_error *error);

#endif
