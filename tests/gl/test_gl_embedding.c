/* The library on an application's GL context. The tests write and read pixels with their own GL
 * calls. */
#include "os/thread.h"
#include "support/applications.h"
#include "support/gl_calls.h"
#include "support/raw_image.h"
#include "support/test_image.h"

constexpr int WIDTH = 150;
constexpr int HEIGHT = 37;

typedef struct embedding_fixture {
    gl_application application;
    txf_device *device;
    txf_stream *to_cpu, *from_cpu;
} embedding_fixture;

static embedding_fixture open_fixture(const test_case *test, gl_application_type type)
{
    embedding_fixture fixture = {};
    require_route(test);
    if (!gl_application_open(&fixture.application, type))
        skip_test("no %s desktop GL context is available",
                  type == GL_APPLICATION_WINDOWED ? "windowed" : "headless");
    fixture.device = gl_application_adopt(&fixture.application);
    ASSERT(fixture.device);
    fixture.to_cpu = open_stream(test, (txf_stream_desc){.from = fixture.device, .to = cpu});
    fixture.from_cpu = open_stream(test, (txf_stream_desc){.from = cpu, .to = fixture.device});
    return fixture;
}

static void close_fixture(embedding_fixture *fixture)
{
    txf_stream_close(fixture->to_cpu);
    txf_stream_close(fixture->from_cpu);
    txf_device_close(fixture->device);
    ASSERT(glGetError() == GL_NO_ERROR);
    gl_application_close(&fixture->application);
}

static bool has_gl_4_5(void)
{
    return strcmp((const char *)glGetString(GL_VERSION), "4.5") >= 0;
}

/* The texture keeps the default filter and has no mipmaps, so a mutable one is incomplete. */
static GLuint create_texture(test_image source, GLenum internal_format, bool is_immutable)
{
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    if (is_immutable)
        glTexStorage2D(GL_TEXTURE_2D, 1, internal_format, WIDTH, HEIGHT);
    else
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)internal_format, WIDTH, HEIGHT, 0, GL_BGRA,
                     GL_UNSIGNED_BYTE, nullptr);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE,
                    source.pixels);
    return texture;
}

static txf_image *wrap_texture(const embedding_fixture *fixture, GLuint texture)
{
    txf_gl_image_desc desc = {.texture = texture, .format = TXF_FORMAT_RGBA8};
    txf_image *image = txf_gl_wrap(fixture->device, &desc, &error);
    ASSERT(image);
    return image;
}

static void expect_texture(GLuint texture, test_image expected)
{
    test_image actual = test_image_create(WIDTH, HEIGHT, 0);
    glBindTexture(GL_TEXTURE_2D, texture);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, actual.pixels);
    expect_pixels(actual, expected, UINT32_MAX);
    test_image_free(actual);
}

/* Each format is tested mutable and immutable, with sRGB encoding enabled and disabled. */
static void test_wrapped_textures_are_bit_exact(const test_case *test)
{
    static const GLenum formats[] = {GL_RGBA8, GL_SRGB8_ALPHA8, GL_RGB8};
    embedding_fixture fixture = open_fixture(test, GL_APPLICATION_HEADLESS);
    for (uint32_t i = 0; i < 4 * TXF_COUNT(formats); i++) {
        bool is_opaque = formats[i / 4] == GL_RGB8;
        (i & 2 ? glEnable : glDisable)(GL_FRAMEBUFFER_SRGB);
        test_image noise = test_image_create(WIDTH, HEIGHT, i);
        test_image_fill_noise(noise, i);
        test_image original = test_image_clone(noise, false, is_opaque);
        test_image flipped = test_image_clone(noise, true, is_opaque);
        GLuint texture = create_texture(original, formats[i / 4], i & 1);
        txf_image *image = wrap_texture(&fixture, texture);
        expect_delivery(fixture.to_cpu, image, original);

        txf_image *cpu_image = upload_test_image(cpu, original, TXF_FORMAT_RGBA8);
        txf_copy_options options = {.flip = true, .routes = test->route};
        ASSERT_OK(txf_copy(image, cpu_image, &options, &error));
        expect_texture(texture, flipped);

        txf_frame frame;
        ASSERT_OK(txf_stream_send(fixture.from_cpu, cpu_image, nullptr, TEST_TIMEOUT_MS, &error));
        ASSERT_OK(txf_stream_acquire(fixture.from_cpu, &frame,
                                     &(txf_acquire_options){.into = image}, 0, &error));
        expect_texture(texture, original);
        expect_texture(txf_gl_texture(frame.image), original);
        txf_stream_release(fixture.from_cpu);
        txf_image_destroy(cpu_image);
        txf_image_destroy(image);
        ASSERT(glIsTexture(texture));
        test_image_free(flipped);
        test_image_free(original);
        test_image_free(noise);
    }
    close_fixture(&fixture);
}

