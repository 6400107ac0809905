/* Finds the window to capture on an X display. */
#ifndef TXF_CAPTURE_X11_WINDOW_SEARCH_H
#define TXF_CAPTURE_X11_WINDOW_SEARCH_H

#include "capture/source.h"
#include "winsys/x11_connection.h"

/* Returns whether `name` is a window ID rather than a title, and if so sets `window`. */
bool x11_parse_window_id(const char *name, xcb_window_t *window);

/* If `identity` is empty, finds the one window whose title best matches `query`, and fills in
 * `identity`. Otherwise finds the one window that has the same identity. */
[[nodiscard]] txf_result x11_find_window(x11_connection *x11, const char *query,
                                         window_identity *identity, xcb_window_t *window,
                                         txf_error *error);

#endif
