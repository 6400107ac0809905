/* texferry-bench sprites: draws sprites from CPU memory, and times each frame from its clear until
 * the GPU has finished. */
#include "atlas.h"
#include "devices.h"
#include "fatal.h"
#include "json_output.h"
#include "options.h"
#include "sprites_sdl.h"
#include "subcommands.h"
#include "timing.h"
#include "util/arithmetic.h"

#include <GL/gl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texferry/gl.h>

constexpr int TARGET_WIDTH = 1920;
constexpr int TARGET_HEIGHT = 1080;

/* A method is a txf_sprite_method, or SDL_METHOD. */
constexpr int TEXFERRY_METHOD_COUNT = TXF_SPRITES_TILED + 1;
constexpr int SDL_METHOD = TEXFERRY_METHOD_COUNT;
constexpr int METHOD_COUNT = SDL_METHOD + 1;

/* `auto` needs this many frames to time the methods that it chooses from. */
constexpr int AUTO_WARM_UP_FRAME_COUNT = 5;
constexpr int ROUND_COUNT = 3;
constexpr int MAX_ROUND_FRAMES = 64;
constexpr double MAX_ROUND_MS = 60;

typedef struct sprite_case {
    const char *name;
    size_t sprite_count;
    float sprite_size; /* 0 gives each sprite its own size, rotation, cell and colour. */
    uint8_t alpha;
    float spread; /* The side of the square that contains the centres. 0 means the whole target. */
    bool is_additive;
} sprite_case;

