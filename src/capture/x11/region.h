/* Transfers XFIXES regions to pixman. */
#ifndef TXF_CAPTURE_X11_REGION_H
#define TXF_CAPTURE_X11_REGION_H

#include "winsys/x11_connection.h"

#include <xcb/damage.h>

/* Waits for the FetchRegion `request`, and replaces `region` with its result, which is empty on
 * failure. */
void x11_receive_region(x11_connection *x11, unsigned request, pixman_region32_t *region);

/* A DAMAGE object, and the server-side region through which it is read. */
typedef struct x11_damage {
    xcb_damage_damage_t id;
    xcb_xfixes_region_t region;
} x11_damage;

/* The initial damage is the part of `window` that no other window covers. */
x11_damage x11_create_damage(x11_connection *x11, xcb_window_t window);

/* Moves the accumulated damage to `damage.region`. Returns a request for x11_receive_region. */
unsigned x11_request_damage(x11_connection *x11, x11_damage damage);

#endif
