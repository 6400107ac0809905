/* The public window functions: size, fullscreen mode, events and the layout of the image. */
#include "format/format.h"
#include "window/caption.h"
#include "window/glfw_window.h"
#include "window/native.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static txf_window *get_window(GLFWwindow *glfw)
{
    return glfwGetWindowUserPointer(glfw);
}

/* `name` is a monitor's name or index, or is empty for the primary monitor. */
static txf_result find_monitor(const char *name, GLFWmonitor **monitor, txf_error *error)
{
    int count = 0;
    char names[300] = "";
    GLFWmonitor **monitors = glfwGetMonitors(&count); /* The primary monitor is first. */
    for (int i = 0; i < count; i++) {
        char index_text[16];
        snprintf(index_text, sizeof index_text, "%d", i);
        *monitor = monitors[i];
        const char *monitor_name = glfwGetMonitorName(*monitor);
        if (!name[0] || strcmp(name, monitor_name) == 0 || strcmp(name, index_text) == 0)
            return TXF_OK;
        txf_append_text(names, sizeof names, "%s%d (%s)", i ? ", " : "", i, monitor_name);
    }
    return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                    "there is no monitor \"%.64s\"; the monitors are %s", name,
                    count ? names : "(none)");
}

/* Fullscreen uses the monitor's current video mode. */
static txf_result toggle_fullscreen(txf_window *window, txf_error *error)
{
    window_geometry *saved = &window->windowed_geometry;
    GLFWmonitor *monitor = nullptr;
    window->is_stale = true;
    if (glfwGetWindowMonitor(window->glfw)) {
        glfwSetWindowMonitor(window->glfw, nullptr, saved->x, saved->y, saved->width, saved->height,
                             0);
        return TXF_OK;
    }
    TXF_TRY(find_monitor(window->monitor, &monitor, error));
    const GLFWvidmode *mode = glfwGetVideoMode(monitor);
    if (!mode)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "the monitor reports no video mode");
    if (window->handle)
        glfwGetWindowPos(window->glfw, &saved->x, &saved->y);
    glfwGetWindowSize(window->glfw, &saved->width, &saved->height);
    glfwSetWindowMonitor(window->glfw, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
    return TXF_OK;
}

static void on_refresh(GLFWwindow *glfw)
{
    get_window(glfw)->is_stale = true;
}

static void on_resize(GLFWwindow *glfw, int, int)
{
    on_refresh(glfw);
}

static void on_iconify(GLFWwindow *glfw, int iconified)
{
    get_window(glfw)->is_minimized = iconified;
    on_refresh(glfw);
}

static void on_key(GLFWwindow *glfw, int key, int, int action, int)
{
    if (key == GLFW_KEY_ESCAPE && action == GLFW_PRESS)
        glfwSetWindowShouldClose(glfw, GLFW_TRUE);
    if (key == GLFW_KEY_F11 && action == GLFW_PRESS)
        toggle_fullscreen(get_window(glfw), nullptr);
}

static void on_character(GLFWwindow *glfw, unsigned character)
{
    get_window(glfw)->key = character;
}

static txf_result init_window(txf_window *window, const txf_window_desc *desc, txf_error *error)
{
    if (desc->width > TXF_MAX_SIZE || desc->height > TXF_MAX_SIZE || !desc->width != !desc->height)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "a window's width and height must be from 1 to %d, not %ux%u", TXF_MAX_SIZE,
                        desc->width, desc->height);
    if (!glfwInit())
        return txf_report_glfw_error(TXF_ERROR_NOT_FOUND, error);
    txf_retain_native_display();
    window->has_display = true;
    TXF_TRY(txf_get_native_display_error(error));
    snprintf(window->title, sizeof window->title, "%s", desc->title);
    snprintf(window->monitor, sizeof window->monitor, "%s", desc->monitor ? desc->monitor : "");
    if (desc->fullscreen || desc->monitor)
        TXF_TRY(find_monitor(window->monitor, &(GLFWmonitor *){nullptr}, error));
    window->has_fixed_size = desc->width != 0;
    glfwDefaultWindowHints();
    TXF_TRY(window->presenter->open(window, desc, error));
    window->is_child = desc->parent != 0;
    if (window->is_child) {
        TXF_TRY(txf_embed_native_window(window->handle, desc->parent, error));
        glfwSetWindowAttrib(window->glfw, GLFW_FOCUS_ON_SHOW, GLFW_FALSE);
    }
    glfwSetWindowUserPointer(window->glfw, window);
    glfwSetWindowRefreshCallback(window->glfw, on_refresh);
    glfwSetKeyCallback(window->glfw, on_key);
    glfwSetCharCallback(window->glfw, on_character);
    glfwSetFramebufferSizeCallback(window->glfw, on_resize);
    glfwSetWindowIconifyCallback(window->glfw, on_iconify);
    if (window->has_fixed_size || desc->fullscreen)
        glfwShowWindow(window->glfw);
    return desc->fullscreen ? toggle_fullscreen(window, error) : TXF_OK;
}

