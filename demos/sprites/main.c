/* Draws up to millions of sprites, in a window or into a PNG file. See `usage`. */
#include "atlas.h"
#include "scenes.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <getopt.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texferry/gl.h>
#include <texferry/window.h>

constexpr size_t MAX_COUNT = 1 << 26; /* The limit of --count and --frames. */
constexpr int FRAMES_PER_SECOND = 60;

static const char usage[] =
    "usage: demo-sprites [--scene explosion|bouncing] [--method auto|batched|instanced|tiled]\n"
    "                    [--count N] [--frames N] [--out FILE.png]\n"
    "N is from 1 to 67108864. --out writes the last frame to a file, and needs no display.\n"
    "Keys: Up and Down change the count, M the method and Space the scene. Escape quits.\n";

static struct {
    size_t sprite_count, frame_limit, scene_index;
    txf_sprite_method method;
    const char *output_path;
    txf_sprites *renderer;
    txf_sprite *sprite_array;
} demo;

static txf_error error;

static void require_success(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "demo-sprites: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static bool parse_count(size_t *count)
{
    char *end = nullptr;
    *count = strtoul(optarg, &end, 10);
    return !*end && *count >= 1 && *count <= MAX_COUNT;
}

static bool parse_option(int code)
{
    switch (code) {
    case 'c':
        return parse_count(&demo.sprite_count);
    case 'f':
        return parse_count(&demo.frame_limit);
    case 'o':
        demo.output_path = optarg;
        return true;
    case 's':
        demo.scene_index = strcmp(optarg, scenes[1].name) == 0;
        return strcmp(optarg, scenes[demo.scene_index].name) == 0;
    case 'm':
        for (demo.method = 0; txf_sprite_method_name(demo.method); demo.method++) {
            if (strcmp(optarg, txf_sprite_method_name(demo.method)) == 0)
                return true;
        }
        return false;
    default:
        return false;
    }
}

/* Keeps the current count if `count` is out of range or cannot be allocated. */
static void set_sprite_count(size_t count)
{
    txf_sprite *sprite_array = count >= 1 && count <= MAX_COUNT
                                   ? realloc(demo.sprite_array, count * sizeof *sprite_array)
                                   : nullptr;
    if (sprite_array) {
        demo.sprite_array = sprite_array;
        demo.sprite_count = count;
    }
}

static void create_renderer(txf_device *device)
{
    const txf_device_info *info = txf_device_get_info(device);
    const char *unmet_requests = txf_gl_get_report(device)->given_up;
    printf("%s on %s\n", info->driver, info->model);
    if (unmet_requests[0])
        printf("without %s\n", unmet_requests);
    demo.renderer = atlas_create_sprites(device, &error);
    require_success(demo.renderer);
    if (demo.sprite_count == 0)
        demo.sprite_count = info->software ? 20'000 : 1'000'000;
    set_sprite_count(demo.sprite_count);
    snprintf(error.message, sizeof error.message, "failed to allocate %zu sprites",
             demo.sprite_count);
    require_success(demo.sprite_array);
}

/* Draws the scene at the time `seconds`, scaled to fit `width` by `height` pixels. A null
 * `target` means the window. */
static txf_result draw_scene(txf_image *target, float seconds, int width, int height)
{
    float zoom = fminf((float)width / WORLD_WIDTH, (float)height / WORLD_HEIGHT);
    scenes[demo.scene_index].update_sprites(demo.sprite_array, demo.sprite_count, seconds);
    txf_sprite_draw draw = {.target = target,
                            .clear = scenes[demo.scene_index].background,
                            .count = demo.sprite_count,
                            .sprites = demo.sprite_array,
                            .camera = {zoom, 0, 0, zoom, ((float)width - zoom * WORLD_WIDTH) / 2,
                                       ((float)height - zoom * WORLD_HEIGHT) / 2},
                            .method = demo.method};
    return txf_sprites_draw(demo.renderer, &draw, &error);
}

static void render_to_png(void)
{
    static uint32_t pixels[WORLD_HEIGHT][WORLD_WIDTH];
    txf_image_desc desc = {.width = WORLD_WIDTH, .height = WORLD_HEIGHT};
    txf_device *device = txf_device_open("gl", nullptr, &error);
    require_success(device);
    create_renderer(device);
    /* `auto` chooses by timing, and the methods round colours differently. A fixed method makes
     * the file reproducible. */
    if (demo.method == TXF_SPRITES_AUTO)
        demo.method = txf_gl_get_report(device)->features & TXF_GL_INSTANCING
                          ? TXF_SPRITES_INSTANCED
                          : TXF_SPRITES_BATCHED;
    txf_device *cpu = txf_device_open("cpu", nullptr, &error);
    txf_image *target = txf_image_create(device, &desc, &error);
    desc.pixels = pixels;
    txf_image *host_image = txf_image_create(cpu, &desc, &error);
    require_success(target && host_image);
    require_success(draw_scene(target, (float)demo.frame_limit / FRAMES_PER_SECOND, WORLD_WIDTH,
                               WORLD_HEIGHT) == TXF_OK);
    require_success(txf_copy(host_image, target, nullptr, &error) == TXF_OK);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = WORLD_WIDTH,
                     .height = WORLD_HEIGHT,
                     .format = PNG_FORMAT_RGBA};
    bool is_written = png_image_write_to_file(&png, demo.output_path, 0, pixels, 0, nullptr);
    snprintf(error.message, sizeof error.message, "cannot write %.400s: %s", demo.output_path,
             png.message);
    require_success(is_written);
    txf_image_destroy(host_image);
    txf_image_destroy(target);
    txf_sprites_destroy(demo.renderer);
    txf_device_close(cpu);
    txf_device_close(device);
}

