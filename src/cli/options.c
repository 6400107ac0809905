#include "cli/options.h"

#include "cli/errors.h"
#include "util/arithmetic.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long returns this plus the option's index in the table. It exceeds every character. */
constexpr int FIRST_OPTION_CODE = 256;

typedef struct option_info {
    const char *name;
    const char *value_name; /* Null if the option takes no value. */
    /* Stores `value` in `field`, the member of command_options at `field_offset`. */
    txf_result (*parse)(const char *value, void *field, txf_error *error);
    size_t field_offset;
    uint32_t scopes; /* A set of option_scope. */
    option_group group;
    const char *description;
    bool is_value_optional;
} option_info;

/* Reads decimal digits that end with `terminator`, and advances `*cursor` past the terminator.
 * Returns 0 if the text has any other form. */
static uint64_t read_integer(const char **cursor, char terminator)
{
    const char *text = *cursor;
    char *end = nullptr;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    *cursor = end + (*end != '\0');
    bool is_valid =
        isdigit((unsigned char)text[0]) && tolower((unsigned char)*end) == terminator && !errno;
    return is_valid ? value : 0;
}

static txf_result parse_flag(const char *, void *field, txf_error *)
{
    *(bool *)field = true;
    return TXF_OK;
}

static txf_result parse_string(const char *value, void *field, txf_error *)
{
    *(const char **)field = value;
    return TXF_OK;
}

static txf_result parse_routes(const char *value, void *field, txf_error *error)
{
    return txf_route_parse(value, field, error);
}

static txf_result parse_count(const char *value, void *field, txf_error *error)
{
    uint64_t *count = field;
    *count = read_integer(&value, '\0');
    return *count ? TXF_OK : TXF_FAIL(error, TXF_ERROR_INVALID, "expected a positive integer");
}

static bool is_in_range(double number)
{
    return number >= 0.001 && number <= 1e6;
}

static txf_result parse_rate(const char *value, void *field, txf_error *error)
{
    char *end = nullptr;
    double numerator = strtod(value, &end);
    double denominator = *end == '/' ? strtod(end + 1, &end) : 1;
    if (*end || denominator <= 0 || !is_in_range(numerator / denominator))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "expected a number from 0.001 to 1000000, such as 30, 29.97 or 30000/1001");
    *(double *)field = numerator / denominator;
    return TXF_OK;
}

static txf_result parse_seconds_as_ms(const char *value, void *field, txf_error *error)
{
    char *end = nullptr;
    double seconds = strtod(value, &end);
    if (*end || !is_in_range(seconds))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "expected a number from 0.001 to 1000000");
    *(uint32_t *)field = (uint32_t)(seconds * 1000);
    return TXF_OK;
}

static txf_result parse_size(const char *value, void *field, txf_error *error)
{
    uint64_t width = read_integer(&value, 'x');
    uint64_t height = read_integer(&value, '\0');
    if (width == 0 || height == 0 || width > TXF_MAX_SIZE || height > TXF_MAX_SIZE)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "expected WxH, such as 1920x1080, with width and height from 1 to %d",
                        TXF_MAX_SIZE);
    *(frame_size *)field = (frame_size){(uint32_t)width, (uint32_t)height};
    return TXF_OK;
}

static txf_result parse_region(const char *value, void *field, txf_error *error)
{
    static constexpr char terminators[] = {'x', '+', '+', '\0'};
    txf_rect *region = field;
    uint32_t *const components[] = {&region->width, &region->height, &region->x, &region->y};
    for (size_t i = 0; i < TXF_COUNT(components); i++) {
        bool is_zero_offset = i >= 2 && value[0] == '0' && value[1] == terminators[i];
        uint64_t number = read_integer(&value, terminators[i]);
        if (number > INT16_MAX || (number == 0 && !is_zero_offset))
            return TXF_FAIL(error, TXF_ERROR_INVALID, "expected WxH+X+Y, such as 800x600+100+0");
        *components[i] = (uint32_t)number;
    }
    return TXF_OK;
}

