/* The output of the transfer benchmark, as a table or as JSON. */
#ifndef BENCH_TRANSFER_REPORT_H
#define BENCH_TRANSFER_REPORT_H

#include "measurement.h"

#include <cJSON.h>

typedef struct transfer_row {
    const char *case_name, *from_name, *to_name, *method_name;
    double rate_hz; /* 0 if frames were unthrottled. */
    bool has_load;
    const measurement *result;
} transfer_row;

void print_transfer_header(void);

void print_transfer_row(const transfer_row *row);

void add_transfer_json_row(cJSON *json_rows, const transfer_row *row);

#endif
