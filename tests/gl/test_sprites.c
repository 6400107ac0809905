/* Compares each sprite method with the reference and with the other methods, on each GL device. */
#include "gl/sprite_reference.h"
#include "sprites/method_selector.h"
#include "support/applications.h"
#include "support/gl_calls.h"

#include <math.h>
#include <stdlib.h>

constexpr int WIDTH = 203;
constexpr int HEIGHT = 117;
constexpr size_t PIXEL_COUNT = WIDTH * HEIGHT;
constexpr int TOLERANCE = 4; /* In steps of an 8-bit channel. */

enum {
    CELL_DISC,    /* A white disc on transparent black. */
    CELL_RED,     /* A red square, which has green around it in its image. */
    CELL_PATTERN, /* Translucent colours, in a separate image. */
    CELL_COUNT
};

typedef struct sprite_fixture {
    txf_device *device;
    txf_sprites *sprites;
    txf_image *target;
    test_image cells[CELL_COUNT];
    test_image background; /* The contents of `target` before a draw. */
    test_image actual;     /* The contents that read_target last found. */
} sprite_fixture;

static void create_cells(test_image *cells)
{
    cells[CELL_DISC] = test_image_create(16, 16, 0);
    for (int y = 0; y < 16; y++) {
        for (int x = 0; x < 16; x++)
            cells[CELL_DISC].pixels[16 * y + x] = hypot(x - 7.5, y - 7.5) < 7 ? UINT32_MAX : 0;
    }
    cells[CELL_RED] = test_image_create(4, 4, 0);
    for (uint32_t i = 0; i < 4 * 4; i++)
        cells[CELL_RED].pixels[i] = 0xFF0000FF;
    cells[CELL_PATTERN] = test_image_create(7, 5, 0);
    for (uint32_t i = 0; i < 7 * 5; i++)
        cells[CELL_PATTERN].pixels[i] = 0xC0000000U | i * 0x1F0743U;
}

static sprite_fixture open_fixture(txf_device *device)
{
    sprite_fixture fixture = {device, txf_sprites_create(device, &error),
                              .background = test_image_create(WIDTH, HEIGHT, 1),
                              .actual = test_image_create(WIDTH, HEIGHT, 2)};
    create_cells(fixture.cells);
    test_image atlas = test_image_create(24, 18, 0);
    for (int i = 0; i < 24 * 18; i++)
        atlas.pixels[i] = 0xFF00FF00;
    test_image_paste(atlas, 1, 1, fixture.cells[CELL_DISC], (txf_rect){0, 0, 16, 16});
    test_image_paste(atlas, 18, 3, fixture.cells[CELL_RED], (txf_rect){0, 0, 4, 4});
    txf_image *atlas_image = upload_test_image(device, atlas, TXF_FORMAT_RGBA8);
    txf_image *pattern_image =
        upload_test_image(cpu, fixture.cells[CELL_PATTERN], TXF_FORMAT_BGRA8);
    txf_cell cells[] = {[CELL_DISC] = {atlas_image, .rect = {1, 1, 16, 16}},
                        [CELL_RED] = {atlas_image, .rect = {18, 3, 4, 4}},
                        [CELL_PATTERN] = {.image = pattern_image}};
    ASSERT_OK(txf_sprites_set_cells(fixture.sprites, cells, CELL_COUNT, &error));
    txf_image_destroy(atlas_image);
    txf_image_destroy(pattern_image);
    test_image_free(atlas);
    fixture.target = upload_test_image(device, fixture.background, TXF_FORMAT_RGBA8);
    return fixture;
}

static void close_fixture(sprite_fixture *fixture)
{
    txf_sprites_destroy(fixture->sprites);
    txf_image_destroy(fixture->target);
    for (int i = 0; i < CELL_COUNT; i++)
        test_image_free(fixture->cells[i]);
    test_image_free(fixture->background);
    test_image_free(fixture->actual);
}

static void read_target(const sprite_fixture *fixture)
{
    txf_image_desc desc = {WIDTH, HEIGHT, .pixels = fixture->actual.pixels};
    txf_image *cpu_image = txf_image_create(cpu, &desc, &error);
    ASSERT_OK(txf_copy(cpu_image, fixture->target, nullptr, &error));
    txf_image_destroy(cpu_image);
}

