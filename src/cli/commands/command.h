/* The subcommands of `texferry`. */
#ifndef TXF_CLI_COMMANDS_COMMAND_H
#define TXF_CLI_COMMANDS_COMMAND_H

#include "cli/options.h"

typedef struct command_info {
    const char *name;
    const char *synopsis;    /* The arguments, as the help shows them. */
    const char *description; /* Null for an internal command, which the help omits. */
    option_scope scope;
    /* The command replaces the process with another program, which must inherit the original
     * environment and file descriptors. */
    bool replaces_process;
    /* Returns the exit status. */
    int (*execute)(const command_options *options);
} command_info;

extern const command_info devices_command, check_command, relay_command, run_command, view_command;

#endif
