/* Captures into a Direct3D texture, on the monitor's adapter. All textures on one adapter share a
 * Direct3D device, so that they can share a duplicator. */
#ifndef TXF_CAPTURE_DXGI_TEXTURE_H
#define TXF_CAPTURE_DXGI_TEXTURE_H

#include "capture/dxgi/duplicator.h"
#include "capture/source.h"

/* The constants of desktop.hlsl. */
typedef struct dxgi_draw_params {
    txf_rect rect;
    dxgi_transform transform;
    POINT cursor_origin;
    uint32_t cursor_width, cursor_height;
    float white_level, padding;
} dxgi_draw_params;

/* Call capture_texture_close on `*texture` even after a failure. */
txf_result dxgi_texture_open(IDXGIAdapter *adapter, capture_texture **texture, txf_error *error);

txf_result dxgi_texture_resize(capture_texture *texture, uint32_t width, uint32_t height,
                               txf_error *error);

/* Draws `params->rect` from `desktop`. The caller must hold the duplicators' lock. */
void dxgi_texture_draw(capture_texture *texture, const dxgi_draw_params *params,
                       const dxgi_desktop *desktop);

#endif
