/* The cursor, which Desktop Duplication delivers separately from the desktop image. */
#ifndef TXF_CAPTURE_DXGI_CURSOR_H
#define TXF_CAPTURE_DXGI_CURSOR_H

#include "capture/dxgi/direct3d.h"

typedef struct dxgi_cursor {
    ID3D11ShaderResourceView *shape; /* in the format that desktop.hlsl reads */
    UINT width, height;
    /* The top left corner of the shape, in logical (unrotated) coordinates. */
    DXGI_OUTDUPL_POINTER_POSITION position;
} dxgi_cursor;

/* Reads the cursor update of `frame`, which must not have been released. */
HRESULT dxgi_cursor_update(dxgi_cursor *cursor, ID3D11Device *device,
                           IDXGIOutputDuplication *duplication,
                           const DXGI_OUTDUPL_FRAME_INFO *frame);

#endif
