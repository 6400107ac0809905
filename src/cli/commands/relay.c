/* texferry relay: validates the operands, and transfers frames from a source to a sink. */
#include "cli/commands/command.h"
#include "cli/errors.h"
#include "cli/file_system.h"
#include "cli/relay/loop.h"
#include "cli/relay/output_check.h"
#include "cli/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fails if an option is present that applies only to other rows of `table`. */
static txf_result check_option_groups(const endpoint_table *table, const relay_endpoint *endpoint,
                                      const command_options *options, txf_error *error)
{
    for (size_t i = 0; i < table->row_count; i++) {
        option_group group = table->rows[i].accepted_options;
        const char *option_name = options->last_option_in_group[group];
        if (group == OPTION_GROUP_GENERAL || group == endpoint->info->accepted_options ||
            !option_name)
            continue;
        endpoint_list list = list_endpoints(table, group);
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "--%s does not apply to %s \"%.300s\"; it applies to %s", option_name,
                        table->role, endpoint->operand, list.text);
    }
    return TXF_OK;
}

static txf_result parse_operand(const endpoint_table *table, const char *operand,
                                const command_options *options, relay_endpoint *endpoint,
                                txf_error *error)
{
    *endpoint = parse_endpoint(table, operand);
    if (!endpoint->info) {
        endpoint_list list = list_endpoints(table, OPTION_GROUP_GENERAL);
        return TXF_FAIL(error, TXF_ERROR_INVALID, "\"%.300s\" is not a %s; the %ss are %s", operand,
                        table->role, table->role, list.text);
    }
    if (strcmp(operand, "share:") == 0)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "a share requires a name, such as share:game");
    if (endpoint->info->requires_size && !options->size.width)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "%s \"%s\" requires --size WxH", table->role,
                        operand);
    return check_option_groups(table, endpoint, options, error);
}

static txf_result parse_operands(const command_options *options, relay_endpoint *source,
                                 relay_endpoint *sink, txf_error *error)
{
    if (options->capture.monitor && options->capture.window)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "--monitor and --window are mutually exclusive");
    if (options->operand_count == 0) {
        endpoint_list list = list_endpoints(&source_table, OPTION_GROUP_GENERAL);
        return TXF_FAIL(error, TXF_ERROR_INVALID, "relay requires a source; the sources are %s",
                        list.text);
    }
    if (options->operand_count > 2)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "unexpected operand \"%.400s\"; relay accepts one source and one sink",
                        options->operands[2]);
    const char *sink_operand = options->operand_count > 1 ? options->operands[1] : "window";
    TXF_TRY(parse_operand(&source_table, options->operands[0], options, source, error));
    TXF_TRY(parse_operand(&sink_table, sink_operand, options, sink, error));
    if (sink->info->sink->properties.owns_stream && strcmp(source->operand, sink->operand) == 0)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "%.400s cannot be its own source", sink->operand);
    return TXF_OK;
}

/* A path that does not exist may be a misspelled keyword, so the message lists the sources. */
static txf_result check_source_exists(const relay_endpoint *source, txf_error *error)
{
    if (!source->info->matches_path || is_accessible(source->argument, R_OK) || errno != ENOENT)
        return TXF_OK;
    endpoint_list list = list_endpoints(&source_table, OPTION_GROUP_GENERAL);
    return TXF_FAIL(error, ERROR_IO, "no such file or directory \"%.350s\"; the sources are %s",
                    source->argument, list.text);
}

static int execute_relay(const command_options *options)
{
    txf_error error;
    relay_endpoint source;
    relay_endpoint sink;
    if (parse_operands(options, &source, &sink, &error) != TXF_OK)
        return report_usage_error("%s", error.message);
    if (check_source_exists(&source, &error) != TXF_OK)
        return report_failure(&error);
    txf_result result = check_relay_outputs(&source, &sink, options, &error);
    if (result != TXF_OK)
        return result == TXF_ERROR_INVALID ? report_usage_error("%s", error.message)
                                           : report_failure(&error);
    relay_session session;
    result = relay_session_open(&session, &source, &sink, options, &error);
    if (result == TXF_OK)
        result = run_relay_loop(&session, &error);
    result = finish_report(options->report_path, &session.stats, result, &error);
    relay_session_close(&session);
    return result == TXF_OK ? EXIT_SUCCESS : report_failure(&error);
}

const command_info relay_command = {
    .name = "relay",
    .synopsis = "SOURCE [SINK] [OPTION...]",
    .description = "transfers frames from SOURCE to SINK",
    .scope = OPTION_SCOPE_RELAY,
    .execute = execute_relay,
};
