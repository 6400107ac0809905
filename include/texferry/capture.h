/* Screen capture on X11, on Wayland through the ScreenCast portal, and on Windows. Link
 * texferry::capture. Only one thread at a time may use a capture. */
#ifndef TEXFERRY_CAPTURE_H
#define TEXFERRY_CAPTURE_H

#include <texferry/texferry.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct txf_capture txf_capture;

typedef enum txf_capture_system {
    /* Uses the portal in a Wayland session, unless an X display or window is named. On Windows,
     * uses Desktop Duplication if it is available. */
    TXF_CAPTURE_AUTO,
    TXF_CAPTURE_X11,
    TXF_CAPTURE_PORTAL,
    TXF_CAPTURE_DUPLICATION,
    TXF_CAPTURE_GDI
} txf_capture_system;

/* Where captured frames are stored. An X window can stay in GL by texture-from-pixmap, and a
 * duplicated desktop can stay in Direct3D. Every other source is captured to host memory. */
typedef enum txf_capture_start {
    TXF_CAPTURE_ON_CPU,
    TXF_CAPTURE_ON_GPU, /* On the GPU if that is possible and GL is not a software driver. */
    TXF_CAPTURE_ON_GL   /* In GL if the display's driver supports it, even in software. */
} txf_capture_start;

typedef struct txf_capture_desc {
    txf_device *device; /* Required: a CPU device, which the caller keeps open. */
    txf_capture_system system;
    txf_rect region; /* A rectangle of the screen, monitor or window. Default: all of it. */
    bool hide_cursor;

    /* A name or an index from txf_capture_list_monitors. Default on Windows: the primary
     * monitor. */
    const char *monitor;
    txf_capture_start start;

    /* These two are for X11. */
    const char *x11_display; /* Such as ":1". Default: $DISPLAY. */
    /* A window ID, such as "0x400007", or part of a title in UTF-8. If a window that was found by
     * title closes, only one with the same class and the same whole title replaces it. Pixels that
     * are outside the window's shape, or that it has not painted, are black. */
    const char *window;

    /* These two are for the portal, whose dialog chooses the monitor or window. The user's
     * consent is stored in $XDG_STATE_HOME/texferry/PROGRAM.token, and `ask_again` ignores it. */
    bool ask_again;
    uint32_t consent_timeout_ms; /* Default: two minutes. */
    uint64_t reserved[8];
} txf_capture_desc;

/* The capture owns everything here. It is read-only, and valid until txf_capture_next returns
 * another frame or fails permanently. */
typedef struct txf_capture_frame {
    txf_image *image;       /* Opaque 8-bit colour. It is shareable if it is on the CPU. */
    const txf_rect *damage; /* Covers every change since the previous frame. */
    size_t damage_count;
    uint64_t reserved[4];
} txf_capture_frame;

typedef struct txf_monitor {
    char name[64];
    txf_rect area;
    bool primary;
    uint64_t reserved[4];
} txf_monitor;

/* Writes to `monitors` up to `capacity` monitors of Windows or of `x11_display` (NULL means
 * $DISPLAY), and returns the total number, which is 0 if the display cannot be reached. It
 * blocks for the X server. */
TXF_API size_t txf_capture_list_monitors(const char *x11_display, txf_monitor *monitors,
                                         size_t capacity);

/* Opens a capture, which the caller closes. It blocks while it connects, but does not wait for
 * the user's consent. */
TXF_API txf_capture *txf_capture_open(const txf_capture_desc *desc, txf_error *error);

/* Returns the device of the captured images: `desc->device`, or a device that `capture` owns. */
TXF_API txf_device *txf_capture_device(const txf_capture *capture);

/* If `capture` had to fall back to a slower method, returns the reason, which it owns. Otherwise
 * returns NULL. */
TXF_API const char *txf_capture_fallback(const txf_capture *capture);

/* If `desc->window` is a title, returns one line with the ID, title and class of the window that
 * `capture` last attached to. Otherwise returns NULL. `capture` owns the text, and
 * txf_capture_next may change it. */
TXF_API const char *txf_capture_get_window_description(const txf_capture *capture);

/* Waits up to `timeout_ms` for the captured image to change, and fills in `frame`. The first
 * frame is entirely damaged, and the size may change from one frame to the next. Other results
 * are:
 *
 *  - TXF_TIMEOUT: nothing has changed.
 *  - TXF_ERROR_DEVICE_LOST: the source is disconnected. Keep calling, and it is reopened when it
 *    returns. An X server that is stopped or grabbed blocks the call for five seconds, and then
 *    counts as disconnected.
 *  - TXF_ENDED: the window that was named by ID has closed, or the user has stopped sharing.
 *  - Any other error is permanent.
 *
 * A capture in GL leaves its GLX context current, which its device requires, so give it a thread
 * of its own. */
TXF_API txf_result txf_capture_next(txf_capture *capture, txf_capture_frame *frame,
                                    uint32_t timeout_ms, txf_error *error);

/* Unbinds that GLX context, so that another thread may use or close `capture`. */
TXF_API void txf_capture_leave_thread(txf_capture *capture);

/* Closes `capture`. Close the streams of its device first. It accepts NULL. */
TXF_API void txf_capture_close(txf_capture *capture);

#ifdef __cplusplus
}
#endif
#endif