typedef struct init_args {
    txf_window *window;
    const txf_window_desc *desc;
    txf_error *error;
} init_args;

static void run_init_task(void *argument)
{
    init_args *args = argument;
    args->window->is_open = init_window(args->window, args->desc, args->error) == TXF_OK;
}

txf_window *txf_window_open(const txf_window_desc *params, txf_error *error)
{
    txf_window_desc desc = params ? *params : (txf_window_desc){};
    if (!desc.device)
        desc.device = "gl";
    if (!desc.title)
        desc.title = "texferry";
    /* The cpu presenter also reports an invalid device name. */
    const presenter *selected_presenter = &txf_cpu_presenter;
    if (strncmp(desc.device, "gl", 2) == 0)
        selected_presenter = &txf_gl_presenter;
    if (strncmp(desc.device, "vk", 2) == 0)
        selected_presenter = &txf_vulkan_presenter;
    txf_window *window = calloc(1, selected_presenter->size);
    if (!window) {
        (void)TXF_OUT_OF_MEMORY(error);
        return nullptr;
    }
    window->presenter = selected_presenter;
    /* Context negotiation expects failures, so the application's callback must not see them. */
    GLFWerrorfun application_callback = glfwSetErrorCallback(nullptr);
    if (txf_run_native_task(run_init_task, &(init_args){window, &desc, error}, error) != TXF_OK ||
        !window->is_open) {
        /* A driver's error does not name a lost display as its cause. */
        (void)txf_get_native_display_error(error);
        txf_window_close(window);
        window = nullptr;
    }
    glfwGetError(nullptr);
    glfwSetErrorCallback(application_callback);
    return window;
}

GLFWwindow *txf_window_glfw(const txf_window *window)
{
    return window ? window->glfw : nullptr;
}

txf_device *txf_window_device(const txf_window *window)
{
    return window ? window->device : nullptr;
}

static void resize_to_image(txf_window *window, const txf_image_desc *image)
{
    int work_area_width = 0;
    int work_area_height = 0;
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    if (monitor && !window->is_child)
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &work_area_width, &work_area_height);
    txf_rect size = {0, 0, image->width, image->height};
    if (work_area_width > 0 && work_area_height > 0 &&
        (size.width > (uint32_t)work_area_width || size.height > (uint32_t)work_area_height))
        size = rect_fit(image, (uint32_t)work_area_width, (uint32_t)work_area_height);
    window->windowed_geometry.width = (int)size.width;
    window->windowed_geometry.height = (int)size.height;
    if (!glfwGetWindowMonitor(window->glfw))
        glfwSetWindowSize(window->glfw, (int)size.width, (int)size.height);
    if (window->image_width == 0)
        glfwShowWindow(window->glfw);
}

static txf_result validate_image(const txf_window *window, const txf_image *image, txf_error *error)
{
    const txf_device *device = txf_image_get_device(image);
    bool are_both_cpu = window && device && window->presenter == &txf_cpu_presenter &&
                        txf_device_get_info(device)->api == TXF_API_CPU;
    if (!window || (device != window->device && !are_both_cpu))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "a window shows images of its own device only");
    const txf_image_desc *desc = txf_image_get_desc(image);
    if (!txf_format_is_4x8_bit(desc->format) ||
        txf_format_has_flag(desc->format, TXF_FORMAT_FLAG_SRGB))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "a window shows rgba8, bgra8, rgbx8 and bgrx8, not %s",
                        txf_format_name(desc->format));
    if (are_both_cpu && ((uintptr_t)desc->pixels | desc->pitch) % 4 != 0)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "a window needs rows aligned to four bytes");
    return TXF_OK;
}

typedef struct layout_args {
    txf_window *window;
    const txf_image_desc *image;
} layout_args;

/* Each GLFW query is a round trip to the X server, so call this only if a size may have changed. */
static void update_layout(void *argument)
{
    txf_window *window = ((layout_args *)argument)->window;
    const txf_image_desc *image = ((layout_args *)argument)->image;
    int width = 0;
    int height = 0;
    if (!window->has_fixed_size &&
        (image->width != window->image_width || image->height != window->image_height))
        resize_to_image(window, image);
    window->image_width = image->width;
    window->image_height = image->height;
    glfwGetFramebufferSize(window->glfw, &width, &height);
    window->layout = (viewport_layout){.width = (uint32_t)width, .height = (uint32_t)height};
    if (width > 0 && height > 0)
        window->layout.image_rect = rect_fit(image, (uint32_t)width, (uint32_t)height);
}

