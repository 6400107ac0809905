/* The command line of the transfer benchmark. */
#ifndef BENCH_TRANSFER_OPTIONS_H
#define BENCH_TRANSFER_OPTIONS_H

#include "measure_paced.h"
#include "options.h"

typedef struct transfer_options {
    common_options common;
    const char *from_names, *to_names; /* Comma-separated, or null for the default devices. */
    uint32_t width, height;
    txf_format format;
    pacing_options pacing; /* `rate_hz` is 0 for unthrottled frames. */
    bool has_load;
    char **clip_directories; /* Null-terminated. */
} transfer_options;

/* Also sets `device_options`. Returns false if an argument is invalid. */
[[nodiscard]] bool parse_transfer_options(int argc, char **argv, transfer_options *out_options);

#endif