static bool has_method(const sprite_fixture *fixture, txf_sprite_method method)
{
    static const uint32_t required_features[] = {[TXF_SPRITES_INSTANCED] = TXF_GL_INSTANCING,
                                                 [TXF_SPRITES_TILED] = TXF_GL_COMPUTE};
    uint32_t features = txf_gl_get_report(fixture->device)->features;
    return (features & required_features[method]) == required_features[method];
}

/* Each method's result must be within `tolerance` of the reference and of every other method's. */
static void expect_methods_match(const sprite_fixture *fixture, txf_sprite_draw draw, int tolerance)
{
    constexpr size_t METHOD_COUNT = TXF_SPRITES_TILED + 1;
    test_image results[1 + METHOD_COUNT] = {test_image_clone(fixture->background, false, false)};
    size_t result_count = 1;
    draw_reference_sprites(results[0], fixture->cells, CELL_COUNT, &draw);
    draw.target = fixture->target;
    for (draw.method = 0; txf_sprite_method_name(draw.method); draw.method++) {
        fill_image(fixture->target, fixture->background);
        txf_result result = txf_sprites_draw(fixture->sprites, &draw, &error);
        ASSERT(result == (has_method(fixture, draw.method) ? TXF_OK : TXF_ERROR_UNSUPPORTED));
        if (result != TXF_OK)
            continue;
        read_target(fixture);
        for (size_t i = 0; i < result_count; i++) {
            int difference = get_max_difference(fixture->actual, results[i]);
            if (difference > tolerance)
                FAIL("method %s differs by %d from result %zu (0 is the reference); tolerance=%d",
                     txf_sprite_method_name(draw.method), difference, i, tolerance);
        }
        results[result_count++] = test_image_clone(fixture->actual, false, false);
    }
    for (size_t i = 0; i < result_count; i++)
        test_image_free(results[i]);
}

/* Draws once over the background, and compares the result with `expected`. */
static void expect_draw_result(const sprite_fixture *fixture, const txf_sprite_draw *draw,
                               test_image expected)
{
    fill_image(fixture->target, fixture->background);
    ASSERT_OK(txf_sprites_draw(fixture->sprites, draw, &error));
    read_target(fixture);
    ASSERT(get_max_difference(fixture->actual, expected) <= TOLERANCE);
}

static float get_random_float(uint64_t *seed, float min, float max)
{
    return min + (max - min) * (float)get_random_below(seed, 1 << 20) / (1 << 20);
}

static txf_sprite *create_random_sprites(size_t sprite_count, uint64_t seed, uint32_t min_alpha,
                                         uint32_t max_alpha)
{
    txf_sprite *sprites = calloc(sprite_count, sizeof *sprites);
    ASSERT(sprites);
    for (size_t i = 0; i < sprite_count; i++) {
        txf_sprite *sprite = &sprites[i];
        sprite->x = get_random_float(&seed, -20, WIDTH + 20);
        sprite->y = get_random_float(&seed, -20, HEIGHT + 20);
        sprite->width = get_random_float(&seed, -20, 50);
        sprite->height = get_random_float(&seed, 0.3F, 40);
        sprite->rotation = i % 3 ? get_random_float(&seed, -20, 20) : 0;
        sprite->cell = get_random_below(&seed, CELL_COUNT);
        for (int channel = 0; channel < 3; channel++)
            sprite->colour[channel] = (uint8_t)get_random_below(&seed, 256);
        sprite->colour[3] =
            (uint8_t)(min_alpha + get_random_below(&seed, max_alpha - min_alpha + 1));
    }
    return sprites;
}

static void test_random_scenes_match_reference(const test_case *test)
{
    sprite_fixture fixture = open_fixture(test->from->source);
    txf_sprite *sprites = create_random_sprites(3000, 1, 64, 255);
    txf_sprite *translucent = create_random_sprites(3000, 2, 64, 64);
    const txf_sprite_draw draws[] = {
        {.count = 500, .sprites = sprites},
        {.count = 3000, .sprites = sprites, .camera = {0.9F, 0.3F, -0.1F, 1.2F, 9, -30}},
        {.count = 300, .sprites = sprites, .additive = true},
        {.count = 12, .sprites = sprites, .nearest = true},
        {.count = 3000, .sprites = translucent},
    };
    for (size_t i = 0; i < TXF_COUNT(draws); i++)
        expect_methods_match(&fixture, draws[i], TOLERANCE);
    free(translucent);
    free(sprites);
    close_fixture(&fixture);
}

