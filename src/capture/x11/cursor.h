/* Tracks the X cursor. No event reports every movement, so the position is polled, at a lower
 * rate while it is idle. */
#ifndef TXF_CAPTURE_X11_CURSOR_H
#define TXF_CAPTURE_X11_CURSOR_H

#include "capture/buffer.h"
#include "winsys/x11_connection.h"

typedef struct x11_cursor {
    capture_cursor state;
    bool shape_is_stale;
    uint64_t next_poll_ns, last_move_ns;
} x11_cursor;

/* Queries the cursor if a poll is due, and returns whether it changed. `area` is the captured area
 * of `window`. The cursor is hidden unless the pointer is in `window`, whose parent is `parent`, or
 * XCB_NONE for the root. */
bool x11_cursor_poll(x11_cursor *cursor, x11_connection *x11, xcb_window_t window,
                     xcb_window_t parent, txf_rect area);

#endif
