/* texferry check: sends frames between every ordered pair of devices on every route, and
 * compares their pixels. */
#include "cli/commands/command.h"
#include "cli/device_list.h"
#include "cli/errors.h"
#include "cli/image_copy.h"
#include "cli/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int WIDTH = 1920;
constexpr int HEIGHT = 1080;
constexpr uint32_t PATTERN_COUNT = 2;
constexpr uint32_t WARM_UP_FRAME_COUNT = 3; /* One frame for each slot of the stream. */
constexpr uint32_t TIMED_FRAME_COUNT = 3;
constexpr uint32_t TIMEOUT_MS = 30'000;

typedef struct check_state {
    txf_device *cpu;
    txf_image *patterns[PATTERN_COUNT], *readback;
    txf_image *device_patterns[PATTERN_COUNT]; /* Copies of `patterns` on the sending device. */
    cJSON *json_rows;                          /* Null unless the output is JSON. */
    unsigned passed_count, failed_count, unsupported_count;
} check_state;

typedef struct route_result {
    bool is_supported, is_exact;
    double best_time_ms;
    txf_error error; /* Why the stream did not open, or why a transfer failed. */
} route_result;

/* The top third is the same for every `seed`, the middle third is a gradient, and the bottom
 * third is noise. */
static void fill_pattern(txf_image *image, uint32_t seed)
{
    uint32_t *pixels = txf_image_get_desc(image)->pixels;
    uint32_t noise = seed;
    for (uint32_t y = 0; y < HEIGHT; y++) {
        for (uint32_t x = 0; x < WIDTH; x++) {
            noise = (noise ^ noise >> 15) * 0x2C1B3C6DU + 1;
            uint32_t gradient = x * 0x00010201U + y * 0x01000100U + (y < HEIGHT / 3 ? 0 : seed);
            *pixels++ = y < 2 * HEIGHT / 3 ? gradient : noise;
        }
    }
}

static txf_result send_frames(check_state *state, txf_stream *stream, txf_device *to,
                              route_result *result)
{
    txf_error *error = &result->error;
    result->is_exact = true;
    result->best_time_ms = INFINITY;
    for (uint32_t i = 0; i < WARM_UP_FRAME_COUNT + TIMED_FRAME_COUNT; i++) {
        txf_frame frame;
        uint64_t start_ns = txf_now_ns();
        TXF_TRY(txf_stream_send(stream, state->device_patterns[i % PATTERN_COUNT], nullptr,
                                TIMEOUT_MS, error));
        TXF_TRY(txf_stream_acquire(stream, &frame, &(txf_acquire_options){.replace = true},
                                   TIMEOUT_MS, error));
        TXF_TRY(txf_device_finish(to, TIMEOUT_MS, error));
        if (i >= WARM_UP_FRAME_COUNT)
            result->best_time_ms =
                fmin(result->best_time_ms, (double)(txf_now_ns() - start_ns) / 1e6);
        TXF_TRY(txf_copy(state->readback, frame.image,
                         &(txf_copy_options){.routes = TXF_ROUTE_STAGED}, error));
        result->is_exact &= memcmp(txf_image_get_desc(state->readback)->pixels,
                                   txf_image_get_desc(state->patterns[i % PATTERN_COUNT])->pixels,
                                   sizeof(uint32_t) * WIDTH * HEIGHT) == 0;
    }
    return TXF_OK;
}

static void report_route(check_state *state, const char *from, const char *to, txf_route route,
                         const route_result *result)
{
    const char *message = result->error.code == TXF_OK ? nullptr : result->error.message;
    state->unsupported_count += !result->is_supported;
    state->passed_count += result->is_supported && result->is_exact;
    state->failed_count += result->is_supported && !result->is_exact;
    if (!state->json_rows) {
        printf("%-7s %-7s %-8s ", from, to, txf_route_name(route));
        if (message)
            printf("%s: %s\n", result->is_supported ? "FAILED" : "refused", message);
        else
            printf("%-7s %7.2f ms\n", result->is_exact ? "exact" : "WRONG", result->best_time_ms);
        fflush(stdout); /* The output then shows which route hung or crashed. */
        return;
    }
    cJSON *row = cJSON_CreateObject();
    cJSON_AddItemToArray(state->json_rows, row);
    cJSON_AddStringToObject(row, "from", from);
    cJSON_AddStringToObject(row, "to", to);
    cJSON_AddStringToObject(row, "route", txf_route_name(route));
    if (result->is_supported)
        cJSON_AddBoolToObject(row, "exact", result->is_exact);
    if (message)
        cJSON_AddStringToObject(row, result->is_supported ? "error" : "refused", message);
    else
        cJSON_AddNumberToObject(row, "ms", round(result->best_time_ms * 1e3) / 1e3);
}

