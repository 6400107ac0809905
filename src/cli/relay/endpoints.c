#include "cli/relay/endpoints.h"

#include "cli/errors.h"
#include "cli/file_system.h"
#include "cli/image/image_file.h"
#include "util/arithmetic.h"

#include <string.h>

static bool is_not_directory(const char *path)
{
    return !is_directory(path);
}

/* A path that ends with a separator need not exist yet. */
static bool is_directory_path(const char *path)
{
    return (path[0] && !path[get_directory_length(path)]) || is_directory(path);
}

static bool is_png_path(const char *path)
{
    return has_extension(path, ".png");
}

/* The paths come last in each table, so that a file cannot shadow a keyword or a prefix. */
/* clang-format off */
static const endpoint_info sources[] = {
    {"screen", "this desktop, on X11, Wayland or Windows",
     .source = &screen_source_type, .accepted_options = OPTION_GROUP_SCREEN},
    {"x11:DISPLAY", "an X screen, such as x11::1",
     .source = &screen_source_type, .accepted_options = OPTION_GROUP_SCREEN},
    {"share:NAME", "the frames that another program publishes",
     .source = &share_source_type},
    {"scene", "a built-in animation",
     .source = &scene_source_type, .accepted_options = OPTION_GROUP_SIZE},
    {"-", "raw RGBA on standard input; requires --size",
     .source = &pipe_source_type, .accepted_options = OPTION_GROUP_SIZE, .requires_size = true,
     .storage = STORAGE_STANDARD_STREAM},
    {"FILE", "a PNG, JPEG or Netpbm image",
     .source = &files_source_type, .matches_path = is_not_directory, .storage = STORAGE_FILE},
    {"DIRECTORY", "its images, once, in natural order",
     .source = &files_source_type, .matches_path = is_directory, .storage = STORAGE_DIRECTORY},
};

static const endpoint_info sinks[] = {
    {"window", "the default; Escape quits, F11 toggles full screen, S shows statistics",
     .sink = &window_sink_type, .accepted_options = OPTION_GROUP_WINDOW},
    {"share:NAME", "publishes the frames to any number of other programs",
     .sink = &share_sink_type},
    {"-", "raw RGBA on standard output",
     .sink = &pipe_sink_type, .storage = STORAGE_STANDARD_STREAM},
    {"DIRECTORY/", "every frame, starting at 000001.png",
     .sink = &directory_sink_type, .matches_path = is_directory_path, .storage = STORAGE_DIRECTORY},
    {"FILE.png", "the last frame",
     .sink = &png_sink_type, .matches_path = is_png_path, .storage = STORAGE_FILE},
};
/* clang-format on */

const endpoint_table source_table = {"source", sources, TXF_COUNT(sources)};
const endpoint_table sink_table = {"sink", sinks, TXF_COUNT(sinks)};

static bool match_operand(const endpoint_info *info, const char *operand, const char **argument)
{
    if (info->matches_path) {
        *argument = operand;
        return info->matches_path(operand);
    }
    const char *colon = strchr(info->syntax, ':');
    if (!colon)
        return strcmp(operand, info->syntax) == 0;
    size_t prefix_length = (size_t)(colon - info->syntax) + 1;
    if (strncmp(operand, info->syntax, prefix_length) != 0)
        return false;
    *argument = operand + prefix_length;
    return true;
}

relay_endpoint parse_endpoint(const endpoint_table *table, const char *operand)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const char *argument = nullptr;
        if (match_operand(&table->rows[i], operand, &argument))
            return (relay_endpoint){operand, &table->rows[i], argument};
    }
    return (relay_endpoint){.operand = operand};
}

static bool accepts_options(const endpoint_info *info, option_group group)
{
    return group == OPTION_GROUP_GENERAL || info->accepted_options == group;
}

endpoint_list list_endpoints(const endpoint_table *table, option_group group)
{
    size_t item_count = 0;
    for (size_t i = 0; i < table->row_count; i++)
        item_count += accepts_options(&table->rows[i], group);
    endpoint_list list = {};
    for (size_t i = 0, item_index = 0; i < table->row_count; i++) {
        if (accepts_options(&table->rows[i], group))
            append_list_item(list.text, sizeof list.text, item_index++, item_count, "",
                             table->rows[i].syntax);
    }
    return list;
}

void print_endpoint_help(const endpoint_table *table)
{
    for (size_t i = 0; i < table->row_count; i++)
        print_help_row(table->rows[i].syntax, table->rows[i].description);
}
