#include "capture/x11/region.h"

#include <stdlib.h>

void x11_receive_region(x11_connection *x11, unsigned request, pixman_region32_t *region)
{
    xcb_xfixes_fetch_region_reply_t *reply = x11_wait_for_reply(x11, request);
    int rect_count = reply ? xcb_xfixes_fetch_region_rectangles_length(reply) : 0;
    pixman_box32_t *boxes = rect_count ? calloc((size_t)rect_count, sizeof *boxes) : nullptr;
    for (int i = 0; boxes && i < rect_count; i++) {
        xcb_rectangle_t rect = xcb_xfixes_fetch_region_rectangles(reply)[i];
        boxes[i] = (pixman_box32_t){rect.x, rect.y, rect.x + rect.width, rect.y + rect.height};
    }
    pixman_region32_fini(region);
    pixman_region32_init_rects(region, boxes, boxes ? rect_count : 0);
    free(boxes);
    free(reply);
}

x11_damage x11_create_damage(x11_connection *x11, xcb_window_t window)
{
    x11_damage damage = {xcb_generate_id(x11->connection), xcb_generate_id(x11->connection)};
    xcb_damage_create(x11->connection, damage.id, window, XCB_DAMAGE_REPORT_LEVEL_NON_EMPTY);
    xcb_xfixes_create_region(x11->connection, damage.region, 0, nullptr);
    return damage;
}

unsigned x11_request_damage(x11_connection *x11, x11_damage damage)
{
    xcb_damage_subtract(x11->connection, damage.id, XCB_NONE, damage.region);
    return xcb_xfixes_fetch_region(x11->connection, damage.region).sequence;
}
