/* texferry run: enables the Vulkan layer and executes the program in this process, so that the
 * program keeps its own arguments, exit status and signals. */
#include "cli/commands/command.h"
#include "cli/device_list.h"
#include "cli/errors.h"
#include "cli/file_system.h"
#include "cli/report.h"
#include "run/protocol.h"
#include "util/gpu_identity.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Vulkan's loader searches each directory in XDG_DATA_DIRS for layers. */
static txf_result add_layer_search_path(txf_error *error)
{
    char executable_path[MAX_PATH_SIZE];
    char data_directory[MAX_PATH_SIZE] = "";
    char manifest_path[MAX_PATH_SIZE] = "";
    if (!resolve_path("/proc/self/exe", executable_path))
        return fail_with_errno(error, "find", "the path of the texferry executable");
    txf_append_text(data_directory, sizeof data_directory, "%.*s../share",
                    get_directory_length(executable_path), executable_path);
    txf_append_text(manifest_path, sizeof manifest_path, "%s/" RUN_MANIFEST_PATH, data_directory);
    if (!is_accessible(manifest_path, R_OK))
        return fail_with_errno(error, "find the layer at", manifest_path);
    if (strchr(data_directory, ':'))
        return TXF_FAIL(error, ERROR_IO,
                        "Vulkan's loader cannot search %.300s, because the path contains a colon",
                        data_directory);
    const char *previous_directories = getenv("XDG_DATA_DIRS");
    char *directories = nullptr;
    if (asprintf(&directories, "%s:%s", data_directory,
                 previous_directories && previous_directories[0]
                     ? previous_directories
                     : "/usr/local/share:/usr/share") < 0)
        return TXF_OUT_OF_MEMORY(error);
    setenv("XDG_DATA_DIRS", directories, true);
    setenv(RUN_ENV_COMMAND, executable_path, true);
    free(directories);
    return TXF_OK;
}

static txf_result query_device_info(const char *name, txf_device_info *info, txf_error *error)
{
    txf_device *device = nullptr;
    TXF_TRY(open_device(name, &device, error));
    *info = *txf_device_get_info(device);
    txf_device_close(device);
    return TXF_OK;
}

static txf_result export_device_options(const command_options *options, txf_error *error)
{
    txf_device_info info = {};
    if (options->to) {
        TXF_TRY(query_device_info(options->to, &info, error));
        if (info.api == TXF_API_CUDA)
            return TXF_FAIL(
                error, TXF_ERROR_INVALID,
                "device %s cannot present to a window; --to must be a gl, vk or cpu device",
                info.name);
        setenv(RUN_ENV_TO, options->to, true);
    }
    if (options->from) {
        TXF_TRY(query_device_info(options->from, &info, error));
        if (info.api != TXF_API_VULKAN)
            return TXF_FAIL(
                error, TXF_ERROR_INVALID,
                "--from must be a vk device, not %s, because the program renders with Vulkan",
                info.name);
        setenv(RUN_ENV_FROM, txf_format_uuid(info.uuid).digits, true);
    }
    return TXF_OK;
}

/* The outputs are checked now, so that a failure is reported before the program starts. The
 * report's path is made absolute, because the program may change its working directory. */
static txf_result export_output_options(const command_options *options, txf_error *error)
{
    if (options->share_name) {
        txf_stream_desc desc = {.from = txf_device_open("cpu", nullptr, error),
                                .share = options->share_name};
        txf_stream *stream = desc.from ? txf_stream_open(&desc, error) : nullptr;
        txf_stream_close(stream);
        txf_device_close(desc.from);
        if (!stream)
            return error->code;
        setenv(RUN_ENV_SHARE, options->share_name, true);
    }
    if (options->report_path) {
        char path[MAX_PATH_SIZE] = "";
        TXF_TRY(check_report_path(options->report_path, error));
        if (options->report_path[0] != '/' && !getcwd(path, sizeof path))
            return fail_with_errno(error, "write", options->report_path);
        txf_append_text(path, sizeof path, "%s%s", path[0] ? "/" : "", options->report_path);
        setenv(RUN_ENV_REPORT, path, true);
    }
    return TXF_OK;
}

/* Returns only if it fails. */
static txf_result exec_program(const command_options *options, txf_error *error)
{
    unsetenv(RUN_ENV_ENABLE); /* The layer must not intercept this process's own device queries. */
    TXF_TRY(export_device_options(options, error));
    TXF_TRY(export_output_options(options, error));
    TXF_TRY(add_layer_search_path(error));
    setenv(RUN_ENV_ENABLE, "1", true);
    unsetenv(RUN_ENV_DISABLE);
    execvp(options->operands[0], options->operands);
    return fail_with_errno(error, "run", options->operands[0]);
}

static int execute_run(const command_options *options)
{
    if (options->operand_count == 0)
        return report_usage_error("run requires a program, such as: texferry run -- vkcube");
    txf_error error;
    exec_program(options, &error);
    return report_failure(&error);
}

const command_info run_command = {
    .name = "run",
    .synopsis = "[OPTION...] -- PROGRAM...",
    .description = "makes a Vulkan program render on one GPU and present on another",
    .scope = OPTION_SCOPE_RUN,
    .replaces_process = true,
    .execute = execute_run,
};
