#include "json_output.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

cJSON *add_json_row(cJSON *rows, const char *case_name)
{
    cJSON *row = cJSON_CreateObject();
    cJSON_AddItemToArray(rows, row);
    cJSON_AddStringToObject(row, "case", case_name);
    return row;
}

void add_rounded_number(cJSON *row, const char *key, double value)
{
    cJSON_AddNumberToObject(row, key, round(value * 1e4) / 1e4);
}

void print_and_delete_json(cJSON *rows)
{
    char *text = rows ? cJSON_Print(rows) : nullptr;
    if (text)
        puts(text);
    free(text);
    cJSON_Delete(rows);
}
