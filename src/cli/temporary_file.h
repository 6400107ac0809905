/* The platform's part of atomic_file. A failure sets errno. */
#ifndef TXF_CLI_TEMPORARY_FILE_H
#define TXF_CLI_TEMPORARY_FILE_H

#include <stdio.h>

/* Creates a file that is removed when it is closed, even if the process is killed. On a file system
 * that cannot do this, it remains at `temporary_path`, which must not exist. On Linux it gets the
 * permissions of `target_path`, if that exists. */
FILE *create_temporary_file(const char *temporary_path, const char *target_path);

/* Makes `file` remain at `temporary_path` when it is closed. */
[[nodiscard]] bool persist_temporary_file(FILE *file, const char *temporary_path);

/* Renames `temporary_path` to `target_path`. If that exists, the call replaces it if `may_replace`
 * is set, and otherwise fails with EEXIST. */
[[nodiscard]] bool rename_temporary_file(const char *temporary_path, const char *target_path,
                                         bool may_replace);

#endif