static void test_wrap_queries_size_and_format(const test_case *test)
{
    embedding_fixture fixture = open_fixture(test, GL_APPLICATION_HEADLESS);
    test_image sent = test_image_create(WIDTH, HEIGHT, 1);
    txf_gl_image_desc desc = {.texture = create_texture(sent, GL_RGBA8, false)};
    txf_image *image = txf_gl_wrap(fixture.device, &desc, &error);
    ASSERT(image);
    const txf_image_desc *actual = txf_image_get_desc(image);
    ASSERT(actual->width == WIDTH && actual->height == HEIGHT &&
           actual->format == TXF_FORMAT_RGBA8);
    expect_delivery(fixture.to_cpu, image, sent);
    txf_image_destroy(image);
    close_fixture(&fixture);
    test_image_free(sent);
}

/* Sets state that would corrupt a transfer, and bindings that the library must restore. */
static void set_non_default_state(void)
{
    static const GLenum pixel_store_names[] = {
        GL_PACK_ROW_LENGTH,    GL_UNPACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_ROWS,
        GL_UNPACK_SKIP_PIXELS, GL_PACK_SKIP_PIXELS,  GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT};
    static const GLenum capabilities[] = {GL_SCISSOR_TEST, GL_BLEND, GL_FRAMEBUFFER_SRGB};
    GLuint buffer = 0;
    GLuint framebuffers[2];
    glActiveTexture(GL_TEXTURE3);
    test_image contents = test_image_create(WIDTH, HEIGHT, 0);
    GLuint texture = create_texture(contents, GL_RGBA8, true);
    test_image_free(contents);
    for (size_t i = 0; i < TXF_COUNT(pixel_store_names); i++)
        glPixelStorei(pixel_store_names[i], 8);
    for (size_t i = 0; i < TXF_COUNT(capabilities); i++)
        glEnable(capabilities[i]);
    glScissor(0, 0, 1, 1);
    glColorMask(false, false, false, false);
    glPixelTransferf(GL_GREEN_SCALE, 0.5F);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glBufferData(GL_PIXEL_PACK_BUFFER, 4096, nullptr, GL_STREAM_COPY);
    glGenFramebuffers(2, framebuffers);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffers[0]);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffers[1]);
    if (!has_gl_4_5())
        return;
    const char *source = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}";
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, buffer, 256, 512);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, buffer);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, 0);
}

typedef struct state_snapshot {
    GLint values[64];
} state_snapshot;

static state_snapshot query_state(GLuint texture)
{
    /* clang-format off */
    static const GLenum names[] = {
        GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_ROWS,
        GL_PACK_SKIP_PIXELS, GL_UNPACK_SKIP_PIXELS, GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT,
        GL_SCISSOR_TEST, GL_BLEND, GL_FRAMEBUFFER_SRGB, GL_ACTIVE_TEXTURE, GL_TEXTURE_BINDING_2D,
        GL_PIXEL_PACK_BUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER_BINDING, GL_CURRENT_PROGRAM,
        GL_READ_FRAMEBUFFER_BINDING, GL_DRAW_FRAMEBUFFER_BINDING};
    static const GLenum indexed_names[] = {
        GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
        GL_SHADER_STORAGE_BUFFER_SIZE, GL_IMAGE_BINDING_NAME, GL_IMAGE_BINDING_FORMAT,
        GL_IMAGE_BINDING_ACCESS};
    /* clang-format on */
    state_snapshot snapshot = {};
    GLint *value = snapshot.values;
    GLfloat green_scale = 0;
    glGetFloatv(GL_GREEN_SCALE, &green_scale);
    *value++ = (GLint)(100 * green_scale);
    for (size_t i = 0; i < TXF_COUNT(names); i++)
        glGetIntegerv(names[i], value++);
    if (!has_gl_4_5())
        return snapshot;
    for (size_t i = 0; i < TXF_COUNT(indexed_names); i++) {
        for (GLuint index = 0; index < 6; index++)
            glGetIntegeri_v(indexed_names[i], index, value++);
    }
    glGetIntegerv(GL_SHADER_STORAGE_BUFFER_BINDING, value++);
    glGetTextureParameteriv(texture, GL_TEXTURE_MIN_FILTER, value);
    return snapshot;
}