/* Repeated blending into 8 bits has a rounding error of up to half a step divided by alpha. The
 * tiled method accumulates in floating point, and does not. */
static void test_low_alpha_error_is_bounded(const test_case *test)
{
    sprite_fixture fixture = open_fixture(test->from->source);
    for (uint32_t alpha = 4; alpha < 64; alpha *= 4) {
        txf_sprite *sprites = create_random_sprites(4000, alpha, alpha, alpha);
        expect_methods_match(&fixture, (txf_sprite_draw){.count = 4000, .sprites = sprites},
                             (int)(256 / alpha));
        free(sprites);
    }
    close_fixture(&fixture);
}

static void test_filtering_has_no_bleeding_or_dark_fringes(const test_case *test)
{
    sprite_fixture fixture = open_fixture(test->from->source);
    txf_sprite red = {50.5F, 50.5F, 61, 47, 0.2F, CELL_RED, .colour = {255, 255, 255, 255}};
    memset(fixture.background.pixels, 0, sizeof(uint32_t) * PIXEL_COUNT);
    expect_methods_match(&fixture, (txf_sprite_draw){.count = 1, .sprites = &red}, 2);
    for (size_t i = 0; i < PIXEL_COUNT; i++) /* No green appears on black. */
        ASSERT((fixture.actual.pixels[i] & 0xFF00) == 0);

    txf_sprite disc = {150.5F, 60.5F, 77, 77, 0, CELL_DISC, .colour = {255, 255, 255, 255}};
    memset(fixture.background.pixels, 0xFF, sizeof(uint32_t) * PIXEL_COUNT);
    expect_methods_match(&fixture, (txf_sprite_draw){.count = 1, .sprites = &disc}, 2);
    for (size_t i = 0; i < PIXEL_COUNT; i++) /* White on white stays white. */
        ASSERT((fixture.actual.pixels[i] & 0xFEFEFE) == 0xFEFEFE);

    txf_sprite aligned = {20.5F, 30, 28, 15, 0, CELL_PATTERN, .colour = {255, 255, 255, 255}};
    expect_methods_match(&fixture,
                         (txf_sprite_draw){.count = 1, .sprites = &aligned, .nearest = true}, 1);
    close_fixture(&fixture);
}

static void test_invalid_sprite_affects_no_other(const test_case *test)
{
    static const float values[] = {NAN, INFINITY, -INFINITY, 3e38F, -1e12F, 0};
    sprite_fixture fixture = open_fixture(test->from->source);
    txf_sprite *sprites = create_random_sprites(200, 3, 128, 255);
    /* Each value is stored in each of x, y, width and height. */
    for (size_t i = 0; i < 4 * TXF_COUNT(values); i++)
        memcpy((char *)&sprites[5 * i] + i / TXF_COUNT(values) * sizeof(float),
               &values[i % TXF_COUNT(values)], sizeof(float));
    sprites[150].rotation = NAN;
    sprites[151].cell = CELL_COUNT;
    sprites[152].cell = UINT32_MAX;
    sprites[1] = (txf_sprite){0, 0, 9000, 9000, 1, CELL_RED, .colour = {9, 255, 255, 99}};
    expect_methods_match(&fixture, (txf_sprite_draw){.count = 200, .sprites = sprites}, TOLERANCE);
    free(sprites);
    close_fixture(&fixture);
}

