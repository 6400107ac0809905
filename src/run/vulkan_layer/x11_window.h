/* Tracks the size of an application's X11 window, on the application's connection. */
#ifndef TXF_RUN_VULKAN_LAYER_X11_WINDOW_H
#define TXF_RUN_VULKAN_LAYER_X11_WINDOW_H

#include <pthread.h>
#include <stddef.h>
#include <xcb/xcb.h>

typedef struct x11_window {
    xcb_connection_t *connection;
    xcb_window_t id;
    pthread_mutex_t mutex;    /* Any thread may query a surface's capabilities. */
    unsigned pending_request; /* The sequence number of an unanswered GetGeometry, or 0. */
    uint64_t request_time_ns;
    uint32_t width, height;
    xcb_window_t root;
} x11_window;

void x11_window_init(x11_window *window, xcb_connection_t *connection, xcb_window_t id);

/* Updates `width`, `height` and `root`, and returns false if the window no longer exists. Without
 * `should_wait` it avoids a round trip where it can, so the size may be one frame old. */
bool x11_window_update_size(x11_window *window, bool should_wait);

/* Writes the name of the window's display and screen to `name`, or "" if that is not local. The
 * size must have been updated first. */
void x11_window_get_display_name(const x11_window *window, char *name, size_t capacity);

#endif
