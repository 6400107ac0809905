/* An application sets as much state as it can to non-default values, uses the library, and then
 * compares every value that glGetIntegerv returns. */
#include "support/applications.h"
#include "support/gl_calls.h"
#include "support/test_image.h"

#include <stdlib.h>
#include <texferry/sprites.h>

constexpr GLenum NAME_COUNT = 0x9590; /* Mesa 22.3 crashes on a query of a higher name. */
constexpr size_t MAX_VALUES_PER_NAME = 1024;
constexpr uint32_t WIDTH = 70;
constexpr uint32_t HEIGHT = 21;

static bool contains_name(const GLenum *names, size_t name_count, GLenum name)
{
    for (size_t i = 0; i < name_count; i++) {
        if (names[i] == name)
            return true;
    }
    return false;
}

static void clear_gl_errors(void)
{
    while (glGetError() != GL_NO_ERROR)
        continue;
}

static void set_non_default_state(bool is_es)
{
    /* Capabilities after those of OpenGL 1 are listed, because some vendor-specific ones crash any
     * draw that is not set up for them. */
    static const GLenum capabilities[] = {GL_POLYGON_OFFSET_FILL,
                                          GL_SAMPLE_ALPHA_TO_COVERAGE,
                                          GL_SAMPLE_ALPHA_TO_ONE,
                                          GL_SAMPLE_COVERAGE,
                                          GL_SAMPLE_SHADING,
                                          GL_SAMPLE_MASK,
                                          GL_DEPTH_CLAMP,
                                          GL_PROGRAM_POINT_SIZE,
                                          GL_TEXTURE_CUBE_MAP_SEAMLESS,
                                          GL_RASTERIZER_DISCARD,
                                          GL_PRIMITIVE_RESTART,
                                          GL_PRIMITIVE_RESTART_FIXED_INDEX,
                                          GL_FRAMEBUFFER_SRGB,
                                          GL_COLOR_SUM,
                                          GL_TEXTURE_3D,
                                          GL_TEXTURE_CUBE_MAP};
    static const GLenum buffer_targets[] = {
        GL_ARRAY_BUFFER,      GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER,   GL_COPY_READ_BUFFER,
        GL_COPY_WRITE_BUFFER, GL_UNIFORM_BUFFER,    GL_SHADER_STORAGE_BUFFER, GL_QUERY_BUFFER};
    for (GLenum name = 0; name < NAME_COUNT; name++) {
        if (name <= GL_LIGHT7 || contains_name(capabilities, TXF_COUNT(capabilities), name))
            glEnable(name);
        /* NVIDIA applies byte swapping in ES, which does not define it or allow a query of it. */
        if (!is_es || (name != GL_PACK_SWAP_BYTES && name != GL_UNPACK_SWAP_BYTES))
            glPixelStorei(name, 8);
    }
    GLuint buffer = 0;
    GLuint framebuffer = 0;
    GLuint sampler = 0;
    glGenBuffers(1, &buffer);
    for (size_t i = 0; i < TXF_COUNT(buffer_targets); i++)
        glBindBuffer(buffer_targets[i], buffer);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenSamplers(1, &sampler);
    glBindSampler(0, sampler);
    glActiveTexture(GL_TEXTURE2);
    glViewport(3, 4, 5, 6);
    glScissor(1, 1, 1, 1);
    glColorMask(false, true, false, false);
    glStencilMask(5);
    glBlendFunc(GL_ZERO, GL_DST_COLOR);
    glClearColor(1, 0.5F, 0, 0.25F);
    glDepthFunc(GL_NEVER);
    clear_gl_errors();
}

/* Returns a hash of the values of each name. The caller frees it. */
static uint64_t *hash_all_state(void)
{
    static const GLenum volatile_names[] = {GL_TIMESTAMP,
                                            GL_VBO_FREE_MEMORY_ATI,
                                            GL_TEXTURE_FREE_MEMORY_ATI,
                                            GL_RENDERBUFFER_FREE_MEMORY_ATI,
                                            GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX,
                                            GL_GPU_MEMORY_INFO_EVICTION_COUNT_NVX,
                                            GL_GPU_MEMORY_INFO_EVICTED_MEMORY_NVX,
                                            GL_DEBUG_LOGGED_MESSAGES,
                                            GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH};
    uint64_t *hashes = calloc(NAME_COUNT, sizeof *hashes);
    ASSERT(hashes);
    for (GLenum name = 0; name < NAME_COUNT; name++) {
        GLint values[MAX_VALUES_PER_NAME] = {};
        if (!contains_name(volatile_names, TXF_COUNT(volatile_names), name))
            glGetIntegerv(name, values);
        for (size_t i = 0; i < 16; i++)
            hashes[name] = hashes[name] * 31 + (uint32_t)values[i];
    }
    clear_gl_errors();
    return hashes;
}

