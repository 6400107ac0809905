/* The Direct3D and DXGI declarations, with their C macros. */
#ifndef TXF_CAPTURE_DXGI_DIRECT3D_H
#define TXF_CAPTURE_DXGI_DIRECT3D_H

#include "os/com_win32.h"

#include <d3d11_1.h>
#include <dxgi1_6.h>

#define AS_RESOURCE(object) ((ID3D11Resource *)(object))

#endif
