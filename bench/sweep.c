/* texferry-bench sweep: compares each use of texferry with a simple baseline or a fixed budget, and
 * lists the results by that ratio, worst first. */
#include "json_output.h"
#include "options.h"
#include "subcommands.h"
#include "sweep_cases.h"
#include "util/arithmetic.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    void (*measure)(sweep_state *sweep);
} cases[] = {
    {"sizes", measure_frame_sizes},
    {"formats", measure_formats},
    {"pairs", measure_software_device_pairs},
    {"share", measure_interprocess_stream},
    {"copies", measure_one_shot_copies},
    {"opening", measure_stream_opening},
    {"concurrency", measure_concurrent_streams},
    {"memory", measure_gpu_memory},
    {"waiting", measure_paced_stream},
    {"command", measure_commands},
};

static double get_ratio(const sweep_result *result)
{
    return result->value / result->baseline_value;
}

static int compare_ratios_descending(const void *a, const void *b)
{
    return (get_ratio(a) < get_ratio(b)) - (get_ratio(a) > get_ratio(b));
}

static void print_results_as_table(const sweep_state *sweep)
{
    for (size_t i = 0; i < sweep->result_count; i++) {
        const sweep_result *result = &sweep->results[i];
        printf("%7.2fx  %-40s %9.3f %-2s  against %9.3f for %s\n", get_ratio(result), result->name,
               result->value, result->unit, result->baseline_value, result->baseline_name);
    }
}

static void print_results_as_json(const sweep_state *sweep)
{
    cJSON *rows = cJSON_CreateArray();
    for (size_t i = 0; i < sweep->result_count; i++) {
        const sweep_result *result = &sweep->results[i];
        cJSON *row = add_json_row(rows, result->name);
        cJSON_AddStringToObject(row, "unit", result->unit);
        cJSON_AddNumberToObject(row, "value", result->value);
        cJSON_AddStringToObject(row, "baseline", result->baseline_name);
        cJSON_AddNumberToObject(row, "baseline_value", result->baseline_value);
    }
    print_and_delete_json(rows);
}

int run_sweep_benchmark(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, nullptr, 'j'},
        {"from", required_argument, nullptr, 'f'},
        {"to", required_argument, nullptr, 't'},
        {"cases", required_argument, nullptr, 'c'},
        {},
    };
    static sweep_state sweep = {.from_name = "vk", .to_name = "vk"};
    const char *case_names = nullptr;
    bool use_json = false;
    for (int code; (code = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
        switch (code) {
        case 'j':
            use_json = true;
            break;
        case 'f':
            sweep.from_name = optarg;
            break;
        case 't':
            sweep.to_name = optarg;
            break;
        case 'c':
            case_names = optarg;
            break;
        default:
            return EXIT_USAGE;
        }
    }
    if (argc - optind > 1)
        return EXIT_USAGE;
    REQUIRE_NAMES_IN_TABLE("--cases", case_names, cases);
    sweep.clip_directory = argv[optind];

    for (size_t i = 0; i < TXF_COUNT(cases); i++) {
        if (is_selected(case_names, cases[i].name))
            cases[i].measure(&sweep);
    }
    qsort(sweep.results, sweep.result_count, sizeof *sweep.results, compare_ratios_descending);
    if (use_json)
        print_results_as_json(&sweep);
    else
        print_results_as_table(&sweep);
    return EXIT_SUCCESS;
}
