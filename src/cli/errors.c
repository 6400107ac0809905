#include "cli/errors.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int report_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("texferry: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nSee texferry --help.\n", stderr);
    va_end(arguments);
    return EXIT_USAGE;
}

int report_failure(const txf_error *error)
{
    fprintf(stderr, "texferry: %s\n", error->message);
    return EXIT_FAILURE;
}

txf_result fail_with_errno(txf_error *error, const char *operation, const char *path)
{
    return TXF_FAIL(error, ERROR_IO, "cannot %s %.400s: %s", operation, path, strerror(errno));
}

void append_list_item(char *list, size_t capacity, size_t index, size_t item_count,
                      const char *prefix, const char *item)
{
    const char *separator = index + 1 == item_count ? " and " : ", ";
    txf_append_text(list, capacity, "%s%s%s", index == 0 ? "" : separator, prefix, item);
}
