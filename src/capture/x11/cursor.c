#include "capture/x11/cursor.h"

#include "os/clock.h"

#include <stdlib.h>
#include <xcb/xfixes.h>

constexpr uint64_t ACTIVE_POLL_INTERVAL_NS = 8 * TXF_NS_PER_MS;
constexpr uint64_t IDLE_POLL_INTERVAL_NS = 50 * TXF_NS_PER_MS;
constexpr uint64_t IDLE_THRESHOLD_NS = 1000 * TXF_NS_PER_MS;
constexpr int32_t OFFSCREEN_COORDINATE = INT16_MIN;

static void fetch_shape(x11_cursor *cursor, x11_connection *x11)
{
    xcb_xfixes_get_cursor_image_reply_t *reply =
        x11_wait_for_reply(x11, xcb_xfixes_get_cursor_image(x11->connection).sequence);
    pixman_image_t *shape = nullptr;
    if (reply && xcb_xfixes_get_cursor_image_cursor_image_length(reply) > 0)
        shape = pixman_image_create_bits(PIXMAN_a8r8g8b8, reply->width, reply->height,
                                         xcb_xfixes_get_cursor_image_cursor_image(reply),
                                         reply->width * 4);
    capture_cursor_set_shape(&cursor->state, shape, reply ? reply->xhot : 0,
                             reply ? reply->yhot : 0);
    if (shape)
        pixman_image_unref(shape);
    free(reply);
    cursor->shape_is_stale = false;
}

/* Returns the pointer's position in `window`, or null if it is outside or over another window. */
static xcb_query_pointer_reply_t *query_position(x11_connection *x11, xcb_window_t window,
                                                 xcb_window_t parent)
{
    unsigned parent_request = parent ? xcb_query_pointer(x11->connection, parent).sequence : 0;
    xcb_query_pointer_reply_t *position = X11_REQUEST(x11, query_pointer, window);
    xcb_query_pointer_reply_t *parent_position =
        parent ? x11_wait_for_reply(x11, parent_request) : nullptr;
    bool is_inside = position && position->same_screen &&
                     (!parent || (parent_position && parent_position->child == window));
    free(parent_position);
    if (is_inside)
        return position;
    free(position);
    return nullptr;
}

bool x11_cursor_poll(x11_cursor *cursor, x11_connection *x11, xcb_window_t window,
                     xcb_window_t parent, txf_rect area)
{
    uint64_t now = txf_now_ns();
    if (now < cursor->next_poll_ns && !cursor->shape_is_stale)
        return false;
    if (cursor->shape_is_stale)
        fetch_shape(cursor, x11);
    xcb_query_pointer_reply_t *position = query_position(x11, window, parent);
    int32_t x = position ? position->win_x - (int32_t)area.x : OFFSCREEN_COORDINATE;
    int32_t y = position ? position->win_y - (int32_t)area.y : OFFSCREEN_COORDINATE;
    free(position);
    bool has_moved = x != cursor->state.x || y != cursor->state.y;
    cursor->state.x = x;
    cursor->state.y = y;
    if (has_moved)
        cursor->last_move_ns = now;
    cursor->next_poll_ns =
        now + (now - cursor->last_move_ns < IDLE_THRESHOLD_NS ? ACTIVE_POLL_INTERVAL_NS
                                                              : IDLE_POLL_INTERVAL_NS);
    return has_moved || cursor->state.shape_changed;
}
