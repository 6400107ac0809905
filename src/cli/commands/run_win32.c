/* `run` and `view` need the Vulkan layer, which is built only for Linux. */
#include "cli/commands/command.h"
#include "cli/errors.h"

static int report_unsupported(const command_options *)
{
    return report_failure(
        &(txf_error){TXF_ERROR_UNSUPPORTED, "texferry run is supported only on Linux"});
}

const command_info run_command = {
    .name = "run",
    .synopsis = "[OPTION...] -- PROGRAM...",
    .description = "is supported only on Linux",
    .execute = report_unsupported,
};

const command_info view_command = {.name = "view", .execute = report_unsupported};
