/* Error messages and exit statuses of the command. */
#ifndef TXF_CLI_ERRORS_H
#define TXF_CLI_ERRORS_H

#include "util/error.h"

constexpr int EXIT_USAGE = 2;

/* The code of a failed file or pipe operation. The public API has no I/O error code. */
constexpr txf_result ERROR_IO = TXF_ERROR_NOT_FOUND;

/* Prints the message on standard error, and returns EXIT_USAGE. */
int report_usage_error(const char *format, ...) TXF_PRINTF(1, 2);

/* Prints the message of `error` on standard error, and returns EXIT_FAILURE. */
int report_failure(const txf_error *error);

/* Sets `error` to "cannot `operation` `path`" and the text of errno. Returns ERROR_IO. */
txf_result fail_with_errno(txf_error *error, const char *operation, const char *path);

/* Appends `prefix` and `item` to `list`, a buffer of `capacity` bytes, as element `index` of a list
 * of `item_count` elements in the form "a, b and c". */
void append_list_item(char *list, size_t capacity, size_t index, size_t item_count,
                      const char *prefix, const char *item);

#endif
