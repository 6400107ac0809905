/* The command-line options. One table drives parsing, help and error messages. */
#ifndef TXF_CLI_OPTIONS_H
#define TXF_CLI_OPTIONS_H

#include <texferry/capture.h>
#include <texferry/window.h>

/* The commands that accept an option. */
typedef enum option_scope : uint32_t {
    OPTION_SCOPE_NONE = 0,
    OPTION_SCOPE_QUERY = 1 << 0, /* `devices` and `check` */
    OPTION_SCOPE_RELAY = 1 << 1,
    OPTION_SCOPE_RUN = 1 << 2,
} option_scope;

/* Apart from the general options, each group applies only to some sources or sinks. */
typedef enum option_group {
    OPTION_GROUP_GENERAL,
    OPTION_GROUP_SIZE,
    OPTION_GROUP_SCREEN,
    OPTION_GROUP_WINDOW,
    OPTION_GROUP_COUNT
} option_group;

typedef struct frame_size {
    uint32_t width, height;
} frame_size;

/* The field of an option that is absent is zero or null. */
typedef struct command_options {
    bool show_help;
    bool use_json;
    bool overwrite;
    const char *from, *to; /* Device names. */
    const char *share_name;
    const char *report_path;
    uint32_t routes;
    uint64_t frame_limit;
    double fps;
    frame_size size;
    txf_capture_desc capture;
    txf_window_desc window;
    /* For each group, the name of its last option on the command line. */
    const char *last_option_in_group[OPTION_GROUP_COUNT];
    char **operands; /* Null-terminated. */
    int operand_count;
} command_options;

/* Parses the options of `scope` in `argv`, whose first element is the command's name. It stops at
 * --help. With OPTION_SCOPE_NONE, every argument is an operand. */
[[nodiscard]] txf_result parse_options(option_scope scope, int argc, char **argv,
                                       command_options *options, txf_error *error);

/* Prints the description of every option on standard output. */
void print_option_help(void);

/* Prints `syntax` and `description` as one row of the help's two columns. */
void print_help_row(const char *syntax, const char *description);

#endif
