#include "options.h"

#include "subcommands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texferry/texferry.h>

bool parse_common_option(int code, const char *argument, common_options *options)
{
    switch (code) {
    case 'j':
        if (!options->json_rows)
            options->json_rows = cJSON_CreateArray();
        return true;
    case 'm':
        options->method_names = argument;
        return true;
    case 'c':
        options->case_names = argument;
        return true;
    default:
        return false;
    }
}

bool parse_size(const char *text, uint32_t *out_width, uint32_t *out_height)
{
    char *end = nullptr;
    unsigned long width = strtoul(text, &end, 10);
    unsigned long height = *end == 'x' ? strtoul(end + 1, &end, 10) : 0;
    *out_width = (uint32_t)width;
    *out_height = (uint32_t)height;
    return !*end && TXF_MIN(width, height) > 0 && TXF_MAX(width, height) <= TXF_MAX_SIZE;
}

bool advance_list_iterator(list_iterator *iterator)
{
    const char *item = iterator->remaining;
    if (!item)
        return false;
    int length = (int)strcspn(item, ",");
    snprintf(iterator->item, sizeof iterator->item, "%.*s", length, item);
    iterator->remaining = item[length] ? item + length + 1 : nullptr;
    return true;
}

void require_known_names(const char *option_name, const char *list, const char *const *known_names,
                         size_t known_count)
{
    for (list_iterator iterator = {.remaining = list}; advance_list_iterator(&iterator);) {
        bool is_known = false;
        for (size_t i = 0; i < known_count; i++)
            is_known |= strcmp(iterator.item, known_names[i]) == 0;
        if (is_known)
            continue;
        fprintf(stderr, "texferry-bench: unknown name \"%s\" in %s; the valid names are",
                iterator.item, option_name);
        for (size_t i = 0; i < known_count; i++)
            fprintf(stderr, " %s%c", known_names[i], i + 1 < known_count ? ',' : '\n');
        exit(EXIT_USAGE);
    }
}

bool is_selected(const char *list, const char *name)
{
    for (list_iterator iterator = {.remaining = list}; advance_list_iterator(&iterator);) {
        if (strcmp(iterator.item, name) == 0)
            return true;
    }
    return !list;
}