txf_result txf_window_update(txf_window *window, txf_image *image, const txf_rect *changed,
                             size_t count, txf_error *error)
{
    if (window && !image)
        image = window->caption;
    TXF_TRY(validate_image(window, image, error));
    const txf_image_desc *desc = txf_image_get_desc(image);
    bool needs_full_redraw = !changed || window->is_stale || desc->width != window->image_width ||
                             desc->height != window->image_height;
    TXF_TRY(needs_full_redraw
                ? txf_run_native_task(update_layout, &(layout_args){window, desc}, error)
                : txf_get_native_display_error(error));
    window->is_stale = false;
    viewport_layout layout = window->layout;
    if (window->is_minimized || layout.image_rect.width == 0)
        return TXF_OK;
    layout.changed = needs_full_redraw ? nullptr : changed;
    layout.changed_count = count;
    if (window->caption && image != window->caption) {
        const txf_image_desc *caption_desc = txf_image_get_desc(window->caption);
        layout.caption = window->caption;
        layout.caption_rect = rect_clip(0, 0, caption_desc->width, caption_desc->height,
                                        (txf_rect){0, 0, layout.width, layout.height});
    }
    txf_result result = window->presenter->show_image(window, image, layout, error);
    /* A driver's error does not name this cause. */
    if (result != TXF_OK)
        TXF_TRY(txf_get_native_display_error(error));
    return result;
}

txf_result txf_window_show(txf_window *window, txf_image *image, txf_error *error)
{
    return txf_window_update(window, image, nullptr, 0, error);
}

typedef struct title_args {
    GLFWwindow *glfw;
    const char *title;
} title_args;

static void set_title(void *argument)
{
    title_args *args = argument;
    glfwSetWindowTitle(args->glfw, args->title);
}

txf_result txf_window_set_caption(txf_window *window, const char *text, txf_error *error)
{
    if (!window)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "txf_window_set_caption: window is NULL");
    txf_error inner_error;
    txf_image *caption = text ? txf_caption_create(window->device, text, &inner_error) : nullptr;
    if (text && !caption)
        return txf_forward_error(error, &inner_error);
    txf_image_destroy(window->caption);
    window->caption = caption;
    char title[2 * sizeof window->title] = "";
    txf_append_text(title, sizeof title, "%s%s%s", window->title, text ? " - " : "",
                    text ? text : "");
    window->is_stale = true;
    return txf_run_native_task(set_title, &(title_args){window->glfw, title}, error);
}

uint32_t txf_window_take_key(txf_window *window)
{
    uint32_t key = window ? window->key : 0;
    if (window)
        window->key = 0;
    return key;
}

txf_result txf_window_get_error(const txf_window *window, txf_error *error)
{
    if (!window)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "txf_window_get_error: window is NULL");
    return txf_get_native_display_error(error);
}

static void process_events(void *argument)
{
    uint32_t timeout_ms = *(uint32_t *)argument;
    if (timeout_ms > 0)
        glfwWaitEventsTimeout(timeout_ms / 1e3);
    else
        glfwPollEvents();
}

txf_window_state txf_window_poll(txf_window *window, uint32_t timeout_ms)
{
    if (!window)
        return TXF_WINDOW_CLOSED;
    if (window->is_stale)
        timeout_ms = 0;
    if (txf_run_native_task(process_events, &timeout_ms, nullptr) != TXF_OK ||
        glfwWindowShouldClose(window->glfw))
        return TXF_WINDOW_CLOSED;
    return window->is_stale ? TXF_WINDOW_STALE : TXF_WINDOW_FRESH;
}

static void destroy_glfw_window(void *glfw)
{
    glfwDestroyWindow(glfw);
}

void txf_window_close(txf_window *window)
{
    if (!window)
        return;
    txf_image_destroy(window->caption);
    /* A presenter whose `open` was abandoned is in no state to be closed. */
    if (window->glfw && (window->is_open || txf_get_native_display_error(nullptr) == TXF_OK))
        window->presenter->close(window);
    /* GLFW cannot destroy a window of a lost display, whose callbacks then still need `window`. */
    bool is_destroyed =
        !window->glfw || txf_run_native_task(destroy_glfw_window, window->glfw, nullptr) == TXF_OK;
    if (window->has_display)
        txf_release_native_display();
    if (is_destroyed)
        free(window);
}
