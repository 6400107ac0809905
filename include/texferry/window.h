/* A window that shows images. Link texferry::window.
 *
 * It is built on GLFW, so call every function on the main thread. It initializes GLFW if
 * necessary, resets GLFW's window hints, and never terminates GLFW. It does not affect the
 * application's own windows, except that while a window is open, Xlib does not exit the process
 * when GLFW's X server does. */
#ifndef TEXFERRY_WINDOW_H
#define TEXFERRY_WINDOW_H

#include <texferry/texferry.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct txf_window txf_window;
struct GLFWwindow;

typedef struct txf_window_desc {
    const char *title;
    /* The device that draws the window, named as for txf_device_open. Default: "gl". GL cannot
     * choose its GPU, so a name such as "gl:1" fails unless the context is created on that GPU.
     * "vk:1" creates a swapchain on that GPU, and "cpu" needs no driver. */
    const char *device;
    /* Its `gl` field describes the context to negotiate. */
    const txf_device_options *device_options;
    /* If set, the window appears immediately, and does not resize itself to the image. */
    uint32_t width, height;
    bool fullscreen; /* F11 toggles this. */
    /* The name or index of the monitor for fullscreen. Default: the primary monitor. */
    const char *monitor;
    bool no_vsync;
    /* For X11 only: a window of any process to embed this one in. This window is drawn unscaled
     * in the parent's top left corner, and the parent gets all input. Close this window before
     * the parent. */
    uint64_t parent;
    uint64_t reserved[3];
} txf_window_desc;

/* Opens a window, which the caller closes. It appears with its first image, at that image's size
 * or the largest that fits. A GL window negotiates the best available context, makes it current,
 * and initializes GLEW. Its device works only while that context is current, so with several
 * windows use glfwMakeContextCurrent. */
TXF_API txf_window *txf_window_open(const txf_window_desc *desc, txf_error *error);

/* Returns the GLFW window, for input and for drawing with GL and glfwSwapBuffers. `window` owns
 * it and its user pointer. */
TXF_API struct GLFWwindow *txf_window_glfw(const txf_window *window);

/* Returns the device that draws `window`, which owns it. Use it as the `to` device of a stream. */
TXF_API txf_device *txf_window_device(const txf_window *window);

/* Shows `image`, an RGBA8, BGRA8, RGBX8 or BGRX8 image on the window's device, with row 0 at the
 * top and its aspect ratio preserved. A cpu window accepts an image of any cpu device, and does
 * not copy a shareable one. NULL shows only the caption. It may block until the display's next
 * refresh, but not while the window is hidden. */
TXF_API txf_result txf_window_show(txf_window *window, txf_image *image, txf_error *error);

/* Like txf_window_show, for an `image` that differs from the last one shown only within the
 * `count` rectangles of `changed`. */
TXF_API txf_result txf_window_update(txf_window *window, txf_image *image, const txf_rect *changed,
                                     size_t count, txf_error *error);

/* Sets the caption to `text`, one line of ASCII. It is added to the title, and drawn over a
 * corner of the image from the next txf_window_show. NULL removes it. It blocks while the
 * caption is uploaded. */
TXF_API txf_result txf_window_set_caption(txf_window *window, const char *text, txf_error *error);

typedef enum txf_window_state {
    TXF_WINDOW_FRESH, /* The window still shows the last image. */
    TXF_WINDOW_STALE, /* The window was resized or exposed, so show the image again. */
    TXF_WINDOW_CLOSED /* The user closed it or pressed Escape, or its display is lost. */
} txf_window_state;

/* Processes the events of `window`, waiting up to `timeout_ms` for one. */
TXF_API txf_window_state txf_window_poll(txf_window *window, uint32_t timeout_ms);

/* Returns TXF_ERROR_DEVICE_LOST if the connection to the X server of `window` is lost, which is
 * permanent, and otherwise TXF_OK. It does not block. */
TXF_API txf_result txf_window_get_error(const txf_window *window, txf_error *error);

/* Returns the last character typed in `window` since the previous call, or 0. */
TXF_API uint32_t txf_window_take_key(txf_window *window);

/* Closes `window`. Destroy the streams and images of its device first. It accepts NULL. */
TXF_API void txf_window_close(txf_window *window);

#ifdef __cplusplus
}
#endif
#endif