/* Only the sprites at the boundaries of batches are on screen, each at a separate position. */
static void test_large_draw_drops_no_sprite(const test_case *test)
{
    constexpr size_t SPRITE_COUNT = TXF_MAX_SPRITES_PER_CHUNK + 4099;
    sprite_fixture fixture = open_fixture(test->from->source);
    float (*positions)[2] = calloc(SPRITE_COUNT, sizeof *positions);
    ASSERT(positions);
    size_t visible_count = 0;
    for (size_t i = 0; i < SPRITE_COUNT; i++) {
        bool is_at_boundary = (i + 1) % 4096 < 2 || i == SPRITE_COUNT - 1;
        size_t row = visible_count / 40;
        positions[i][0] = is_at_boundary ? (float)(visible_count++ % 40) * 5 + 2 : -500;
        positions[i][1] = (float)row * 5 + 2;
    }
    txf_sprite prototype = {
        .width = 4, .height = 4, .cell = CELL_RED, .colour = {255, 255, 255, 160}};
    txf_sprite_draw draw = {.count = SPRITE_COUNT, .sprites = positions, .alike = &prototype};
    expect_methods_match(&fixture, draw, 1);
    free(positions);
    close_fixture(&fixture);
}

/* All the sprites are in one tile. The first is at the back, but none of the others covers it. */
static void test_occlusion_culling_keeps_visible_sprite(const test_case *test)
{
    constexpr size_t SPRITE_COUNT = 90000;
    sprite_fixture fixture = open_fixture(test->from->source);
    txf_sprite *sprites = calloc(SPRITE_COUNT, sizeof *sprites);
    ASSERT(sprites);
    for (size_t i = 0; i < SPRITE_COUNT; i++)
        sprites[i] =
            (txf_sprite){i ? 3 : 12, 8, 2, 2, .cell = CELL_RED, .colour = {255, 255, 255, 255}};
    expect_methods_match(&fixture, (txf_sprite_draw){.count = SPRITE_COUNT, .sprites = sprites}, 1);
    free(sprites);
    close_fixture(&fixture);
}

static void test_timed_draws_preserve_order(const test_case *test)
{
    sprite_fixture fixture = open_fixture(test->from->source);
    txf_sprite *sprites = create_random_sprites(17000, 4, 64, 255);
    test_image expected = test_image_clone(fixture.background, false, false);
    txf_sprite_draw draw = {fixture.target, .count = 17000, .sprites = sprites,
                            .camera = {4, 0, 0, 4, -300, -200}};
    draw_reference_sprites(expected, fixture.cells, CELL_COUNT, &draw);
    for (int i = 0; i < 6; i++)
        expect_draw_result(&fixture, &draw, expected);
    test_image_free(expected);
    free(sprites);
    close_fixture(&fixture);
}

/* Simulates 200 draws on a GPU with these costs for each sprite. Returns how many were tiled. */
static int count_tiled_draws(size_t sprite_count, uint64_t instanced_ns, uint64_t tiled_ns)
{
    txf_timing_stats stats = {};
    int tiled_draw_count = 0;
    for (int i = 0; i < 200; i++) {
        txf_method_selection selection = txf_select_sprite_method(&stats, sprite_count);
        tiled_draw_count += selection.prefers_tiled;
        if (!selection.is_timed)
            continue;
        size_t instanced_count =
            txf_timing_get_instanced_count(&stats, sprite_count, selection.prefers_tiled);
        size_t tiled_count = sprite_count - instanced_count;
        uint64_t middle_ns = instanced_count * instanced_ns;
        txf_timing_set_pending(&stats, instanced_count, tiled_count);
        txf_timing_record(&stats, (uint64_t[]){0, middle_ns, middle_ns + tiled_count * tiled_ns});
    }
    return tiled_draw_count;
}

