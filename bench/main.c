/* texferry-bench: dispatches to a subcommand. */
#include "subcommands.h"
#include "util/arithmetic.h"

#include <stdio.h>
#include <string.h>

static const char usage[] =
    "usage: texferry-bench transfer [--json] [--from DEVICES] [--to DEVICES] [--methods NAMES]\n"
    "                               [--cases NAMES] [--size WxH] [--format NAME]\n"
    "                               [--rate HZ [--seconds N] [--warm-up SECONDS]] [--load]\n"
    "                               [--spin-wait-us N] [CLIP_DIRECTORY...]\n"
    "       texferry-bench sweep [--json] [--from DEVICE] [--to DEVICE] [--cases NAMES]\n"
    "                            [CLIP_DIRECTORY]\n"
    "       texferry-bench sprites [--json] [--device DEVICE] [--methods NAMES] [--cases NAMES]\n"
    "                              [--divide N]\n"
    "       texferry-bench relay [--json] [--methods NAMES] [--cases NAMES] [--seconds N]\n"
    "                            [--to DEVICE]\n"
    "       texferry-bench render WxH <FRAGMENT_SHADER >PPM_FILE\n"
    "DEVICES and NAMES are comma-separated lists. The defaults are the first device of each API,\n"
    "and every method and case.\n";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} subcommands[] = {
    {"transfer", run_transfer_benchmark}, {"sweep", run_sweep_benchmark},
    {"sprites", run_sprites_benchmark},   {"relay", run_relay_benchmark},
    {"render", run_render_command},       {"receiver", run_receiver_process},
    {"load", run_load_process},
};

int main(int argc, char **argv)
{
    int status = EXIT_USAGE;
    for (size_t i = 0; argc > 1 && i < TXF_COUNT(subcommands); i++) {
        if (strcmp(argv[1], subcommands[i].name) == 0)
            status = subcommands[i].run(argc - 1, argv + 1);
    }
    if (status == EXIT_USAGE)
        fputs(usage, stderr);
    return status;
}
