/* The public functions for an application's ID3D11Device. */
#include "backends/d3d11/backend.h"
#include "backends/d3d11/device.h"

#include <texferry/d3d11.h>

txf_device *txf_d3d11_adopt(ID3D11Device *handle, const txf_device_options *options,
                            txf_error *error)
{
    txf_device *device = txf_device_create(&txf_d3d11_backend, options, error);
    if (!device || txf_d3d_init_device((d3d_device *)device, handle, error) == TXF_OK)
        return device;
    txf_device_release(device);
    return nullptr;
}

ID3D11Device *txf_d3d11_device(const txf_device *device)
{
    bool is_d3d11 = device && device->backend == &txf_d3d11_backend;
    return is_d3d11 ? (ID3D11Device *)((const d3d_device *)device)->handle : nullptr;
}
