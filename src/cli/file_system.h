/* File system operations that standard C lacks. Paths are UTF-8. A failure sets errno. */
#ifndef TXF_CLI_FILE_SYSTEM_H
#define TXF_CLI_FILE_SYSTEM_H

#include <stdint.h>
#include <stdio.h>

/* This is Linux's PATH_MAX, which exceeds the limit on Windows. */
constexpr size_t MAX_PATH_SIZE = 4096;

typedef struct file_path {
    char text[MAX_PATH_SIZE];
} file_path;

/* Every name of a file gives the same identity. */
typedef struct file_identity {
    uint64_t volume, index;
} file_identity;

/* These return false if the file does not exist, or is a terminal, a socket or a device such as
 * /dev/null, which can be both an input and an output. Symbolic links are followed. */
[[nodiscard]] bool get_path_identity(const char *path, file_identity *identity);
[[nodiscard]] bool get_stream_identity(FILE *stream, file_identity *identity);

/* Returns whether two names in one directory would denote the same file. */
bool is_same_file_name(const char *name, const char *other_name);

/* Returns whether `path` cannot be replaced by a rename: it is a pipe, a device, this process's
 * standard output or error, or a dangling symbolic link. */
bool is_special_file(const char *path);

/* `mode` is F_OK, R_OK or W_OK, as for access(). */
bool is_accessible(const char *path, int mode);

/* Returns whether `path` has a directory entry, which may be a dangling symbolic link. */
bool path_exists(const char *path);

bool is_directory(const char *path);
bool is_writable_directory(const char *path);
[[nodiscard]] bool create_directory(const char *path);

/* Returns false if another process holds the lock on the directory `path`. Otherwise this process
 * holds it until it exits, if the file system has locks. */
[[nodiscard]] bool try_lock_directory(const char *path);

/* Returns the length of `path` up to and including its last separator, or 0 if it has none. */
int get_directory_length(const char *path);

/* Returns the path of the directory that contains `path`. */
static inline file_path get_parent_path(const char *path)
{
    file_path parent;
    snprintf(parent.text, sizeof parent.text, "%.*s.", get_directory_length(path), path);
    return parent;
}

static inline const char *get_file_name(const char *path)
{
    return path + get_directory_length(path);
}

/* Writes the canonical form of `path` to `resolved_path`, a buffer of MAX_PATH_SIZE bytes. */
[[nodiscard]] bool resolve_path(const char *path, char *resolved_path);

#endif