static void test_restores_state(const test_case *test)
{
    embedding_fixture fixture = open_fixture(test, GL_APPLICATION_HEADLESS);
    test_image sent = test_image_create(WIDTH, HEIGHT, 1);
    GLuint texture = create_texture(sent, GL_RGBA8, true);
    set_non_default_state();
    state_snapshot before = query_state(texture);

    txf_device *second_device = gl_application_adopt(&fixture.application);
    txf_image *wrapped = wrap_texture(&fixture, texture);
    txf_image *cpu_image = upload_test_image(cpu, sent, TXF_FORMAT_BGRA8);
    txf_image *created = upload_test_image(fixture.device, sent, TXF_FORMAT_RGBA8);
    expect_delivery(fixture.to_cpu, wrapped, sent);
    expect_delivery(fixture.from_cpu, cpu_image, sent);
    test_image_fill_noise(sent, 2);
    fill_image(created, sent);
    ASSERT_OK(txf_copy(wrapped, created, nullptr, &error));
    expect_image(wrapped, sent);
    txf_image_destroy(created);
    txf_image_destroy(cpu_image);
    txf_image_destroy(wrapped);
    txf_device_close(second_device);

    state_snapshot after = query_state(texture);
    assert_memory_equal(&before, &after, sizeof before);
    close_fixture(&fixture);
    test_image_free(sent);
}

typedef struct other_thread_args {
    txf_stream *stream;
    txf_image *image;
    txf_frame frame;
    txf_result acquire_result;
    txf_error send_error;
} other_thread_args;

static void *use_stream_without_context(void *argument)
{
    other_thread_args *args = argument;
    args->acquire_result =
        txf_stream_acquire(args->stream, &args->frame, nullptr, TEST_TIMEOUT_MS, nullptr);
    txf_stream_send(args->stream, args->image, nullptr, 0, &args->send_error);
    txf_image_destroy(args->image);
    return nullptr;
}

/* A frame must arrive even if the sending context makes no further call. */
static void expect_delivery_while_context_is_idle(const test_case *test, gl_application_type type)
{
    embedding_fixture fixture = open_fixture(test, type);
    test_image sent = test_image_create(WIDTH, HEIGHT, 1);
    other_thread_args args = {.stream = fixture.to_cpu,
                              .image =
                                  wrap_texture(&fixture, create_texture(sent, GL_RGBA8, true))};
    ASSERT(!has_gl_4_5() || !txf_stream_get_stats(fixture.to_cpu).send_blocks);
    ASSERT_OK(txf_stream_send(fixture.to_cpu, args.image, nullptr, 0, &error));
    txf_thread thread;
    ASSERT_OK(txf_thread_start(&thread, use_stream_without_context, &args, &error));
    txf_thread_join(thread);
    ASSERT_OK(args.acquire_result);
    expect_image(args.frame.image, sent);
    ASSERT(strstr(args.send_error.message, "not current"));
    close_fixture(&fixture);
    test_image_free(sent);
}

static void test_idle_headless_context_delivers_frame(const test_case *test)
{
    expect_delivery_while_context_is_idle(test, GL_APPLICATION_HEADLESS);
}

static void test_idle_windowed_context_delivers_frame(const test_case *test)
{
    expect_delivery_while_context_is_idle(test, GL_APPLICATION_WINDOWED);
}