static void on_key(GLFWwindow *window, int key, int, int action, int)
{
    if (action == GLFW_RELEASE)
        return;
    if (key == GLFW_KEY_UP || key == GLFW_KEY_DOWN)
        set_sprite_count(key == GLFW_KEY_UP ? demo.sprite_count * 2 : demo.sprite_count / 2);
    if (key == GLFW_KEY_M)
        demo.method = txf_sprite_method_name(demo.method + 1) ? demo.method + 1 : TXF_SPRITES_AUTO;
    if (key == GLFW_KEY_SPACE)
        demo.scene_index = (demo.scene_index + 1) % SCENE_COUNT;
    if (key == GLFW_KEY_ESCAPE)
        glfwSetWindowShouldClose(window, GLFW_TRUE);
}

static void update_window_title(GLFWwindow *window)
{
    static double interval_start;
    static int frame_count;
    double elapsed = glfwGetTime() - interval_start;
    frame_count++;
    if (elapsed < 0.5)
        return;
    char title[128];
    snprintf(title, sizeof title, "%zu sprites, %s%s, %.0f fps - up, down, M, space",
             demo.sprite_count, demo.method == TXF_SPRITES_AUTO ? "auto: " : "",
             txf_sprite_method_name(txf_sprites_last_method(demo.renderer)), frame_count / elapsed);
    glfwSetWindowTitle(window, title);
    interval_start += elapsed;
    frame_count = 0;
}

static void render_to_window(void)
{
    txf_window *window = txf_window_open(
        &(txf_window_desc){.title = "sprites", .width = WORLD_WIDTH, .height = WORLD_HEIGHT},
        &error);
    require_success(window);
    create_renderer(txf_window_device(window));
    GLFWwindow *glfw_window = txf_window_glfw(window);
    void (*set_viewport)(int, int, int, int) =
        (void (*)(int, int, int, int))glfwGetProcAddress("glViewport");
    glfwSetKeyCallback(glfw_window, on_key);
    for (size_t frame = 0; (!demo.frame_limit || frame < demo.frame_limit) &&
                           txf_window_poll(window, 0) != TXF_WINDOW_CLOSED;
         frame++) {
        int width = 0;
        int height = 0;
        glfwGetFramebufferSize(glfw_window, &width, &height);
        set_viewport(0, 0, width, height);
        txf_result result = draw_scene(nullptr, (float)glfwGetTime(), width, height);
        if (result == TXF_ERROR_UNSUPPORTED && frame > 0)
            demo.method = TXF_SPRITES_AUTO; /* The M key selected an unsupported method. */
        else
            require_success(result == TXF_OK);
        glfwSwapBuffers(glfw_window);
        update_window_title(glfw_window);
    }
    txf_sprites_destroy(demo.renderer);
    txf_window_close(window);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"count", required_argument, nullptr, 'c'},
                                            {"frames", required_argument, nullptr, 'f'},
                                            {"out", required_argument, nullptr, 'o'},
                                            {"scene", required_argument, nullptr, 's'},
                                            {"method", required_argument, nullptr, 'm'},
                                            {"help", no_argument, nullptr, 'h'},
                                            {}};
    int code = 0;
    while ((code = getopt_long(argc, argv, "", options, nullptr)) != -1 && parse_option(code))
        continue;
    if (code != -1 || optind < argc) {
        fputs(usage, code == 'h' ? stdout : stderr);
        return code == 'h' ? 0 : 2;
    }
    if (demo.output_path)
        render_to_png();
    else
        render_to_window();
    free(demo.sprite_array);
    return 0;
}
