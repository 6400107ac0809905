/* The tables of sources and sinks. They drive operand parsing, help and error messages. */
#ifndef TXF_CLI_RELAY_ENDPOINTS_H
#define TXF_CLI_RELAY_ENDPOINTS_H

#include "cli/sinks/sink.h"
#include "cli/sources/source.h"

/* Where a source reads or a sink writes in the file system. */
typedef enum endpoint_storage {
    STORAGE_NONE,
    STORAGE_STANDARD_STREAM,
    STORAGE_FILE,
    STORAGE_DIRECTORY,
} endpoint_storage;

typedef struct endpoint_info {
    /* A keyword, a prefix in the form "prefix:ARGUMENT", or a placeholder for a path. */
    const char *syntax;
    const char *description;
    const source_type *source;              /* Only in source_table. */
    const sink_type *sink;                  /* Only in sink_table. */
    bool (*matches_path)(const char *path); /* Only for a path. */
    endpoint_storage storage;
    option_group accepted_options; /* In addition to the general options. */
    bool requires_size;
} endpoint_info;

typedef struct endpoint_table {
    const char *role; /* "source" or "sink" */
    const endpoint_info *rows;
    size_t row_count;
} endpoint_table;

extern const endpoint_table source_table, sink_table;

/* A SOURCE or SINK operand. */
typedef struct relay_endpoint {
    const char *operand;
    const endpoint_info *info; /* Null if no row matches. */
    const char *argument;      /* The path, the text after the prefix, or null for a keyword. */
} relay_endpoint;

typedef struct endpoint_list {
    char text[128];
} endpoint_list;

/* Finds the first row of `table` that matches `operand`. */
relay_endpoint parse_endpoint(const endpoint_table *table, const char *operand);

/* Lists the syntax of each row of `table` that accepts the options of `group`. */
endpoint_list list_endpoints(const endpoint_table *table, option_group group);

/* Prints the description of each row of `table` on standard output. */
void print_endpoint_help(const endpoint_table *table);

#endif