static const sprite_case cases[] = {
    {"dense", 1'000'000, .sprite_size = 32, .alpha = 255},
    {"smoke", 1'000'000, .sprite_size = 32, .alpha = 64},
    {"tiny", 1'000'000, .sprite_size = 4, .alpha = 255},
    {"mixed", 200'000, .sprite_size = 0, .alpha = 255},
    {"few", 1'000, .sprite_size = 32, .alpha = 255},
    {"clump", 1'000'000, .sprite_size = 32, .alpha = 255, .spread = 64},
    {"additive", 1'000'000, .sprite_size = 32, .alpha = 8, .is_additive = true},
};

typedef struct sprite_benchmark {
    const char *device_name;
    size_t count_divisor;
    common_options options;
    txf_device *device;
    txf_sprites *renderers[TEXFERRY_METHOD_COUNT];
    sdl_sprites *sdl;
    txf_sprite prototype;
    txf_sprite_draw draw;
    void *sprite_arrays[2]; /* Consecutive frames alternate between these. */
    size_t frame_count;
    double last_frame_ms;
} sprite_benchmark;

/* Returns a value in [0, 1). */
static float generate_random_float(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (float)(*seed >> 40) * 0x1p-24F;
}

/* Returns an array of positions if the case's sprites share their attributes, or of txf_sprite. */
static void *generate_sprites(const sprite_case *scene, size_t sprite_count, uint64_t seed)
{
    size_t stride = scene->sprite_size > 0 ? 2 * sizeof(float) : sizeof(txf_sprite);
    float spread_x = scene->spread > 0 ? scene->spread : TARGET_WIDTH;
    float spread_y = scene->spread > 0 ? scene->spread : TARGET_HEIGHT;
    char *sprites = allocate_zeroed(sprite_count * stride);
    for (size_t i = 0; i < sprite_count; i++) {
        txf_sprite sprite = {.cell = (uint32_t)(i % ATLAS_CELL_COUNT),
                             .colour = {(uint8_t)(i * 37), (uint8_t)(i * 91), 255, 255}};
        sprite.x = TARGET_WIDTH / 2.0F + (generate_random_float(&seed) - 0.5F) * spread_x;
        sprite.y = TARGET_HEIGHT / 2.0F + (generate_random_float(&seed) - 0.5F) * spread_y;
        sprite.width = sprite.height = 8 + 120 * generate_random_float(&seed);
        sprite.rotation = 6.28F * generate_random_float(&seed);
        memcpy(sprites + i * stride, &sprite, stride);
    }
    return sprites;
}

static void time_texferry_draw(void *user)
{
    sprite_benchmark *benchmark = user;
    txf_sprites *renderer = benchmark->renderers[benchmark->draw.method];
    uint64_t start_ns = txf_now_ns();
    require_ok(txf_sprites_draw(renderer, &benchmark->draw, &last_error));
    glFinish();
    benchmark->last_frame_ms = (double)(txf_now_ns() - start_ns) / 1e6;
}

/* Returns the elapsed time in milliseconds. */
static double draw_frame(sprite_benchmark *benchmark, int method)
{
    benchmark->draw.sprites = benchmark->sprite_arrays[benchmark->frame_count++ % 2];
    if (method == SDL_METHOD) {
        uint64_t start_ns = txf_now_ns();
        sdl_sprites_draw(benchmark->sdl, &benchmark->draw);
        return (double)(txf_now_ns() - start_ns) / 1e6;
    }
    benchmark->draw.method = (txf_sprite_method)method;
    require_ok(txf_gl_call(benchmark->device, time_texferry_draw, benchmark, &last_error));
    return benchmark->last_frame_ms;
}

static const char *get_method_name(int method)
{
    return method == SDL_METHOD ? "sdl2" : txf_sprite_method_name((txf_sprite_method)method);
}

static bool should_run_method(const sprite_benchmark *benchmark, int method)
{
    static const uint32_t features_by_method[METHOD_COUNT] = {
        [TXF_SPRITES_INSTANCED] = TXF_GL_INSTANCING, [TXF_SPRITES_TILED] = TXF_GL_COMPUTE};
    uint32_t required_features = features_by_method[method];
    return is_selected(benchmark->options.method_names, get_method_name(method)) &&
           (method != SDL_METHOD || benchmark->sdl) &&
           (txf_gl_get_report(benchmark->device)->features & required_features) ==
               required_features;
}

static void report_result(const sprite_benchmark *benchmark, const sprite_case *scene, int method,
                          double median_ms)
{
    const char *chosen_method =
        method == TXF_SPRITES_AUTO
            ? txf_sprite_method_name(txf_sprites_last_method(benchmark->renderers[method]))
            : nullptr;
    if (!benchmark->options.json_rows) {
        printf("%-9s %8zu %-10s %9.3f %s\n", scene->name, benchmark->draw.count,
               get_method_name(method), median_ms, chosen_method ? chosen_method : "");
        fflush(stdout);
        return;
    }
    cJSON *row = add_json_row(benchmark->options.json_rows, scene->name);
    cJSON_AddStringToObject(row, "method", get_method_name(method));
    add_rounded_number(row, "ms", median_ms);
    cJSON_AddNumberToObject(row, "count", (double)benchmark->draw.count);
    if (chosen_method)
        cJSON_AddStringToObject(row, "used", chosen_method);
}

static void warm_up_method(sprite_benchmark *benchmark, int method)
{
    int frame_count = method == TXF_SPRITES_AUTO ? AUTO_WARM_UP_FRAME_COUNT : 1;
    for (int i = 0; i < frame_count; i++)
        draw_frame(benchmark, method);
}

/* The methods run in interleaved rounds, so that drift affects them equally. */
static void time_methods(sprite_benchmark *benchmark, const sprite_case *scene)
{
    double samples_ms[METHOD_COUNT][ROUND_COUNT * MAX_ROUND_FRAMES];
    size_t sample_counts[METHOD_COUNT] = {};
    for (int round_index = 0; round_index < ROUND_COUNT; round_index++) {
        for (int method = 0; method < METHOD_COUNT; method++) {
            if (!should_run_method(benchmark, method))
                continue;
            if (round_index == 0)
                warm_up_method(benchmark, method);
            double round_ms = 0;
            for (int i = 0; i < MAX_ROUND_FRAMES && round_ms < MAX_ROUND_MS; i++) {
                double frame_ms = draw_frame(benchmark, method);
                samples_ms[method][sample_counts[method]++] = frame_ms;
                round_ms += frame_ms;
            }
        }
    }
    for (int method = 0; method < METHOD_COUNT; method++) {
        if (sample_counts[method] > 0)
            report_result(benchmark, scene, method,
                          sort_and_get_median(samples_ms[method], sample_counts[method]));
    }
}

static void run_case(sprite_benchmark *benchmark, const sprite_case *scene)
{
    benchmark->prototype = (txf_sprite){.width = scene->sprite_size,
                                        .height = scene->sprite_size,
                                        .cell = ATLAS_DISC,
                                        .colour = {255, 120, 30, scene->alpha}};
    benchmark->draw.alike = scene->sprite_size > 0 ? &benchmark->prototype : nullptr;
    benchmark->draw.count = TXF_MAX(scene->sprite_count / benchmark->count_divisor, 1);
    benchmark->draw.additive = scene->is_additive;
    for (int i = 0; i < TEXFERRY_METHOD_COUNT; i++) {
        benchmark->renderers[i] = atlas_create_sprites(benchmark->device, &last_error);
        require(benchmark->renderers[i]);
    }
    benchmark->sprite_arrays[0] = generate_sprites(scene, benchmark->draw.count, 1);
    benchmark->sprite_arrays[1] = generate_sprites(scene, benchmark->draw.count, 2);
    time_methods(benchmark, scene);
    free(benchmark->sprite_arrays[0]);
    free(benchmark->sprite_arrays[1]);
    for (int i = 0; i < TEXFERRY_METHOD_COUNT; i++)
        txf_sprites_destroy(benchmark->renderers[i]);
}

static bool parse_options(int argc, char **argv, sprite_benchmark *benchmark)
{
    static const struct option options[] = {
        COMMON_OPTIONS,
        {"device", required_argument, nullptr, 'd'},
        {"divide", required_argument, nullptr, 'n'},
        {},
    };
    for (int code; (code = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
        switch (code) {
        case 'd':
            benchmark->device_name = optarg;
            break;
        case 'n':
            benchmark->count_divisor = strtoul(optarg, nullptr, 10);
            break;
        default:
            if (!parse_common_option(code, optarg, &benchmark->options))
                return false;
        }
    }
    return optind == argc && benchmark->count_divisor > 0;
}

int run_sprites_benchmark(int argc, char **argv)
{
    static const float black[] = {0, 0, 0, 1};
    sprite_benchmark benchmark = {.device_name = "gl", .count_divisor = 1, .draw.clear = black};
    if (!parse_options(argc, argv, &benchmark))
        return EXIT_USAGE;
    const char *method_names[METHOD_COUNT];
    for (int i = 0; i < METHOD_COUNT; i++)
        method_names[i] = get_method_name(i);
    require_known_names("--methods", benchmark.options.method_names, method_names, METHOD_COUNT);
    REQUIRE_NAMES_IN_TABLE("--cases", benchmark.options.case_names, cases);
    benchmark.device = open_device(benchmark.device_name);
    txf_image_desc target_desc = {.width = TARGET_WIDTH, .height = TARGET_HEIGHT};
    benchmark.draw.target = txf_image_create(benchmark.device, &target_desc, &last_error);
    require(benchmark.draw.target);
    fprintf(stderr, "texferry draws on %s\n", txf_device_get_info(benchmark.device)->model);
    if (is_selected(benchmark.options.method_names, "sdl2")) {
        benchmark.sdl = sdl_sprites_create(TARGET_WIDTH, TARGET_HEIGHT, &last_error);
        if (benchmark.sdl)
            fprintf(stderr, "sdl2 draws on %s\n", sdl_sprites_get_renderer_name());
        else
            fprintf(stderr, "skipped method sdl2: %s\n", last_error.message);
    }

    if (!benchmark.options.json_rows)
        printf("%-9s %8s %-10s %9s %s\n", "case", "count", "method", "ms", "used");
    for (size_t i = 0; i < TXF_COUNT(cases); i++) {
        if (is_selected(benchmark.options.case_names, cases[i].name))
            run_case(&benchmark, &cases[i]);
    }
    print_and_delete_json(benchmark.options.json_rows);

    txf_image_destroy(benchmark.draw.target);
    txf_device_close(benchmark.device);
    sdl_sprites_destroy(benchmark.sdl);
    return EXIT_SUCCESS;
}
