/* Opening a device, and sharing its immediate context with the application. */
#ifndef TXF_BACKENDS_D3D11_DEVICE_H
#define TXF_BACKENDS_D3D11_DEVICE_H

#include "gpu/backend.h"
#include "os/com_win32.h"

#include <d3d11_1.h>

#define AS_RESOURCE(object) ((ID3D11Resource *)(object))

/* The type of the texture views that a kernel binds. These are kernel.hlsl's variants. */
typedef enum d3d_texel_type {
    D3D_TEXEL_UINT,
    D3D_TEXEL_UNORM,
    D3D_TEXEL_TYPE_COUNT
} d3d_texel_type;

typedef struct d3d_device {
    txf_device base;
    ID3D11Device1 *handle;
    ID3D11DeviceContext1 *context;
    ID3D10Multithread *multithread;
    ID3DDeviceContextState *library_state, *application_state;
    bool has_bgra_stores; /* Typed unordered access to BGRA is optional. */
    txf_mutex task_mutex;
    _Atomic DWORD task_thread_id; /* The thread that holds `task_mutex`, or 0. */
    ID3D11ComputeShader *kernels[2][D3D_TEXEL_TYPE_COUNT]; /* Pack, then unpack. */
    ID3D11Buffer *constant_buffer;
} d3d_device;

/* Initializes `device` on `handle`, to which it adds a reference. */
[[nodiscard]] txf_result txf_d3d_init_device(d3d_device *device, ID3D11Device *handle,
                                             txf_error *error);
txf_result txf_d3d_open_device(txf_device *base, size_t index, txf_error *error);
void txf_d3d_close_device(txf_device *base);

/* Between these calls, the calling thread has exclusive use of the immediate context, and the
 * application's state is swapped out. */
void txf_d3d_enter_context(d3d_device *device);
void txf_d3d_leave_context(d3d_device *device);

#endif
