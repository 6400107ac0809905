/* A connection to an X server. Pixels are transferred through shared memory (MIT-SHM) if the
 * server supports it, and otherwise through the socket. */
#ifndef TXF_WINSYS_X11_CONNECTION_H
#define TXF_WINSYS_X11_CONNECTION_H

#include "winsys/pixman_image.h"

#include <xcb/xcb.h>

typedef struct x11_connection {
    xcb_connection_t *connection;
    const xcb_screen_t *screen;
    int screen_number;
    char name[64];
    bool has_shm;
    uint32_t reply_timeout_ms; /* 0 selects 30 seconds */
    /* After a timeout, no reply is awaited until the server sends data again. */
    bool has_timed_out;
} x11_connection;

/* The server's attachment of a shareable image. */
typedef struct x11_segment {
    uint32_t id; /* 0 if nothing is attached */
    uint64_t inode;
} x11_segment;

/* Sends `request` and returns its reply, which the caller frees, or null on failure. */
#define X11_REQUEST(x11, request, ...)                                                             \
    ((xcb_##request##_reply_t *)x11_wait_for_reply(                                                \
        x11, xcb_##request((x11)->connection, __VA_ARGS__).sequence))
void *x11_wait_for_reply(x11_connection *x11, unsigned request);
/* Waits up to `timeout_ms` for a server that timed out to send data or disconnect. Returns
 * whether it did. */
bool x11_wait_for_recovery(x11_connection *x11, int timeout_ms);

/* Connects to `display`, or to $DISPLAY if it is null. Call x11_close even after a failure. */
txf_result x11_open(x11_connection *x11, const char *display, txf_error *error);
void x11_close(x11_connection *x11);
txf_result x11_get_error(x11_connection *x11, txf_error *error);
bool x11_has_extension(x11_connection *x11, xcb_extension_t *extension);
uint8_t x11_get_first_event(x11_connection *x11, xcb_extension_t *extension);

txf_result x11_get_visual_format(x11_connection *x11, xcb_visualid_t visual,
                                 pixman_format_code_t *format, txf_error *error);

/* Attaches the memory of `image` to `segment`, unless it is already attached. Returns false if
 * the memory cannot be shared. */
bool x11_attach_image(x11_connection *x11, x11_segment *segment, const txf_image *image);

/* Reads `area` of `source` to `offset` in the memory of `image`, and waits for the server.
 * `pitch` must be the row size of `area`, padded to four bytes. */
txf_result x11_get_image(x11_connection *x11, xcb_drawable_t source, txf_rect area,
                         const txf_image *image, const x11_segment *segment, size_t offset,
                         size_t pitch, txf_error *error);

/* Queues a copy of `area` of `source`, which has the screen's format, to `x`, `y`. */
void x11_put_image(x11_connection *x11, xcb_drawable_t destination, xcb_gcontext_t gc, uint32_t x,
                   uint32_t y, pixman_image_t *source, const x11_segment *segment, txf_rect area);

#endif
