/* texferry-bench relay: black-box measurements of programs that copy one X screen to another. */
#include "child_process.h"
#include "json_output.h"
#include "options.h"
#include "os/clock.h"
#include "subcommands.h"
#include "timing.h"
#include "util/arithmetic.h"
#include "x11_fixture.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

constexpr size_t MAX_LATENCY_SAMPLES = 1024;
constexpr uint64_t STARTUP_TIMEOUT_NS = 10 * TXF_NS_PER_SECOND;
constexpr uint64_t FINAL_FRAME_TIMEOUT_NS = 2 * TXF_NS_PER_SECOND;
constexpr uint64_t LATENCY_TIMEOUT_NS = TXF_NS_PER_SECOND;

typedef struct relay_method {
    const char *name;
    /* A shell command that copies the display $FROM to $DISPLAY. $TEXFERRY is the path of the
     * texferry command, and $TO is the value of --to. */
    const char *command;
} relay_method;

#define GSTREAMER_COMMAND(use_damage)                                                              \
    "exec gst-launch-1.0 ximagesrc display-name=$FROM use-damage=" use_damage                      \
    " show-pointer=false ! video/x-raw,framerate=60/1 ! ximagesink sync=false"

static const relay_method methods[] = {
    {"none", "exec sleep 100000"},
    {"texferry", "exec \"$TEXFERRY\" relay x11:$FROM ${TO:+--to \"$TO\"}"},
    {"gstreamer", GSTREAMER_COMMAND("false")},
    {"gstreamer-damage", GSTREAMER_COMMAND("true")},
    {"ffplay",
     "SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0 exec ffplay -probesize 32 "
     "-fflags nobuffer -flags low_delay -framedrop -sync ext -vf setpts=0 -f x11grab "
     "-draw_mouse 0 -framerate 60 -video_size 1920x1080 -i $FROM"},
};

typedef struct relay_case {
    const char *name;
    void (*draw_step)(x11_fixture *fixture);
    uint64_t steps_per_second;
    bool counts_frames; /* Counting costs CPU time, which would distort a case with little load. */
    bool measures_latency; /* Otherwise it measures CPU load, using the members above. */
} relay_case;

static const relay_case cases[] = {
    {"still", .steps_per_second = 1},
    {"typing", .draw_step = x11_fixture_type_character, .steps_per_second = 10},
    {"scroll", .draw_step = x11_fixture_scroll_line, .steps_per_second = 60, .counts_frames = true},
    {"latency", .measures_latency = true},
};

typedef struct relay_benchmark {
    uint64_t seconds_per_case;
    common_options options;
    x11_fixture fixture;
    pid_t relay_pid;
} relay_benchmark;

static void sleep_until(uint64_t deadline_ns)
{
    struct timespec deadline = {(time_t)(deadline_ns / TXF_NS_PER_SECOND),
                                (long)(deadline_ns % TXF_NS_PER_SECOND)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, nullptr);
}

static double get_process_cpu_seconds(pid_t pid)
{
    clockid_t clock_id = 0;
    struct timespec cpu_time = {};
    if (clock_getcpuclockid(pid, &clock_id) == 0)
        clock_gettime(clock_id, &cpu_time);
    return (double)cpu_time.tv_sec + (double)cpu_time.tv_nsec / 1e9;
}

static void measure_cpu_load(relay_benchmark *benchmark, const relay_case *scene, cJSON *row)
{
    x11_fixture *fixture = &benchmark->fixture;
    struct {
        const char *key;
        pid_t pid;
        double start_cpu_seconds;
    } processes[] = {{"relay_cpu", .pid = benchmark->relay_pid},
                     {"source_cpu", .pid = fixture->source_pid},
                     {"destination_cpu", .pid = fixture->destination_pid}};
    uint32_t last_frame_number = fixture->frame_number;
    uint32_t frame_count = 0;
    if (scene->counts_frames)
        x11_fixture_start_damage_events(fixture);
    for (size_t i = 0; i < TXF_COUNT(processes); i++)
        processes[i].start_cpu_seconds = get_process_cpu_seconds(processes[i].pid);

    uint64_t start_ns = txf_now_ns();
    for (uint64_t step = 1; step <= scene->steps_per_second * benchmark->seconds_per_case; step++) {
        uint64_t next_step_ns = start_ns + step * TXF_NS_PER_SECOND / scene->steps_per_second;
        if (scene->draw_step)
            scene->draw_step(fixture);
        while (scene->counts_frames && txf_now_ns() < next_step_ns) {
            uint32_t frame_number = x11_fixture_wait_for_damage(fixture, next_step_ns);
            frame_count += frame_number > last_frame_number;
            last_frame_number = TXF_MAX(last_frame_number, frame_number);
        }
        sleep_until(next_step_ns);
    }
    double elapsed_seconds = (double)(txf_now_ns() - start_ns) / 1e9;

    double total_cores = 0;
    for (size_t i = 0; i < TXF_COUNT(processes); i++) {
        double cores =
            (get_process_cpu_seconds(processes[i].pid) - processes[i].start_cpu_seconds) /
            elapsed_seconds;
        cJSON_AddNumberToObject(row, processes[i].key, cores);
        total_cores += cores;
    }
    cJSON_AddNumberToObject(row, "cpu", total_cores);
    if (scene->counts_frames) {
        cJSON_AddNumberToObject(row, "fps", frame_count / elapsed_seconds);
        x11_fixture_stop_damage_events(fixture);
    }
}

