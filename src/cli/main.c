/* The entry point of `texferry`: selects a command, and prints the help. */
#include "cli/commands/command.h"
#include "cli/errors.h"
#include "cli/process.h"
#include "cli/relay/endpoints.h"
#include "util/arithmetic.h"

#include <stdlib.h>
#include <string.h>

static const command_info *const commands[] = {&devices_command, &check_command, &relay_command,
                                               &run_command, &view_command};

static int print_help(void)
{
    puts("texferry transfers images between GPUs without loss.\n");
    for (size_t i = 0; i < TXF_COUNT(commands); i++) {
        if (commands[i]->description)
            printf("  texferry %s %s\n      %s\n", commands[i]->name, commands[i]->synopsis,
                   commands[i]->description);
    }
    puts("\nDEVICE is cpu, gl, vk, cuda, d3d11, vk:1, vk:nvidia...\nSOURCE is one of:");
    print_endpoint_help(&source_table);
    puts("SINK is one of:");
    print_endpoint_help(&sink_table);
    puts("");
    print_option_help();
    return EXIT_SUCCESS;
}

/* Returns null if there is no command called `name`. */
static const command_info *find_command(const char *name)
{
    for (size_t i = 0; i < TXF_COUNT(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    }
    return nullptr;
}

static int execute_command(const command_info *command, int argc, char **argv)
{
    command_options options;
    txf_error error;
    if (parse_options(command->scope, argc, argv, &options, &error) != TXF_OK)
        return report_usage_error("%s", error.message);
    return options.show_help ? print_help() : command->execute(&options);
}

/* Handles a first argument that is not a command. `argument` is null if there is none. */
static int handle_global_option(const char *argument)
{
    if (!argument)
        return report_usage_error("a command is required: devices, check, relay or run");
    if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0)
        return print_help();
    if (strcmp(argument, "--version") != 0)
        return report_usage_error(
            "\"%s\" is not a command; the commands are devices, check, relay and run", argument);
    printf("texferry %s\n", txf_version());
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const char *first_argument = argc > 1 ? argv[1] : nullptr;
    const command_info *command = first_argument ? find_command(first_argument) : nullptr;
    if (!command || !command->replaces_process)
        prepare_process();
    int status = command ? execute_command(command, argc - 1, argv + 1)
                         : handle_global_option(first_argument);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        txf_error error;
        fail_with_errno(&error, "write", "standard output");
        return report_failure(&error);
    }
    return status;
}