static void test_wrap_rejects_invalid_textures(const test_case *test)
{
    embedding_fixture fixture = open_fixture(test, GL_APPLICATION_HEADLESS);
    test_image contents = test_image_create(WIDTH, HEIGHT, 1);
    GLuint valid = create_texture(contents, GL_RGBA8, false);
    GLuint incomplete_cube = 0;
    glGenTextures(1, &incomplete_cube);
    glBindTexture(GL_TEXTURE_CUBE_MAP, incomplete_cube);
    glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X, 0, GL_RGBA8, 4, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 nullptr);
    const struct {
        txf_gl_image_desc desc;
        const char *expected_text;
    } cases[] = {
        {{.texture = 777}, "777"},
        {{.texture = create_texture(contents, GL_RGBA4, false)}, "formats are rgba8"},
        {{valid, .width = 9, .height = 9}, "is 150x37"},
        {{valid, .level = 99}, "no level 99"},
        {{valid, .layer = 1}, "of layer 1"},
        {{incomplete_cube, .target = GL_TEXTURE_CUBE_MAP}, "incomplete at level 0 of face 1"},
        {{valid, .target = GL_TEXTURE_3D}, "targets are"},
        {{valid, .format = TXF_FORMAT_R32F}, "cannot convert format rgba8 to r32f"},
    };
    for (size_t i = 0; i < TXF_COUNT(cases); i++)
        ASSERT(!txf_gl_wrap(fixture.device, &cases[i].desc, &error) &&
               strstr(error.message, cases[i].expected_text));
    close_fixture(&fixture);
    test_image_free(contents);
}

/* Returns level 1 of the square texture that is bound to `target`, and sets `*size` to its size in
 * bytes. For an array or a cube map, it returns layer 2. */
static const void *read_level(GLenum target, GLenum internal_format, size_t *size)
{
    static uint8_t bytes[1 << 16];
    GLenum face = target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_Y : target;
    GLint width = 0;
    GLint depth = 0;
    glGetTexLevelParameteriv(face, 1, GL_TEXTURE_WIDTH, &width);
    glGetTexLevelParameteriv(face, 1, GL_TEXTURE_DEPTH, &depth);
    *size = (size_t)width * (size_t)width * (internal_format == GL_RGBA8 ? 4 : 1);
    if (internal_format == GL_COMPRESSED_RGBA_BPTC_UNORM)
        glGetCompressedTexImage(face, 1, bytes);
    else
        glGetTexImage(face, 1, internal_format == GL_R8 ? GL_RED : GL_RGBA, GL_UNSIGNED_BYTE,
                      bytes);
    return bytes + (depth > 1 ? 2 * *size : 0);
}

static void expect_level(GLenum target, GLenum internal_format, const txf_image *pattern)
{
    size_t size = 0;
    const void *actual = read_level(target, internal_format, &size);
    assert_memory_equal(actual, txf_image_get_desc(pattern)->pixels, size);
}

static void require_compressed_formats(const test_case *test)
{
    if (!(txf_device_get_info(test->from->source)->formats >> TXF_FORMAT_BC7 & 1))
        skip_test("%s does not support compressed formats", test->from->name);
}

static void test_transfers_levels_and_layers(const test_case *test)
{
    static const GLenum targets[] = {GL_TEXTURE_2D, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_CUBE_MAP};
    static const GLenum formats[] = {GL_RGBA8, GL_R8, GL_COMPRESSED_RGBA_BPTC_UNORM};
    require_compressed_formats(test);
    embedding_fixture fixture = open_fixture(test, GL_APPLICATION_HEADLESS);
    for (uint32_t i = 0; i < TXF_COUNT(targets) * TXF_COUNT(formats); i++) {
        GLenum target = targets[i / TXF_COUNT(formats)];
        GLenum format = formats[i % TXF_COUNT(formats)];
        txf_gl_image_desc desc = {
            .target = target, .level = 1, .layer = target == GL_TEXTURE_2D ? 0 : 2};
        glGenTextures(1, &desc.texture);
        glBindTexture(target, desc.texture);
        if (target == GL_TEXTURE_2D_ARRAY)
            glTexStorage3D(target, 3, format, 72, 72, 4);
        else
            glTexStorage2D(target, 3, format, 72, 72);
        txf_image *image = txf_gl_wrap(fixture.device, &desc, &error);
        ASSERT(image && txf_image_get_desc(image)->width == 36);

        txf_image *pattern = raw_image_create(*txf_image_get_desc(image), i);
        ASSERT_OK(txf_copy(image, pattern, &(txf_copy_options){.routes = test->route}, &error));
        expect_level(target, format, pattern);

        txf_frame frame;
        txf_acquire_options options = {.into = image, .replace = true};
        raw_image_randomize(pattern, i + 100);
        ASSERT_OK(txf_stream_send(fixture.from_cpu, pattern, nullptr, TEST_TIMEOUT_MS, &error));
        ASSERT_OK(txf_stream_acquire(fixture.from_cpu, &frame, &options, 0, &error));
        expect_level(target, format, pattern);

        expect_raw_delivery(fixture.to_cpu, image, pattern);
        txf_image_destroy(pattern);
        txf_image_destroy(image);
    }
    close_fixture(&fixture);
}