static void test_selector_converges_on_faster_method(const test_case *)
{
    ASSERT(count_tiled_draws(100'000, 100, 10) == 200);
    ASSERT(count_tiled_draws(100'000, 10, 100) <= 3);
    ASSERT(count_tiled_draws(10'000, 100, 10) >= 195); /* This count starts with instancing. */
    ASSERT(count_tiled_draws(100, 100, 10) == 0);      /* This draw is too short to improve. */
}

typedef struct draw_state {
    GLint values[16][4];
} draw_state;

static draw_state query_draw_state(void)
{
    static const GLenum names[] = {GL_BLEND,
                                   GL_DEPTH_TEST,
                                   GL_CULL_FACE,
                                   GL_SCISSOR_TEST,
                                   GL_BLEND_SRC_RGB,
                                   GL_BLEND_DST_ALPHA,
                                   GL_BLEND_EQUATION_RGB,
                                   GL_ACTIVE_TEXTURE,
                                   GL_CURRENT_PROGRAM,
                                   GL_ARRAY_BUFFER_BINDING,
                                   GL_ELEMENT_ARRAY_BUFFER_BINDING,
                                   GL_FRAMEBUFFER_BINDING,
                                   GL_TEXTURE_BINDING_2D,
                                   GL_POLYGON_MODE,
                                   GL_VIEWPORT};
    draw_state state = {};
    for (size_t i = 0; i < TXF_COUNT(names); i++)
        glGetIntegerv(names[i], state.values[i]);
    GLint *attribute = state.values[TXF_COUNT(names)];
    glGetVertexAttribiv(1, GL_VERTEX_ATTRIB_ARRAY_ENABLED, &attribute[0]);
    glGetVertexAttribiv(1, GL_VERTEX_ATTRIB_ARRAY_STRIDE, &attribute[1]);
    return state;
}

constexpr int VIEWPORT_X = 10;
constexpr int VIEWPORT_Y = 7;

/* Binds a framebuffer of `texture`, and sets state that would corrupt a draw. */
static void set_application_draw_state(GLuint texture, bool has_indexed_state)
{
    glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, 24, nullptr);
    glEnableVertexAttribArray(1);
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glViewport(VIEWPORT_X, VIEWPORT_Y, WIDTH - VIEWPORT_X, HEIGHT - VIEWPORT_Y);
    glEnable(GL_CULL_FACE);
    glEnable(GL_DEPTH_TEST);
    glBlendEquation(GL_FUNC_SUBTRACT);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glEnable(GL_CLIP_DISTANCE0);
    if (has_indexed_state) {
        glEnable(GL_PRIMITIVE_RESTART);
        glEnablei(GL_BLEND, 1);
        glBlendFunci(1, GL_ONE, GL_DST_COLOR);
        glViewportIndexedf(1, 1, 2, 3, 4);
    }
    glActiveTexture(GL_TEXTURE1);
}

static void expect_indexed_state_unchanged(void)
{
    GLint viewport[4];
    GLint blend_factor = 0;
    glGetIntegeri_v(GL_VIEWPORT, 1, viewport);
    glGetIntegeri_v(GL_BLEND_DST_RGB, 1, &blend_factor);
    ASSERT(viewport[3] == 4 && blend_factor == GL_DST_COLOR && glIsEnabledi(GL_BLEND, 1));
}

static void test_draws_from_buffer_to_bound_framebuffer(const test_case *)
{
    gl_application application;
    ASSERT(gl_application_open(&application, GL_APPLICATION_HEADLESS));
    sprite_fixture fixture = open_fixture(gl_application_adopt(&application));
    txf_sprite *sprites = create_random_sprites(300, 5, 64, 255);
    txf_sprite_draw draw = {.count = 299, .offset = sizeof *sprites};
    glGenBuffers(1, &draw.buffer);
    glBindBuffer(GL_ARRAY_BUFFER, draw.buffer);
    glBufferData(GL_ARRAY_BUFFER, 300 * sizeof *sprites, sprites, GL_STATIC_DRAW);
    bool has_indexed_state = txf_gl_get_report(fixture.device)->version >= 41;
    set_application_draw_state(txf_gl_texture(fixture.target), has_indexed_state);
    draw_state before = query_draw_state();

    /* The framebuffer's rows run from bottom to top, and only the viewport may change. */
    test_image expected = test_image_clone(fixture.background, false, false);
    txf_sprite_draw flipped_draw = {
        .count = 299, .sprites = sprites + 1, .camera = {1, 0, 0, -1, VIEWPORT_X, HEIGHT}};
    draw_reference_sprites(expected, fixture.cells, CELL_COUNT, &flipped_draw);
    test_image_paste(expected, 0, 0, fixture.background, (txf_rect){0, 0, VIEWPORT_X, HEIGHT});
    test_image_paste(expected, 0, 0, fixture.background, (txf_rect){0, 0, WIDTH, VIEWPORT_Y});
    for (; txf_sprite_method_name(draw.method) && has_method(&fixture, draw.method); draw.method++)
        expect_draw_result(&fixture, &draw, expected);

    draw = (txf_sprite_draw){.clear = (float[]){0, 0, 0, 0}, .buffer = draw.buffer};
    ASSERT_OK(txf_sprites_draw(fixture.sprites, &draw, &error));
    read_target(&fixture);
    for (size_t y = VIEWPORT_Y; y < HEIGHT; y++)
        memset(expected.pixels + y * WIDTH + VIEWPORT_X, 0,
               (WIDTH - VIEWPORT_X) * sizeof(uint32_t));
    ASSERT(get_max_difference(fixture.actual, expected) == 0);
    if (has_indexed_state)
        expect_indexed_state_unchanged();

    draw = (txf_sprite_draw){.count = 301, .buffer = draw.buffer};
    ASSERT_ERROR(txf_sprites_draw(fixture.sprites, &draw, &error), TXF_ERROR_INVALID,
                 "too few for count=301");
    draw_state after = query_draw_state();
    assert_memory_equal(&before, &after, sizeof before);
    test_image_free(expected);
    free(sprites);
    close_fixture(&fixture);
    txf_device_close(fixture.device);
    gl_application_close(&application);
}

static void test_errors_name_invalid_argument(const test_case *test)
{
    ASSERT_ERROR(!txf_sprites_create(cpu, &error), TXF_ERROR_INVALID, "GL device");
    sprite_fixture fixture = open_fixture(test->from->source);
    txf_cell out_of_bounds = {fixture.target, .rect = {200, 0, 9, 9}};
    ASSERT_ERROR(txf_sprites_set_cells(fixture.sprites, &out_of_bounds, 1, &error),
                 TXF_ERROR_INVALID, "cell 0, 9x9 at 200,0");
    ASSERT_ERROR(txf_sprites_draw(fixture.sprites, &(txf_sprite_draw){.count = 1}, &error),
                 TXF_ERROR_INVALID, "`sprites` and `buffer`");

    txf_device *headless_device = txf_device_open("gl", nullptr, &error);
    txf_sprites *headless_sprites = txf_sprites_create(headless_device, &error);
    ASSERT_ERROR(txf_sprites_draw(headless_sprites, &(txf_sprite_draw){}, &error),
                 TXF_ERROR_INVALID, "`target`");
    txf_sprites_destroy(headless_sprites);
    txf_device_close(headless_device);

    /* The failed txf_sprites_set_cells must have kept the previous cells. */
    txf_sprite *sprites = create_random_sprites(20, 6, 255, 255);
    expect_methods_match(&fixture, (txf_sprite_draw){.count = 20, .sprites = sprites}, TOLERANCE);
    free(sprites);
    close_fixture(&fixture);
}

void register_sprite_tests(void)
{
    add_test("sprites/selector_converges_on_faster_method",
             test_selector_converges_on_faster_method, (test_case){});
    for (size_t i = 0; i < test_device_count; i++) {
        const test_device *device = &test_devices[i];
        const txf_gl_report *report = txf_gl_get_report(device->source);
        if (!device->is_unmodified || !report)
            continue;
        test_case test = {device, device, TXF_ROUTE_AUTO};
        add_test("sprites/random_scenes_match_reference", test_random_scenes_match_reference, test);
        add_test("sprites/low_alpha_error_is_bounded", test_low_alpha_error_is_bounded, test);
        add_test("sprites/filtering_has_no_bleeding_or_dark_fringes",
                 test_filtering_has_no_bleeding_or_dark_fringes, test);
        add_test("sprites/invalid_sprite_affects_no_other", test_invalid_sprite_affects_no_other,
                 test);
        add_test("sprites/large_draw_drops_no_sprite", test_large_draw_drops_no_sprite, test);
        add_test("sprites/timed_draws_preserve_order", test_timed_draws_preserve_order, test);
        add_test("sprites/occlusion_culling_keeps_visible_sprite",
                 test_occlusion_culling_keeps_visible_sprite, test);
        add_test("sprites/errors_name_invalid_argument", test_errors_name_invalid_argument, test);
        if (device == find_test_device(TXF_API_GL) && !report->es)
            add_test("sprites/draws_from_buffer_to_bound_framebuffer",
                     test_draws_from_buffer_to_bound_framebuffer, test);
    }
}