static txf_result parse_fullscreen(const char *value, void *field, txf_error *)
{
    txf_window_desc *window = field;
    window->fullscreen = true;
    window->monitor = value;
    return TXF_OK;
}

static txf_result parse_vsync(const char *value, void *field, txf_error *error)
{
    txf_window_desc *window = field;
    window->no_vsync = strcmp(value, "off") == 0;
    if (!window->no_vsync && strcmp(value, "on") != 0)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "expected on or off");
    return TXF_OK;
}

#define OPTION(option_name, value, parser, member, scope_set, group_name, text, ...)               \
    {.name = (option_name),                                                                        \
     .value_name = (value),                                                                        \
     .parse = (parser),                                                                            \
     .field_offset = offsetof(command_options, member),                                            \
     .scopes = (scope_set),                                                                        \
     .group = OPTION_GROUP_##group_name,                                                           \
     .description = (text),                                                                        \
     __VA_ARGS__}
#define QUERY OPTION_SCOPE_QUERY
#define RELAY OPTION_SCOPE_RELAY
#define RUN OPTION_SCOPE_RUN

/* clang-format off */
static const option_info option_table[] = {
    OPTION("json", nullptr, parse_flag, use_json, QUERY, GENERAL,
           "print JSON"),
    OPTION("from", "DEVICE", parse_string, from, RELAY | RUN, GENERAL,
           "the device that sends the frames"),
    OPTION("to", "DEVICE", parse_string, to, RELAY | RUN, GENERAL,
           "the device that receives the frames"),
    OPTION("share", "NAME", parse_string, share_name, RUN, GENERAL,
           "publish the frames as share:NAME"),
    OPTION("route", "NAMES", parse_routes, routes, RELAY, GENERAL,
           "any of shared,interop,peer,packed,tiles,staged (default: auto)"),
    OPTION("frames", "N", parse_count, frame_limit, RELAY, GENERAL,
           "stop after N frames"),
    OPTION("fps", "N", parse_rate, fps, RELAY, GENERAL,
           "at most N (or N/D) frames per second; from a screen to a pipe or files, exactly N"),
    OPTION("size", "WxH", parse_size, size, RELAY, SIZE,
           "the frame size of - and of scene (default for scene: 1280x720)"),
    OPTION("overwrite", nullptr, parse_flag, overwrite, RELAY, GENERAL,
           "replace an existing FILE.png, or all the frames in DIRECTORY/"),
    OPTION("report", "FILE", parse_string, report_path, RELAY | RUN, GENERAL,
           "write statistics to FILE as JSON"),
    OPTION("monitor", "NAME", parse_string, capture.monitor, RELAY, SCREEN,
           "capture one monitor, on X11 or Windows; texferry devices lists them"),
    OPTION("window", "ID|TITLE", parse_string, capture.window, RELAY, SCREEN,
           "capture one window, on X11"),
    OPTION("region", "WxH+X+Y", parse_region, capture.region, RELAY, SCREEN,
           "capture a rectangle"),
    OPTION("no-cursor", nullptr, parse_flag, capture.hide_cursor, RELAY, SCREEN,
           "omit the mouse cursor"),
    OPTION("ask", nullptr, parse_flag, capture.ask_again, RELAY, SCREEN,
           "on Wayland, show the selection dialog again"),
    OPTION("consent-timeout", "S", parse_seconds_as_ms, capture.consent_timeout_ms, RELAY, SCREEN,
           "wait S seconds for that dialog (default: 120)"),
    OPTION("fullscreen", "MONITOR", parse_fullscreen, window, RELAY, WINDOW,
           "fill a monitor", .is_value_optional = true),
    OPTION("vsync", "on|off", parse_vsync, window, RELAY, WINDOW,
           "wait for the display's refresh (default: on)"),
};
/* clang-format on */

/* Fills the zeroed array `long_options` for getopt_long. Returns the number of options in `scope`,
 * which does not count --help. */
