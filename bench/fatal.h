/* Error handling. The benchmark treats every unexpected error as fatal. */
#ifndef BENCH_FATAL_H
#define BENCH_FATAL_H

#include "util/error.h"

/* Receives the errors of the library calls whose results are passed to require(). */
extern txf_error last_error;

/* Prints the message and exits with EXIT_FAILURE. */
[[noreturn]] void exit_with_error(const char *format, ...) TXF_PRINTF(1, 2);

/* Exits with the message in `last_error` unless `succeeded`. */
static inline void require(bool succeeded)
{
    if (!succeeded)
        exit_with_error("%s", last_error.message);
}

static inline void require_ok(txf_result result)
{
    require(result == TXF_OK);
}

/* Returns `size` zeroed bytes for the caller to free, or exits. */
[[nodiscard]] void *allocate_zeroed(size_t size);

#endif
