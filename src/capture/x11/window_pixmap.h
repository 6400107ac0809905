/* The backing pixmap of a captured window, and which of its pixels are the window's own.
 *
 * The X server allocates a pixmap whenever the window is redirected, mapped or resized, and fills
 * it from the screen, so it starts with other windows' pixels. A pixel counts as the window's own
 * only if it is inside the shape, and is background, border, or has been drawn since. Every other
 * pixel is masked. All regions are in the window's coordinates. */
#ifndef TXF_CAPTURE_X11_WINDOW_PIXMAP_H
#define TXF_CAPTURE_X11_WINDOW_PIXMAP_H

#include "capture/x11/paint_probe.h"

typedef struct x11_window_pixmap {
    x11_connection *x11;
    x11_probe_params params;
    x11_probe_result probe;
    xcb_window_t parent;
    uint8_t shape_event;

    pixman_region32_t painted;
    pixman_region32_t mask; /* the complement of `painted`, which must be captured as black */
    /* Pixels that were on the screen when the user chose the window. They are accepted after the
     * timeout if their window cannot be asked to repaint. */
    pixman_region32_t initially_visible;

    bool is_reallocated;
    bool is_destroyed; /* Its ID may already belong to a window of another client. */
    /* The server also reports damage when a window is moved or uncovered, although nothing is
     * drawn. An event that may precede such damage sets this, and the reader of damage clears it.
     */
    bool has_layout_changed;
    bool expects_repaint; /* The window was covered, and has not been drawn since. */
    uint64_t repaint_deadline_ns, settle_deadline_ns; /* 0 while frames are not delayed */
} x11_window_pixmap;

/* Redirects `window`, so that the server renders its covered parts too, and creates
 * `params.damage`. `is_reattachment` says that the user has not seen this window. */
void x11_window_pixmap_open(x11_window_pixmap *pixmap, x11_connection *x11, xcb_window_t window,
                            bool is_reattachment);
/* `pixmap` may be zeroed. Closing the connection frees the server's resources. */
void x11_window_pixmap_close(x11_window_pixmap *pixmap);

/* Selects the events of everything that can unmap, move or uncover the window. Call it before
 * querying the window's state, because its ancestors may have changed. */
void x11_window_pixmap_select_events(x11_window_pixmap *pixmap);
/* Returns whether `event` makes x11_window_pixmap_update necessary. */
bool x11_window_pixmap_handle_event(x11_window_pixmap *pixmap, const xcb_generic_event_t *event);

/* Names the current pixmap of the window, which is viewable, and updates the mask. */
[[nodiscard]] txf_result x11_window_pixmap_update(x11_window_pixmap *pixmap,
                                                  const xcb_get_geometry_reply_t *geometry,
                                                  txf_error *error);

/* Unmasks `damage` if it `is_reliable`, meaning that the layout did not change while it
 * accumulated. Otherwise it may probe the window again, which consumes newer damage, and then sets
 * `is_damage_lost`. */
[[nodiscard]] txf_result x11_window_pixmap_add_damage(x11_window_pixmap *pixmap,
                                                      pixman_region32_t *damage, bool is_reliable,
                                                      bool *is_damage_lost, txf_error *error);

/* Returns the time until which the first frame of `area` after an update should wait for the
 * application to repaint. Call x11_window_pixmap_end_delay before reading that frame. */
uint64_t x11_window_pixmap_get_ready_ns(x11_window_pixmap *pixmap, txf_rect area);
[[nodiscard]] txf_result x11_window_pixmap_end_delay(x11_window_pixmap *pixmap, txf_error *error);

#endif
