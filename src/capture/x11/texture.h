/* Captures a window into a GL texture, with its own context and device. */
#ifndef TXF_CAPTURE_X11_TEXTURE_H
#define TXF_CAPTURE_X11_TEXTURE_H

#include "capture/source.h"

typedef struct x11_draw_params {
    uint32_t pixmap;
    uint8_t depth;
    uint32_t width, height;
    txf_rect rect;
    /* These pixels are drawn black. `mask_x`, `mask_y` is the origin of `rect` in the mask. */
    pixman_region32_t *mask;
    int32_t mask_x, mask_y;
} x11_draw_params;

/* Returns null if the driver lacks support, or is a software renderer and `allow_software` is
 * false. The calling thread's current context is preserved. */
capture_texture *x11_texture_open(const char *display, bool allow_software);

/* Draws `params->rect` of the pixmap into the texture's image, and `cursor` over it. This
 * function and x11_texture_unbind require capture_texture_make_current. */
txf_result x11_texture_draw(capture_texture *texture, const x11_draw_params *params,
                            capture_cursor *cursor, txf_error *error);
/* Must be called before the pixmap is freed. */
void x11_texture_unbind(capture_texture *texture);

#endif
