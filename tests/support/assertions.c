#include "support/assertions.h"

#include <stdio.h>
#include <stdlib.h>

txf_error error;

static char skip_reason[sizeof error.message];

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void skip_test(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(skip_reason, sizeof skip_reason, format, arguments);
    va_end(arguments);
    skip();
    abort();
}

void consume_skip_reason(char *reason, size_t capacity)
{
    snprintf(reason, capacity, "%s", skip_reason);
    skip_reason[0] = '\0';
}