/* Draws one sprite that copies `expected` to `target`, with each method that the device has. */
static void draw_with_each_method(txf_device *device, txf_image *target, test_image expected)
{
    txf_image *cell = upload_test_image(device, expected, TXF_FORMAT_RGBA8);
    txf_sprites *sprites = txf_sprites_create(device, &error);
    txf_sprite sprite = {(float)WIDTH / 2, (float)HEIGHT / 2, WIDTH, HEIGHT,
                         .colour = {255, 255, 255, 255}};
    txf_sprite_draw draw = {target, (float[4]){}, 1, &sprite, .nearest = true};
    ASSERT_OK(txf_sprites_set_cells(sprites, &(txf_cell){.image = cell}, 1, &error));
    while (txf_sprite_method_name(draw.method) &&
           txf_sprites_draw(sprites, &draw, &error) == TXF_OK) {
        expect_image(target, expected);
        draw.method++;
    }
    ASSERT(draw.method > TXF_SPRITES_BATCHED);
    txf_sprites_destroy(sprites);
    txf_image_destroy(cell);
}

/* `image` is on `device`, and holds `expected`. */
static void stream_with_each_route(txf_device *device, txf_image *image, test_image expected)
{
    bool has_compute = txf_gl_get_report(device)->features & TXF_GL_COMPUTE;
    txf_image *cpu_image = upload_test_image(cpu, expected, TXF_FORMAT_BGRA8);
    for (uint32_t route = TXF_ROUTE_STAGED; route <= TXF_ROUTE_PACKED; route <<= 1) {
        txf_stream *to_cpu =
            txf_stream_open(&(txf_stream_desc){device, cpu, .routes = route}, &error);
        txf_stream *from_cpu =
            txf_stream_open(&(txf_stream_desc){cpu, device, .routes = route}, &error);
        if (route == TXF_ROUTE_PACKED && !has_compute) {
            ASSERT_ERROR(!to_cpu && !from_cpu, TXF_ERROR_UNSUPPORTED, "need desktop OpenGL");
            continue;
        }
        ASSERT(to_cpu && from_cpu);
        expect_delivery(to_cpu, image, expected);
        expect_delivery(from_cpu, cpu_image, expected);
        txf_stream_close(from_cpu);
        txf_stream_close(to_cpu);
    }
    txf_image_destroy(cpu_image);
}

static void use_library(const gl_application *application)
{
    txf_device *device = txf_gl_adopt(nullptr, &debug_options, &error);
    ASSERT(device && txf_gl_get_report(device)->egl == !application->window);
    test_image background = test_image_create(WIDTH, HEIGHT, 1);
    test_image opaque = test_image_clone(background, false, true);
    txf_image *image = upload_test_image(device, background, TXF_FORMAT_RGBA8);
    draw_with_each_method(device, image, opaque);
    stream_with_each_route(device, image, opaque);
    txf_image_destroy(image);
    txf_device_close(device);
    test_image_free(opaque);
    test_image_free(background);
}

static void expect_state_unchanged(gl_application_type type)
{
    gl_application application;
    if (!gl_application_open(&application, type))
        skip_test("the driver cannot create this type of context");
    glDisable(GL_DEBUG_OUTPUT);
    set_non_default_state(type == GL_APPLICATION_ES);
    uint64_t *before = hash_all_state();
    glLineWidth(-1); /* The library must leave this error in the queue. */
    glEnable(GL_DEBUG_OUTPUT);
    use_library(&application);
    glDisable(GL_DEBUG_OUTPUT);
    ASSERT(glGetError() == GL_INVALID_VALUE);
    ASSERT(glGetError() == GL_NO_ERROR);
    uint64_t *after = hash_all_state();
    for (GLenum name = 0; name < NAME_COUNT; name++) {
        if (before[name] != after[name])
            FAIL("state 0x%04X has changed", name);
    }
    free(before);
    free(after);
    gl_application_close(&application);
}

static void test_headless_context_is_unchanged(const test_case *)
{
    expect_state_unchanged(GL_APPLICATION_HEADLESS);
}

static void test_windowed_context_is_unchanged(const test_case *)
{
    expect_state_unchanged(GL_APPLICATION_WINDOWED);
}

static void test_es_context_is_unchanged(const test_case *)
{
    expect_state_unchanged(GL_APPLICATION_ES);
}

void register_gl_state_tests(void)
{
    test_case test = {};
    add_test("gl_state/headless_context_is_unchanged", test_headless_context_is_unchanged, test);
    add_test("gl_state/windowed_context_is_unchanged", test_windowed_context_is_unchanged, test);
    add_test("gl_state/es_context_is_unchanged", test_es_context_is_unchanged, test);
}
