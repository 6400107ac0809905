#include "cli/report.h"

#include "cli/atomic_file.h"
#include "cli/errors.h"
#include "cli/json.h"

constexpr size_t MAX_REPORT_SIZE = 16384;

static cJSON *create_report(const frame_stats *stats, const txf_error *failure)
{
    const txf_stream_stats *stream = &stats->stream;
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "from", stats->from_name);
    cJSON_AddStringToObject(root, "to", stats->to_name);
    cJSON_AddStringToObject(root, "route",
                            txf_route_name(stats->frame_count ? stats->last_route : stream->route));
    cJSON_AddNumberToObject(root, "frames", (double)stats->frame_count);
    cJSON_AddNumberToObject(root, "dropped", (double)stream->dropped);
    cJSON_AddNumberToObject(root, "missed", (double)stats_count_missed_frames(stats));
    cJSON_AddNumberToObject(root, "repeated", (double)stats->repeated_count);
    cJSON_AddNumberToObject(root, "bytes", (double)stream->bytes);
    cJSON_AddNumberToObject(root, "raw_bytes", (double)stream->raw_bytes);
    cJSON_AddNumberToObject(root, "cpu_copies", (double)stream->cpu_copies);
    cJSON *latency = cJSON_AddObjectToObject(root, "latency_ms");
    cJSON_AddNumberToObject(latency, "p50", stats_get_latency_quantile_ms(stats, 0.5));
    cJSON_AddNumberToObject(latency, "p99", stats_get_latency_quantile_ms(stats, 0.99));
    if (failure)
        cJSON_AddStringToObject(root, "error", failure->message);
    return root;
}

/* An empty file is accepted because scripts create the path with mktemp. */
static bool is_report_or_empty(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char text[MAX_REPORT_SIZE + 1];
    size_t size = fread(text, 1, MAX_REPORT_SIZE, file);
    bool is_complete = feof(file);
    fclose(file);
    if (!is_complete || size == 0)
        return is_complete;
    text[size] = '\0';
    cJSON *root = cJSON_ParseWithLengthOpts(text, size + 1, nullptr, true);
    bool is_report = cJSON_HasObjectItem(root, "route") && cJSON_HasObjectItem(root, "frames") &&
                     cJSON_HasObjectItem(root, "raw_bytes") &&
                     cJSON_HasObjectItem(root, "latency_ms");
    cJSON_Delete(root);
    return is_report;
}

static txf_result check_replaceable(const char *path, bool *may_replace, txf_error *error)
{
    bool is_special = is_special_file(path);
    *may_replace = is_special || path_exists(path);
    if (*may_replace && !is_special && !is_report_or_empty(path))
        return TXF_FAIL(error, ERROR_IO, "--report would overwrite %.400s, which is not a report",
                        path);
    return TXF_OK;
}

txf_result check_report_path(const char *path, txf_error *error)
{
    TXF_TRY(check_replaceable(path, &(bool){}, error));
    return atomic_file_check_writable(path, error);
}

static txf_result write_report_file(const char *path, const frame_stats *stats,
                                    const txf_error *failure, txf_error *error)
{
    bool may_replace = false;
    TXF_TRY(check_replaceable(path, &may_replace, error));
    atomic_file file;
    TXF_TRY(atomic_file_open(&file, path, may_replace, error));
    bool is_written = write_json(create_report(stats, failure), file.stream);
    return atomic_file_close(&file, is_written ? TXF_OK : TXF_OUT_OF_MEMORY(error), error);
}

txf_result finish_report(const char *path, const frame_stats *stats, txf_result result,
                         txf_error *error)
{
    if (!path)
        return result;
    if (result == TXF_OK)
        return write_report_file(path, stats, nullptr, error);
    txf_error report_error;
    if (write_report_file(path, stats, error, &report_error) != TXF_OK)
        report_failure(&report_error);
    return result;
}
