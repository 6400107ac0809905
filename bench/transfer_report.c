#include "transfer_report.h"

#include "json_output.h"
#include "util/arithmetic.h"

#include <math.h>
#include <stdio.h>

/* The numeric members of `measurement`, in the order of the table. */
static const struct {
    const char *json_key, *heading;
    int width, precision;
    size_t offset;
} columns[] = {
    {"ms", "ms", 8, 3, offsetof(measurement, end_to_end_ms)},
    {"p95_ms", "p95 ms", 8, 3, offsetof(measurement, p95_ms)},
    {"passes_ms", "passes", 8, 3, offsetof(measurement, passes_ms)},
    {"send_ms", "send pass", 9, 3, offsetof(measurement, send_pass_ms)},
    {"send_call_ms", "send call", 9, 3, offsetof(measurement, send_call_ms)},
    {"acquire_call_ms", "acq. call", 9, 3, offsetof(measurement, acquire_call_ms)},
    {"first_ms", "first", 7, 1, offsetof(measurement, first_frame_ms)},
    {"fps", "fps", 6, 0, offsetof(measurement, fps)},
    {"cpu_ms", "cpu ms", 7, 2, offsetof(measurement, cpu_ms)},
    {"load_loss", "load loss", 9, 3, offsetof(measurement, load_loss)},
};

static double get_column_value(const measurement *result, size_t column_index)
{
    return *(const double *)((const char *)result + columns[column_index].offset);
}

void print_transfer_header(void)
{
    printf("%-8s %-6s %-6s %-18s %5s %-4s", "case", "from", "to", "method", "rate", "load");
    for (size_t i = 0; i < TXF_COUNT(columns); i++)
        printf(" %*s", columns[i].width, columns[i].heading);
    printf(" %9s %-5s %s\n", "bytes", "exact", "routes");
}

void print_transfer_row(const transfer_row *row)
{
    const measurement *result = row->result;
    printf("%-8s %-6s %-6s %-18s %5g %-4s", row->case_name, row->from_name, row->to_name,
           row->method_name, row->rate_hz, row->has_load ? "yes" : "no");
    for (size_t i = 0; i < TXF_COUNT(columns); i++) {
        double value = get_column_value(result, i);
        if (isnan(value))
            printf(" %*s", columns[i].width, "-");
        else
            printf(" %*.*f", columns[i].width, columns[i].precision, value);
    }
    printf(" %9.0f %-5s", result->transferred_bytes, result->is_exact ? "yes" : "NO");
    for (size_t i = 0; i < MAX_ROUTES; i++) {
        if (result->route_shares[i] > 0)
            printf(" %s %.0f%%", txf_route_name(get_route_at_index(i)),
                   100 * result->route_shares[i]);
    }
    putchar('\n');
}

static void add_route_shares(cJSON *json_row, const double *shares)
{
    size_t max_index = 0;
    for (size_t i = 0; i < MAX_ROUTES; i++)
        max_index = shares[i] > shares[max_index] ? i : max_index;
    if (shares[max_index] == 0)
        return;
    cJSON_AddStringToObject(json_row, "route", txf_route_name(get_route_at_index(max_index)));
    cJSON *routes = cJSON_AddObjectToObject(json_row, "routes");
    for (size_t i = 0; i < MAX_ROUTES; i++) {
        if (shares[i] > 0)
            add_rounded_number(routes, txf_route_name(get_route_at_index(i)), shares[i]);
    }
}

void add_transfer_json_row(cJSON *json_rows, const transfer_row *row)
{
    const measurement *result = row->result;
    cJSON *json_row = add_json_row(json_rows, row->case_name);
    cJSON_AddStringToObject(json_row, "from", row->from_name);
    cJSON_AddStringToObject(json_row, "to", row->to_name);
    cJSON_AddStringToObject(json_row, "method", row->method_name);
    cJSON_AddNumberToObject(json_row, "rate", row->rate_hz);
    cJSON_AddBoolToObject(json_row, "load", row->has_load);
    cJSON_AddNumberToObject(json_row, "frames", (double)result->frame_count);
    for (size_t i = 0; i < TXF_COUNT(columns); i++) {
        if (!isnan(get_column_value(result, i)))
            add_rounded_number(json_row, columns[i].json_key, get_column_value(result, i));
    }
    cJSON_AddNumberToObject(json_row, "bytes", round(result->transferred_bytes));
    cJSON_AddBoolToObject(json_row, "exact", result->is_exact);
    add_route_shares(json_row, result->route_shares);
}