static void measure_latency(relay_benchmark *benchmark, cJSON *row)
{
    x11_fixture *fixture = &benchmark->fixture;
    double samples_ms[MAX_LATENCY_SAMPLES];
    size_t sample_count = TXF_MIN(10 * benchmark->seconds_per_case, MAX_LATENCY_SAMPLES);
    x11_fixture_start_damage_events(fixture);
    for (size_t i = 0; i < sample_count; i++) {
        /* The jitter spreads the samples over all phases of a relay that polls at 60 Hz. */
        uint64_t jitter_ns = i * 2654435761U % 33'333'333;
        uint64_t pause_end_ns = txf_now_ns() + 50 * TXF_NS_PER_MS + jitter_ns;
        while (txf_now_ns() < pause_end_ns)
            x11_fixture_wait_for_damage(fixture, pause_end_ns);

        uint64_t start_ns = txf_now_ns();
        uint64_t deadline_ns = start_ns + LATENCY_TIMEOUT_NS;
        x11_fixture_advance_marker(fixture);
        while (x11_fixture_wait_for_damage(fixture, deadline_ns) != fixture->frame_number &&
               txf_now_ns() < deadline_ns)
            continue;
        samples_ms[i] = (double)(txf_now_ns() - start_ns) / 1e6;
    }
    x11_fixture_stop_damage_events(fixture);
    cJSON_AddNumberToObject(row, "ms", sort_and_get_median(samples_ms, sample_count));
    cJSON_AddNumberToObject(row, "max_ms", samples_ms[sample_count - 1]);
}

static bool wait_until_screens_match(x11_fixture *fixture, uint64_t timeout_ns)
{
    for (uint64_t deadline_ns = txf_now_ns() + timeout_ns; txf_now_ns() < deadline_ns;) {
        if (x11_fixture_screens_match(fixture))
            return true;
        txf_sleep_ns(200 * TXF_NS_PER_MS);
    }
    return false;
}

static void print_row_as_text(const cJSON *row)
{
    for (const cJSON *field = row->child; field; field = field->next) {
        if (cJSON_IsString(field))
            printf("%-17s", field->valuestring);
        else if (cJSON_IsNumber(field))
            printf("%s %.4g  ", field->string, field->valuedouble);
    }
    puts(cJSON_IsFalse(cJSON_GetObjectItem(row, "exact")) ? "PIXEL MISMATCH" : "");
}

static void run_method(relay_benchmark *benchmark, const relay_method *method)
{
    x11_fixture *fixture = &benchmark->fixture;
    /* The baseline copies nothing, and so measures the cost of drawing alone. */
    bool is_baseline = strcmp(method->name, "none") == 0;
    benchmark->relay_pid = spawn_process((const char *[]){"sh", "-c", method->command, nullptr},
                                         fixture->destination.name);
    bool has_started = is_baseline || wait_until_screens_match(fixture, STARTUP_TIMEOUT_NS);
    if (!has_started)
        fprintf(stderr, "skipped: %s did not show the source screen; check that it is installed\n",
                method->name);
    for (size_t i = 0; has_started && i < TXF_COUNT(cases); i++) {
        const relay_case *scene = &cases[i];
        if (!is_selected(benchmark->options.case_names, scene->name) ||
            (is_baseline && scene->measures_latency))
            continue;
        cJSON *row = cJSON_CreateObject();
        cJSON_AddStringToObject(row, "case", scene->name);
        cJSON_AddStringToObject(row, "method", method->name);
        sleep(1);
        if (scene->measures_latency)
            measure_latency(benchmark, row);
        else
            measure_cpu_load(benchmark, scene, row);
        if (!is_baseline)
            cJSON_AddBoolToObject(row, "exact",
                                  wait_until_screens_match(fixture, FINAL_FRAME_TIMEOUT_NS));
        if (benchmark->options.json_rows) {
            cJSON_AddItemToArray(benchmark->options.json_rows, row);
        } else {
            print_row_as_text(row);
            cJSON_Delete(row);
        }
    }
    terminate_process(benchmark->relay_pid);
    /* Change the source, so that this relay's last frame cannot be taken for the next relay's. */
    x11_fixture_advance_marker(fixture);
}

static bool parse_options(int argc, char **argv, relay_benchmark *benchmark)
{
    static const struct option options[] = {
        COMMON_OPTIONS,
        {"seconds", required_argument, nullptr, 's'},
        {"to", required_argument, nullptr, 't'},
        {},
    };
    unsetenv("TO");
    for (int code; (code = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
        switch (code) {
        case 's':
            benchmark->seconds_per_case = strtoul(optarg, nullptr, 10);
            break;
        case 't':
            setenv("TO", optarg, true);
            break;
        default:
            if (!parse_common_option(code, optarg, &benchmark->options))
                return false;
        }
    }
    return optind == argc && benchmark->seconds_per_case > 0;
}

int run_relay_benchmark(int argc, char **argv)
{
    relay_benchmark benchmark = {.seconds_per_case = 6};
    if (!parse_options(argc, argv, &benchmark))
        return EXIT_USAGE;
    REQUIRE_NAMES_IN_TABLE("--methods", benchmark.options.method_names, methods);
    REQUIRE_NAMES_IN_TABLE("--cases", benchmark.options.case_names, cases);
    export_texferry_path();
    x11_fixture_start(&benchmark.fixture);
    setenv("FROM", benchmark.fixture.source.name, true);
    unsetenv("WAYLAND_DISPLAY");
    for (size_t i = 0; i < TXF_COUNT(methods); i++) {
        if (is_selected(benchmark.options.method_names, methods[i].name))
            run_method(&benchmark, &methods[i]);
    }
    x11_fixture_stop(&benchmark.fixture);
    print_and_delete_json(benchmark.options.json_rows);
    return EXIT_SUCCESS;
}