static void test_copies_between_dxt1_variants(const test_case *test)
{
    require_compressed_formats(test);
    embedding_fixture fixture = open_fixture(test, GL_APPLICATION_HEADLESS);
    txf_gl_image_desc desc = {};
    glGenTextures(1, &desc.texture);
    glBindTexture(GL_TEXTURE_2D, desc.texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 36, 20);
    txf_image *without_alpha = txf_gl_wrap(fixture.device, &desc, &error);
    ASSERT(without_alpha);
    txf_image *pattern = raw_image_create(*txf_image_get_desc(without_alpha), 1);
    txf_image *with_alpha = raw_image_upload(fixture.device, pattern);
    ASSERT_OK(txf_copy(without_alpha, with_alpha, nullptr, &error));
    expect_raw_image(without_alpha, pattern);
    txf_image_destroy(with_alpha);
    txf_image_destroy(pattern);
    txf_image_destroy(without_alpha);
    close_fixture(&fixture);
}

typedef struct readback_args {
    txf_image *gl_image, *cpu_image;
    test_image actual;
    txf_result copy_result;
} readback_args;

/* This sets no pixel store state and unbinds no buffer, so it depends on the defaults. */
static void copy_and_read_back(void *argument)
{
    readback_args *args = argument;
    args->copy_result = txf_copy(args->gl_image, args->cpu_image, nullptr, nullptr);
    glBindTexture(GL_TEXTURE_2D, txf_gl_texture(args->gl_image));
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, args->actual.pixels);
}

static void test_call_starts_with_default_state(const test_case *test)
{
    txf_device *device = txf_device_open(test->from->name, &debug_options, &error);
    test_image sent = test_image_create(WIDTH, HEIGHT, 1);
    readback_args args = {.gl_image = upload_test_image(device, sent, TXF_FORMAT_RGBA8),
                          .actual = test_image_create(WIDTH, HEIGHT, 2)};
    expect_image(args.gl_image, sent);
    test_image_fill_noise(sent, 3);
    args.cpu_image = upload_test_image(cpu, sent, TXF_FORMAT_RGBA8);
    ASSERT_OK(txf_gl_call(device, copy_and_read_back, &args, &error));
    ASSERT_OK(args.copy_result);
    expect_pixels(args.actual, sent, UINT32_MAX);
    txf_image_destroy(args.cpu_image);
    txf_image_destroy(args.gl_image);
    txf_device_close(device);
    test_image_free(args.actual);
    test_image_free(sent);
}

void register_gl_tests(void)
{
    const test_device *gl = find_test_device(TXF_API_GL);
    if (!gl || txf_gl_get_report(gl->source)->es) /* These tests call desktop GL functions. */
        return;
    for (uint32_t route = TXF_ROUTE_STAGED; route <= TXF_ROUTE_PACKED; route <<= 1) {
        test_case test = {gl, gl, (txf_route)route};
        add_test("gl_embedding/wrapped_textures_are_bit_exact", test_wrapped_textures_are_bit_exact,
                 test);
        add_test("gl_embedding/wrap_queries_size_and_format", test_wrap_queries_size_and_format,
                 test);
        add_test("gl_embedding/transfers_levels_and_layers", test_transfers_levels_and_layers,
                 test);
        add_test("gl_embedding/restores_state", test_restores_state, test);
        add_test("gl_embedding/idle_headless_context_delivers_frame",
                 test_idle_headless_context_delivers_frame, test);
        add_test("gl_embedding/idle_windowed_context_delivers_frame",
                 test_idle_windowed_context_delivers_frame, test);
    }
    test_case test = {gl, gl, TXF_ROUTE_STAGED};
    add_test("gl/copies_between_dxt1_variants", test_copies_between_dxt1_variants, test);
    add_test("gl/wrap_rejects_invalid_textures", test_wrap_rejects_invalid_textures, test);
    add_test("gl/call_starts_with_default_state", test_call_starts_with_default_state, test);
}
