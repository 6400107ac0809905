#include "fatal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

txf_error last_error;

void exit_with_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("texferry-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void *allocate_zeroed(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        exit_with_error("failed to allocate %zu bytes", size);
    return memory;
}
