/* Determines which pixels of a redirected window the X server paints, and asks the application to
 * paint the others. All regions are in the window's coordinates. */
#ifndef TXF_CAPTURE_X11_PAINT_PROBE_H
#define TXF_CAPTURE_X11_PAINT_PROBE_H

#include "capture/x11/region.h"

typedef struct x11_probe_params {
    xcb_window_t window;
    xcb_pixmap_t pixmap; /* the window's backing pixmap */
    x11_damage damage;   /* The probe consumes the accumulated damage. */
    uint16_t width, height, border_width;
    uint8_t depth;
} x11_probe_params;

typedef struct x11_probe_result {
    pixman_region32_t shape; /* the bounding shape, without the border */
    /* The pixels of windows on which no client selects Expose events. */
    pixman_region32_t without_expose;
    bool has_background; /* whether any of the windows has a background */
    bool had_damage;
} x11_probe_result;

/* Adds the backgrounds and borders of the window and its descendants to `painted`, restricts
 * `painted` to the shape, and sends Expose events for the rest of the shape. No pixel changes. The
 * regions of `result` must be initialised. */
[[nodiscard]] txf_result x11_probe_window(x11_connection *x11, const x11_probe_params *params,
                                          pixman_region32_t *painted, x11_probe_result *result,
                                          txf_error *error);

#endif
