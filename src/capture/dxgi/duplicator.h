/* Duplicates a monitor, and keeps a copy of its desktop. A process may have only one duplication
 * of each monitor, so all of its captures of that monitor subscribe to one duplicator.
 *
 * Surfaces are in scan-out orientation. Logical coordinates are those that the user sees. */
#ifndef TXF_CAPTURE_DXGI_DUPLICATOR_H
#define TXF_CAPTURE_DXGI_DUPLICATOR_H

#include "capture/dxgi/cursor.h"
#include "capture/dxgi/output.h"
#include "winsys/pixman_image.h"

/* The surface position of logical pixel 0, 0, and the offsets of one logical column and row. */
typedef struct dxgi_transform {
    POINT origin, x_step, y_step;
} dxgi_transform;

typedef struct dxgi_desktop {
    ID3D11ShaderResourceView *surface;
    txf_rect bounds; /* in logical coordinates */
    dxgi_transform transform;
    float white_level; /* SDR white on a linear surface; 0 on an 8-bit one */
    dxgi_cursor cursor;
} dxgi_desktop;

typedef struct dxgi_subscriber {
    bool shows_cursor;
    rect_list damage; /* in logical coordinates; the subscriber clears it */
    struct dxgi_duplicator *duplicator;
    struct dxgi_subscriber *next;
} dxgi_subscriber;

typedef struct dxgi_status {
    HRESULT code;
    const char *call; /* the function that returned `code`, if it is a failure */
} dxgi_status;

/* One lock protects all duplicators, desktops and subscribers. The functions below require it. */
void dxgi_lock_duplicators(void);
void dxgi_unlock_duplicators(void);

/* `device` must be the shared device of the adapter of `output`. */
dxgi_status dxgi_subscribe(dxgi_subscriber *subscriber, const dxgi_output *output,
                           ID3D11Device *device);
/* This is also valid if `subscriber` is not subscribed. */
void dxgi_unsubscribe(dxgi_subscriber *subscriber);

/* Applies the next frame, if there is one, and adds its damage to every subscriber. `will_wait`
 * means that the caller polls repeatedly for each frame. A failure is permanent. */
dxgi_status dxgi_poll_desktop(dxgi_subscriber *subscriber, bool will_wait);

/* Returns null until the desktop has a valid frame. */
const dxgi_desktop *dxgi_get_desktop(const dxgi_subscriber *subscriber);

/* Returns an empty rectangle if the cursor is not visible. */
txf_rect dxgi_get_cursor_rect(const dxgi_desktop *desktop);

#endif
