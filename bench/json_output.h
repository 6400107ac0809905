/* The output of --json: an array with one object for each measurement. */
#ifndef BENCH_JSON_OUTPUT_H
#define BENCH_JSON_OUTPUT_H

#include <cJSON.h>

/* Appends an object whose "case" member is `case_name` to the array `rows`, and returns it. */
cJSON *add_json_row(cJSON *rows, const char *case_name);

/* Adds `value`, rounded to four decimal places, to `row`. */
void add_rounded_number(cJSON *row, const char *key, double value);

/* Prints `rows` to standard output and deletes it. Does nothing if `rows` is null. */
void print_and_delete_json(cJSON *rows);

#endif
