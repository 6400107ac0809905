#include "support/harness.h"
#include "support/runner.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int EXIT_USAGE = 2;

static const char usage[] =
    "usage: texferry-tests [--full] [--shard I/N] [--list] [PATTERN...]\n"
    "\n"
    "Runs the tests whose names match a shell pattern, or all tests.\n"
    "\n"
    "  --full       run every device pair, route and size, not the default subset\n"
    "  --shard I/N  run only part I of N, counting from 1\n"
    "  --list       print the names of the tests, and run none\n"
    "\n"
    "If TEXFERRY_TEST_ENVIRONMENT is set, a missing device or an unexpected skip is a failure.\n";

static void (*const register_functions[])(void) = {
    register_validation_tests,  register_error_tests,         register_quirk_tests,
    register_access_path_tests, register_packet_layout_tests, register_route_selector_tests,
    register_codec_tests,       register_stream_tests,
#ifdef _WIN32
    register_d3d11_tests,       register_duplication_tests,
#else
    register_share_tests, register_share_protocol_tests,       register_cycle_tests,         register_helper_device_tests,
#endif
    register_gl_tests,          register_gl_state_tests,      register_vulkan_tests,
    register_cuda_tests,        register_fake_cuda_tests,     register_gl_negotiation_tests,
    register_sprite_tests,      register_route_tests,         register_format_tests,
    register_pair_tests,        register_soak_tests,          register_fuzz_tests,
    register_fault_tests,
};

typedef struct test_options {
    test_selection selection;
    bool is_list_only;
} test_options;

static void parse_shard(const char *text, test_selection *selection)
{
    char *end = nullptr;
    long number = strtol(text, &end, 10);
    long count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end != '\0' || number < 1 || number > count) {
        fprintf(stderr, "invalid --shard \"%s\": expected I/N with 1 <= I <= N\n", text);
        exit(EXIT_USAGE);
    }
    selection->shard_index = (size_t)number - 1;
    selection->shard_count = (size_t)count;
}

static test_options parse_options(int argc, char **argv)
{
    static const struct option long_options[] = {{"full", no_argument, nullptr, 'f'},
                                                 {"shard", required_argument, nullptr, 's'},
                                                 {"list", no_argument, nullptr, 'l'},
                                                 {"help", no_argument, nullptr, 'h'},
                                                 {}};
    test_options options = {.selection.shard_count = 1};
    for (int option; (option = getopt_long(argc, argv, "", long_options, nullptr)) != -1;) {
        switch (option) {
        case 'f':
            options.selection.is_full = true;
            break;
        case 's':
            parse_shard(optarg, &options.selection);
            break;
        case 'l':
            options.is_list_only = true;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            fputs(usage, stderr);
            exit(EXIT_USAGE);
        }
    }
    options.selection.patterns = argv + optind;
    options.selection.pattern_count = (size_t)(argc - optind);
    if (options.selection.pattern_count > MAX_PATTERN_COUNT) {
        fprintf(stderr, "%zu patterns exceed the limit of %zu\n", options.selection.pattern_count,
                MAX_PATTERN_COUNT);
        exit(EXIT_USAGE);
    }
    return options;
}

/* A renamed test would otherwise drop out of a run silently. Returns the number reported. */
static size_t report_unmatched_patterns(const test_selection *selection)
{
    size_t unmatched_count = 0;
    for (size_t i = 0; i < selection->pattern_count; i++) {
        if (!has_pattern_matched(i)) {
            fprintf(stderr, "no test matches the pattern \"%s\"\n", selection->patterns[i]);
            unmatched_count++;
        }
    }
    return unmatched_count;
}

static void list_tests(void)
{
    size_t test_count = 0;
    const test_entry *entries = get_selected_tests(&test_count);
    for (size_t i = 0; i < test_count; i++)
        puts(entries[i].name);
}

int main(int argc, char **argv)
{
    test_options options = parse_options(argc, argv);
    const char *environment_name = getenv("TEXFERRY_TEST_ENVIRONMENT");
    const test_environment *environment =
        environment_name ? find_environment(environment_name) : nullptr;
    if (environment_name && !environment)
        return EXIT_USAGE;

    open_test_devices(!options.is_list_only);
    select_tests(&options.selection);
    for (size_t i = 0; i < TXF_COUNT(register_functions); i++)
        register_functions[i]();

    test_totals totals = {};
    if (options.is_list_only)
        list_tests();
    else
        totals = run_selected_tests(environment);
    totals.failed_count += report_unmatched_patterns(&options.selection);
    totals.failed_count += environment ? report_missing_devices(environment) : 0;
    close_test_devices();
    totals.failed_count += reset_driver_message_count() > 0;
    if (!options.is_list_only)
        printf("%zu passed, %zu failed, %zu skipped\n", totals.passed_count, totals.failed_count,
               totals.skipped_count);
    return totals.failed_count > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