static size_t list_long_options(option_scope scope, struct option *long_options)
{
    size_t option_count = 0;
    for (size_t i = 0; i < TXF_COUNT(option_table); i++) {
        const option_info *info = &option_table[i];
        int value_type = info->is_value_optional ? optional_argument : required_argument;
        if (info->scopes & scope)
            long_options[option_count++] =
                (struct option){info->name, info->value_name ? value_type : no_argument, nullptr,
                                FIRST_OPTION_CODE + (int)i};
    }
    long_options[option_count] = (struct option){"help", no_argument, nullptr, 'h'};
    return option_count;
}

static txf_result reject_argument(const char *command_name, const char *argument,
                                  const struct option *long_options, size_t option_count,
                                  txf_error *error)
{
    char names[256] = "";
    for (size_t i = 0; i < option_count; i++)
        append_list_item(names, sizeof names, i, option_count, "--", long_options[i].name);
    return TXF_FAIL(error, TXF_ERROR_INVALID, "%s accepts only %s, not %s", command_name, names,
                    argument);
}

static txf_result apply_option(const option_info *info, const char *value, command_options *options,
                               txf_error *error)
{
    txf_error cause;
    options->last_option_in_group[info->group] = info->name;
    if (info->parse(value, (char *)options + info->field_offset, &cause) != TXF_OK)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "invalid --%s \"%.200s\": %s", info->name, value,
                        cause.message);
    return TXF_OK;
}

txf_result parse_options(option_scope scope, int argc, char **argv, command_options *options,
                         txf_error *error)
{
    *options = (command_options){.operands = argv + 1, .operand_count = argc - 1};
    if (scope == OPTION_SCOPE_NONE)
        return TXF_OK;
    struct option long_options[TXF_COUNT(option_table) + 2] = {};
    size_t option_count = list_long_options(scope, long_options);
    /* "+" stops at the first operand, because the options after it belong to the program. */
    const char *short_options = scope == OPTION_SCOPE_RUN ? "+:h" : ":h";
    for (int code; (code = getopt_long(argc, argv, short_options, long_options, nullptr)) != -1;) {
        if (code == 'h') {
            options->show_help = true;
            return TXF_OK;
        }
        if (code == ':')
            return TXF_FAIL(error, TXF_ERROR_INVALID, "%s requires a value", argv[optind - 1]);
        if (code < FIRST_OPTION_CODE)
            return reject_argument(argv[0], argv[optind - 1], long_options, option_count, error);
        TXF_TRY(apply_option(&option_table[code - FIRST_OPTION_CODE], optarg, options, error));
    }
    if (scope == OPTION_SCOPE_QUERY && optind < argc)
        return reject_argument(argv[0], argv[optind], long_options, option_count, error);
    options->operands = argv + optind;
    options->operand_count = argc - optind;
    return TXF_OK;
}

void print_help_row(const char *syntax, const char *description)
{
    printf("  %-23s %s\n", syntax, description);
}

static void print_options(option_scope scope, option_group group)
{
    for (size_t i = 0; i < TXF_COUNT(option_table); i++) {
        const option_info *info = &option_table[i];
        if (!(info->scopes & scope) || info->group != group)
            continue;
        char syntax[64] = "";
        txf_append_text(syntax, sizeof syntax, "--%s", info->name);
        if (info->value_name)
            txf_append_text(syntax, sizeof syntax, info->is_value_optional ? "[=%s]" : " %s",
                            info->value_name);
        print_help_row(syntax, info->description);
    }
}

void print_option_help(void)
{
    puts("Options of devices and check:");
    print_options(OPTION_SCOPE_QUERY, OPTION_GROUP_GENERAL);
    puts("Options of relay:");
    print_options(OPTION_SCOPE_RELAY, OPTION_GROUP_GENERAL);
    print_options(OPTION_SCOPE_RELAY, OPTION_GROUP_SIZE);
    puts("Options of relay from a screen:");
    print_options(OPTION_SCOPE_RELAY, OPTION_GROUP_SCREEN);
    puts("Options of relay to a window:");
    print_options(OPTION_SCOPE_RELAY, OPTION_GROUP_WINDOW);
    puts("Options of run:");
    print_options(OPTION_SCOPE_RUN, OPTION_GROUP_GENERAL);
}