static void check_route(check_state *state, txf_device *from, txf_device *to, txf_route route)
{
    route_result result = {};
    txf_stream *stream =
        txf_stream_open(&(txf_stream_desc){.from = from, .to = to, .routes = route}, &result.error);
    result.is_supported = stream != nullptr;
    if (stream && send_frames(state, stream, to, &result) != TXF_OK)
        result.is_exact = false;
    txf_stream_close(stream);
    report_route(state, txf_device_get_info(from)->name, txf_device_get_info(to)->name, route,
                 &result);
}

static txf_result upload_patterns(check_state *state, txf_device *from, txf_error *error)
{
    for (uint32_t i = 0; i < PATTERN_COUNT; i++)
        TXF_TRY(copy_to_device(&state->device_patterns[i], from, state->patterns[i],
                               TXF_FORMAT_RGBA8, error));
    return TXF_OK;
}

static void report_device_failure(check_state *state, const char *name, const txf_error *error)
{
    fprintf(stderr, "texferry: cannot check %s: %s\n", name, error->message);
    state->failed_count++;
}

static void check_sender(check_state *state, const char *name, txf_device *const *receivers,
                         size_t device_count)
{
    txf_error error;
    txf_device *from = txf_device_open(name, nullptr, &error);
    bool is_ready = from && upload_patterns(state, from, &error) == TXF_OK;
    if (!is_ready)
        report_device_failure(state, name, &error);
    for (size_t i = 0; is_ready && i < device_count; i++) {
        for (txf_route route = 1; receivers[i] && txf_route_name(route); route *= 2)
            check_route(state, from, receivers[i], route);
    }
    for (uint32_t i = 0; i < PATTERN_COUNT; i++) {
        txf_image_destroy(state->device_patterns[i]);
        state->device_patterns[i] = nullptr;
    }
    txf_device_close(from);
}

static void check_all_devices(check_state *state)
{
    size_t device_count = 0;
    const txf_device_info *devices = get_device_list(&device_count);
    txf_device *receivers[MAX_DEVICES] = {};
    for (size_t i = 0; i < device_count; i++) {
        txf_error error;
        receivers[i] =
            devices[i].problem[0] ? nullptr : txf_device_open(devices[i].name, nullptr, &error);
        if (!devices[i].problem[0] && !receivers[i])
            report_device_failure(state, devices[i].name, &error);
    }
    for (size_t i = 0; i < device_count; i++) {
        if (receivers[i])
            check_sender(state, devices[i].name, receivers, device_count);
    }
    for (size_t i = 0; i < device_count; i++)
        txf_device_close(receivers[i]);
}

static int execute_check(const command_options *options)
{
    bool use_json = options->use_json;
    txf_error error;
    txf_image_desc desc = {.width = WIDTH, .height = HEIGHT};
    check_state state = {.cpu = txf_device_open("cpu", nullptr, &error),
                         .json_rows = use_json ? cJSON_CreateArray() : nullptr};
    state.readback = txf_image_create(state.cpu, &desc, &error);
    for (uint32_t i = 0; i < PATTERN_COUNT; i++) {
        state.patterns[i] = state.readback ? txf_image_create(state.cpu, &desc, &error) : nullptr;
        if (!state.patterns[i])
            return report_failure(&error);
        fill_pattern(state.patterns[i], 0x11335577U * (i + 1));
    }
    if (!use_json)
        printf("%-7s %-7s %-8s pixels, and the best time for a %dx%d frame\n", "from", "to",
               "route", WIDTH, HEIGHT);
    check_all_devices(&state);
    if (use_json)
        write_json(state.json_rows, stdout);
    else
        printf("%u exact, %u wrong or failed, %u refused\n", state.passed_count, state.failed_count,
               state.unsupported_count);
    for (uint32_t i = 0; i < PATTERN_COUNT; i++)
        txf_image_destroy(state.patterns[i]);
    txf_image_destroy(state.readback);
    txf_device_close(state.cpu);
    return state.failed_count ? EXIT_FAILURE : EXIT_SUCCESS;
}

const command_info check_command = {
    .name = "check",
    .synopsis = "[--json]",
    .description = "tests every pair of devices on every route",
    .scope = OPTION_SCOPE_QUERY,
    .execute = execute_check,
};
