/* The state of a window, and the interface through which each API presents an image in it. */
#ifndef TXF_WINDOW_PRESENTER_H
#define TXF_WINDOW_PRESENTER_H

#include "util/error.h"
#include "winsys/pixman_image.h"

#include <texferry/window.h>

typedef struct GLFWwindow GLFWwindow;

/* What to draw in a framebuffer of `width` by `height`. The area around the image is black. */
typedef struct viewport_layout {
    uint32_t width, height;
    txf_rect image_rect;
    /* If not null, this is drawn over the image in `caption_rect`, cropped and not scaled. */
    txf_image *caption;
    txf_rect caption_rect;
    /* The rectangles of the image that changed, or null if everything must be drawn. */
    const txf_rect *changed;
    size_t changed_count;
} viewport_layout;

typedef struct presenter {
    size_t size; /* The size of the presenter's window struct, which starts with a txf_window. */
    /* Creates `window->glfw` and `window->device`. */
    txf_result (*open)(txf_window *window, const txf_window_desc *desc, txf_error *error);
    txf_result (*show_image)(txf_window *window, txf_image *image, viewport_layout layout,
                             txf_error *error);
    /* Closes the device. It is also called after a failed `open` that created `window->glfw`. */
    void (*close)(txf_window *window);
} presenter;

typedef struct window_geometry {
    int x, y, width, height;
} window_geometry;

struct txf_window {
    const presenter *presenter;
    GLFWwindow *glfw;
    txf_device *device;
    uintptr_t handle;                   /* The native window, or 0 on Wayland. */
    uint32_t image_width, image_height; /* The size of the last image shown. */
    viewport_layout layout;             /* The framebuffer size and `image_rect` of that image. */
    txf_image *caption;
    char title[256], monitor[128];
    window_geometry windowed_geometry; /* This is restored when fullscreen ends. */
    uint32_t key;                      /* The character that txf_window_take_key returns next. */
    bool has_fixed_size;               /* It does not resize itself to the image. */
    bool is_child;                     /* It is embedded in txf_window_desc.parent. */
    bool is_stale;                     /* The next image must be drawn in full. */
    bool has_display;                  /* It has retained the native display. */
    bool is_open;                      /* txf_window_open has succeeded. */
    bool is_minimized;
    bool has_vsync;
};

extern const presenter txf_gl_presenter, txf_vulkan_presenter, txf_cpu_presenter;

#endif
