/* The JSON file that --report names. It replaces only an earlier report or an empty file. */
#ifndef TXF_CLI_REPORT_H
#define TXF_CLI_REPORT_H

#include "cli/stats.h"

/* Fails if finish_report would, so that a command can fail before it does its work. */
[[nodiscard]] txf_result check_report_path(const char *path, txf_error *error);

/* Writes the report of a run that ended with `result`, unless `path` is null. Returns the first
 * failure, which `error` describes, and prints a second one. */
[[nodiscard]] txf_result finish_report(const char *path, const frame_stats *stats,
                                       txf_result result, txf_error *error);

#endif
