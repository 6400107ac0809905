/* The DXGI formats of each txf_format. */
#ifndef TXF_BACKENDS_D3D11_FORMATS_H
#define TXF_BACKENDS_D3D11_FORMATS_H

#include "format/format.h"
#include "os/com_win32.h"

#include <d3d11_1.h>

typedef struct d3d_format {
    DXGI_FORMAT typed, typeless;
    DXGI_FORMAT view; /* The format, with the same bits, of the views that kernels bind. */
    uint32_t channel_count;
} d3d_format;

extern const d3d_format txf_d3d_formats[TXF_FORMAT_COUNT];

/* Returns whether `format` has any of the D3D11_FORMAT_SUPPORT bits in `support_flags`. */
bool txf_d3d_has_format_support(ID3D11Device1 *device, DXGI_FORMAT format, UINT support_flags);

/* Returns the set of formats that `device` supports in 2D textures. */
uint64_t txf_d3d_get_supported_formats(ID3D11Device1 *device);

/* Returns the format that `native_format` stores, or TXF_FORMAT_DEFAULT if there is none. */
txf_format txf_d3d_find_format(DXGI_FORMAT native_format);

#endif
