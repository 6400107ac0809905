/* The names of a recording's frames in a directory: 000001.png, 000002.png and so on. */
#ifndef TXF_CLI_SINKS_FRAME_FILES_H
#define TXF_CLI_SINKS_FRAME_FILES_H

#include "cli/file_system.h"

#include <texferry/texferry.h>

/* A result other than TXF_OK ends the iteration, which then returns it. */
typedef txf_result (*path_visitor)(void *context, const char *path, txf_error *error);

file_path get_frame_path(const char *directory, uint64_t number);

/* Returns the number of the frame whose file is called `name`, or 0 if there is none. */
uint64_t parse_frame_name(const char *name);

/* Calls `visit` with the path of each frame in `directory`, in any order. `visit` may remove it. */
[[nodiscard]] txf_result visit_frame_files(const char *directory, path_visitor visit, void *context,
                                           txf_error *error);

#endif
