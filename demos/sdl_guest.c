/* Embeds texferry in an application that has its own GL context and scene. texferry draws a ring
 * of sprites over the scene, and sends each frame to another device.
 *
 *     sdl-guest [DEVICE [FRAME_COUNT [FILE.png]]]
 *
 * The last frame that DEVICE received is written to FILE.png. */
#define GL_GLEXT_PROTOTYPES
#include "atlas.h"

#include <SDL.h>
#include <SDL_opengl.h>
#include <png.h>
#include <texferry/gl.h>

constexpr int WIDTH = 640;
constexpr int HEIGHT = 360;
constexpr uint32_t SPRITE_COUNT = 24;
constexpr uint32_t TIMEOUT_MS = 5000;

static txf_error error;

static void require(bool succeeded, const char *message)
{
    if (!succeeded) {
        fprintf(stderr, "sdl-guest: %s\n", message);
        exit(EXIT_FAILURE);
    }
}

/* For texferry calls, which write the reason for a failure to `error`. */
static void require_success(bool succeeded)
{
    require(succeeded, error.message);
}

/* The application's own rendering, into its own texture: sky, ground and a moving post. */
static void draw_scene(int frame_number)
{
    glClearColor(0.2F, 0.4F, 0.8F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
    glClearColor(0.2F, 0.6F, 0.2F, 1);
    glScissor(0, 0, WIDTH, HEIGHT / 4);
    glClear(GL_COLOR_BUFFER_BIT);
    glScissor(frame_number * 2 % WIDTH, HEIGHT / 4, 20, 60);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

static void draw_sprites(txf_sprites *sprites, int frame_number)
{
    txf_sprite ring[SPRITE_COUNT];
    for (uint32_t i = 0; i < SPRITE_COUNT; i++) {
        float angle = (float)frame_number / 60 + (float)i * 6.2832F / SPRITE_COUNT;
        ring[i] = (txf_sprite){.x = WIDTH / 2.0F + 200 * cosf(angle),
                               .y = 140 + 100 * sinf(angle),
                               .width = 40,
                               .height = 40,
                               .rotation = angle,
                               .cell = i % ATLAS_CELL_COUNT,
                               .colour = {255, (uint8_t)(i * 10), 64, 255}};
    }
    /* With no target, the sprites are drawn into the application's bound framebuffer. */
    txf_sprite_draw draw = {.count = SPRITE_COUNT, .sprites = ring};
    require_success(txf_sprites_draw(sprites, &draw, &error) == TXF_OK);
}

static void save_png(txf_image *image, const char *path)
{
    txf_device *cpu = txf_device_open("cpu", nullptr, &error);
    txf_image *host_image =
        txf_image_create(cpu, &(txf_image_desc){.width = WIDTH, .height = HEIGHT}, &error);
    require_success(host_image && txf_copy(host_image, image, nullptr, &error) == TXF_OK);
    png_image png = {
        .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
    require(png_image_write_to_file(&png, path, false, txf_image_get_desc(host_image)->pixels, 0,
                                    nullptr),
            png.message);
    txf_image_destroy(host_image);
    txf_device_close(cpu);
}

static GLuint create_and_bind_target(void)
{
    GLuint texture = 0;
    GLuint framebuffer = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return texture;
}

static void present_frame(SDL_Window *window)
{
    GLint scene_framebuffer = 0;
    glGetIntegerv(GL_FRAMEBUFFER_BINDING, &scene_framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    SDL_GL_SwapWindow(window);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)scene_framebuffer);
}

int main(int argc, char **argv)
{
    long frame_limit = argc > 2 ? strtol(argv[2], nullptr, 10) : INT_MAX / 2;
    txf_device *destination = txf_device_open(argc > 1 ? argv[1] : "vk", nullptr, &error);
    require_success(destination);
    SDL_Window *window = SDL_CreateWindow("sdl-guest", 0, 0, WIDTH, HEIGHT, SDL_WINDOW_OPENGL);
    SDL_GLContext context = window ? SDL_GL_CreateContext(window) : nullptr;
    require(context, SDL_GetError());
    GLuint texture = create_and_bind_target();

    /* Adopt the application's current context, and wrap its texture without copying it. */
    txf_device *source = txf_gl_adopt(nullptr, nullptr, &error);
    require_success(source);
    txf_image *scene_image = txf_gl_wrap(source, &(txf_gl_image_desc){.texture = texture}, &error);
    require_success(scene_image);
    txf_sprites *sprites = atlas_create_sprites(source, &error);
    require_success(sprites);
    /* GL renders the bottom row first, so the stream flips each frame. */
    txf_stream_desc stream_desc = {.from = source, .to = destination, .flip = true};
    txf_stream *stream = txf_stream_open(&stream_desc, &error);
    require_success(stream);

    txf_frame frame = {};
    for (int frame_number = 0; frame_number < frame_limit && !SDL_QuitRequested(); frame_number++) {
        draw_scene(frame_number);
        draw_sprites(sprites, frame_number);
        require_success(txf_stream_send(stream, scene_image, nullptr, TIMEOUT_MS, &error) ==
                        TXF_OK);
        present_frame(window);
        /* A real application usually receives on another thread or in another process. */
        txf_acquire_options options = {.replace = true};
        require_success(txf_stream_acquire(stream, &frame, &options, TIMEOUT_MS, &error) == TXF_OK);
    }
    if (argc > 3 && frame.image)
        save_png(frame.image, argv[3]);

    txf_stream_close(stream);
    txf_sprites_destroy(sprites);
    txf_image_destroy(scene_image);
    txf_device_close(source);
    txf_device_close(destination);
    SDL_GL_DeleteContext(context);
    SDL_Quit();
    return EXIT_SUCCESS;
}
