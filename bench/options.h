/* The command-line options that the benchmarks share. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "util/arithmetic.h"

#include <cJSON.h>
#include <stdint.h>

/* The rows for getopt_long's table. */
// clang-format off
#define COMMON_OPTIONS \
    {"json", no_argument, nullptr, 'j'}, \
    {"methods", required_argument, nullptr, 'm'}, \
    {"cases", required_argument, nullptr, 'c'}
// clang-format on

typedef struct common_options {
    cJSON *json_rows;                      /* Null unless --json is given. */
    const char *method_names, *case_names; /* Lists for is_selected(). */
} common_options;

/* Returns false if `code`, which getopt_long returned, is not one of COMMON_OPTIONS. */
bool parse_common_option(int code, const char *argument, common_options *options);

/* Parses "WIDTHxHEIGHT". Returns false unless both are from 1 to TXF_MAX_SIZE. */
bool parse_size(const char *text, uint32_t *out_width, uint32_t *out_height);

/* Iterates over a comma-separated list. Initialize `remaining` to the list. */
typedef struct list_iterator {
    const char *remaining;
    char item[256];
} list_iterator;

/* Copies the next item to `iterator->item`. Returns false if there is none. */
bool advance_list_iterator(list_iterator *iterator);

/* Exits with EXIT_USAGE if `list`, the argument of `option_name`, has an item that is not one of
 * `known_names`. It accepts a null `list`. */
void require_known_names(const char *option_name, const char *list, const char *const *known_names,
                         size_t known_count);

/* The same, for the `name` members of the array `table`. */
#define REQUIRE_NAMES_IN_TABLE(option_name, list, table)                                           \
    do {                                                                                           \
        const char *table_names[TXF_COUNT(table)];                                                 \
        for (size_t row_index = 0; row_index < TXF_COUNT(table); row_index++)                      \
            table_names[row_index] = (table)[row_index].name;                                      \
        require_known_names(option_name, list, table_names, TXF_COUNT(table));                     \
    } while (false)

/* Returns whether the comma-separated `list` contains `name`. A null `list`, which stands for an
 * omitted option, selects every name. */
bool is_selected(const char *list, const char *name);

#endif
