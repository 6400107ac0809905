/* The tutorial: render on one GPU, and display the result on another.
 *
 *     two-gpus [DEVICE [FRAME_COUNT]]
 *
 * DEVICE is the GL device that renders, such as gl:1 or gl:nvidia; `texferry devices` lists them.
 * It needs no display. The window uses the GPU that drives the desktop. */
#include <GL/glew.h>
#include <GLFW/glfw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <texferry/gl.h>

constexpr int WIDTH = 960;
constexpr int HEIGHT = 540;
constexpr int BAR_COUNT = 24;
constexpr uint32_t TIMEOUT_MS = 5000;

/* A texferry call that fails writes its reason here. */
static txf_error error;

static void require_success(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "two-gpus: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

/* Binds `framebuffer` to `target` with `image` as its colour attachment. Creates it on
 * first use. */
static void bind_framebuffer(GLenum target, GLuint *framebuffer, const txf_image *image)
{
    if (!*framebuffer)
        glGenFramebuffers(1, framebuffer);
    glBindFramebuffer(target, *framebuffer);
    glFramebufferTexture2D(target, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, txf_gl_texture(image), 0);
}

typedef struct renderer_state {
    txf_image *target;
    GLuint framebuffer;
    long frame_number;
} renderer_state;

/* Replace this with your renderer. It draws a row of animated bars by clearing rectangles. */
static void render_frame(void *user)
{
    renderer_state *renderer = user;
    bind_framebuffer(GL_DRAW_FRAMEBUFFER, &renderer->framebuffer, renderer->target);
    glClearColor(0.1F, 0.1F, 0.2F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
    for (int i = 0; i < BAR_COUNT; i++) {
        float position = (float)i / BAR_COUNT;
        float level = 0.5F + 0.35F * sinf((float)renderer->frame_number / 20 + position * 9);
        glScissor(i * WIDTH / BAR_COUNT + 4, 0, WIDTH / BAR_COUNT - 8, (int)(level * HEIGHT));
        glClearColor(1 - position, level, position, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }
    glDisable(GL_SCISSOR_TEST);
}

/* Opens a window, and makes its GL context current on this thread. */
static GLFWwindow *open_window(void)
{
    GLFWwindow *window =
        glfwInit() ? glfwCreateWindow(WIDTH, HEIGHT, "texferry", nullptr, nullptr) : nullptr;
    if (!window) {
        fprintf(stderr, "two-gpus: cannot open an OpenGL window; is there a display?\n");
        exit(EXIT_FAILURE);
    }
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);
    glewInit();
    return window;
}

static void present_frame(GLFWwindow *window, GLuint *framebuffer, const txf_frame *frame)
{
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(window, &width, &height);
    bind_framebuffer(GL_READ_FRAMEBUFFER, framebuffer, frame->image);
    glBlitFramebuffer(0, 0, (int)frame->width, (int)frame->height, 0, 0, width, height,
                      GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glfwSwapBuffers(window);
}

int main(int argc, char **argv)
{
    const char *device_name = argc > 1 ? argv[1] : "gl";
    long frame_limit = argc > 2 ? strtol(argv[2], nullptr, 10) : -1;

    /* 1. Get two devices. texferry opens the first by name. The second is the window's own GL
     *    context, which texferry adopts. */
    txf_device *render_device = txf_device_open(device_name, nullptr, &error);
    require_success(render_device);
    GLFWwindow *window = open_window();
    txf_device *display_device = txf_gl_adopt(glfwGetProcAddress, nullptr, &error);
    require_success(display_device);
    printf("drawing on %s\n", txf_device_get_info(render_device)->model);
    printf("showing on %s\n", txf_device_get_info(display_device)->model);

    /* 2. Create an image to render into, and open a stream between the devices. */
    txf_image_desc image_desc = {.width = WIDTH, .height = HEIGHT};
    renderer_state renderer = {.target = txf_image_create(render_device, &image_desc, &error)};
    require_success(renderer.target);
    txf_stream_desc stream_desc = {.from = render_device, .to = display_device};
    txf_stream *stream = txf_stream_open(&stream_desc, &error);
    require_success(stream);

    GLuint display_framebuffer = 0;
    while (renderer.frame_number != frame_limit && !glfwWindowShouldClose(window)) {
        /* 3. Render and send. txf_gl_call runs the function with that device's context current. */
        require_success(txf_gl_call(render_device, render_frame, &renderer, &error) == TXF_OK);
        require_success(txf_stream_send(stream, renderer.target, nullptr, TIMEOUT_MS, &error) ==
                        TXF_OK);
        renderer.frame_number++;

        /* 4. Acquire, present and release. Steps 3 and 4 can also run on separate threads. */
        txf_frame frame;
        require_success(txf_stream_acquire(stream, &frame, nullptr, TIMEOUT_MS, &error) == TXF_OK);
        present_frame(window, &display_framebuffer, &frame);
        txf_stream_release(stream);
        glfwPollEvents();
    }

    txf_stream_stats stats = txf_stream_get_stats(stream);
    printf("%ld frames by the %s route: %.1f MB sent for %.1f MB of pixels\n",
           renderer.frame_number, txf_route_name(stats.route), (double)stats.bytes / 1e6,
           (double)stats.raw_bytes / 1e6);

    /* 5. Close the stream and destroy the image before closing their devices. */
    txf_stream_close(stream);
    txf_image_destroy(renderer.target);
    txf_device_close(display_device);
    txf_device_close(render_device);
    glfwTerminate();
    return EXIT_SUCCESS;
}
