#include "backends/d3d11/device.h"

#include "backends/d3d11/formats.h"
#include "gpu/vendor.h"
#include "os/library.h"

#include <stdio.h>
#include <string.h>

typedef HRESULT(WINAPI *create_factory_function)(REFIID interface_id, void **factory);

static txf_result query_device_info(d3d_device *device, txf_error *error)
{
    txf_device_info *info = &device->base.info;
    IDXGIDevice *dxgi_device = nullptr;
    IDXGIAdapter *adapter = nullptr;
    DXGI_ADAPTER_DESC desc = {};
    COM_TRY(COM_QUERY, device->handle, IDXGIDevice, &dxgi_device);
    if (SUCCEEDED(IDXGIDevice_GetAdapter(dxgi_device, &adapter)))
        IDXGIAdapter_GetDesc(adapter, &desc);
    COM_RELEASE(adapter);
    COM_RELEASE(dxgi_device);

    D3D_FEATURE_LEVEL level = ID3D11Device1_GetFeatureLevel(device->handle);
    info->api = TXF_API_D3D11;
    /* These are the ids of the Microsoft Basic Render Driver. */
    info->software = desc.VendorId == 0x1414 && desc.DeviceId == 0x8C;
    info->max_size = level >= D3D_FEATURE_LEVEL_11_0 ? TXF_MAX_SIZE : 8192;
    info->formats = txf_d3d_get_supported_formats(device->handle);
    memcpy(&info->luid, &desc.AdapterLuid, sizeof info->luid);
    WideCharToMultiByte(CP_UTF8, 0, desc.Description, -1, info->model, sizeof info->model - 1,
                        nullptr, nullptr);
    txf_set_vendor(info, txf_get_vendor_name(desc.VendorId));
    snprintf(info->driver, sizeof info->driver, "Direct3D 11, feature level %u.%u",
             (unsigned)level >> 12, (unsigned)level >> 8 & 15);
    return TXF_OK;
}

txf_result txf_d3d_init_device(d3d_device *device, ID3D11Device *handle, txf_error *error)
{
    if (!handle)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "the ID3D11Device to adopt is null");
    D3D_FEATURE_LEVEL level = ID3D11Device_GetFeatureLevel(handle);
    if (ID3D11Device_GetCreationFlags(handle) & D3D11_CREATE_DEVICE_SINGLETHREADED)
        return TXF_FAIL(
            error, TXF_ERROR_UNSUPPORTED,
            "a device created with D3D11_CREATE_DEVICE_SINGLETHREADED is not supported");
    if (level < D3D_FEATURE_LEVEL_10_1)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "feature level 10.1 is required, but the device has %u.%u",
                        (unsigned)level >> 12, (unsigned)level >> 8 & 15);
    txf_mutex_init(&device->task_mutex);
    COM_TRY(COM_QUERY, handle, ID3D11Device1, &device->handle);
    ID3D11Device1_GetImmediateContext1(device->handle, &device->context);
    COM_TRY(COM_QUERY, device->context, ID3D10Multithread, &device->multithread);
    ID3D10Multithread_SetMultithreadProtected(device->multithread, TRUE);
    COM_TRY(ID3D11Device1_CreateDeviceContextState, device->handle, 0, &level, 1, D3D11_SDK_VERSION,
            &IID_ID3D11Device1, nullptr, &device->library_state);
    TXF_TRY(query_device_info(device, error));

    txf_device *base = &device->base;
    bool has_compute = level >= D3D_FEATURE_LEVEL_11_0;
    snprintf(base->compute_unavailable_reason, sizeof base->compute_unavailable_reason, "%s",
             has_compute ? "" : "it lacks feature level 11.0");
    device->has_bgra_stores =
        txf_d3d_has_format_support(device->handle, DXGI_FORMAT_B8G8R8A8_UNORM,
                                   D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW);
    txf_device_set_caps(
        base, &(txf_caps){.has_host_import = true,
                          .needs_cpu_staging = true,
                          .has_compute = has_compute,
                          .has_emulated_compute = base->info.software,
                          .has_async_completion = true,
                          .can_wait_on_any_thread = true,
                          .upload_conversions = FLAG_SWAP_RED_BLUE | FLAG_OPAQUE | FLAG_FLIP});
    return TXF_OK;
}

/* DXGI already enumerates the software adapter last. */
static txf_result find_adapter(size_t index, IDXGIAdapter **adapter, txf_error *error)
{
    IDXGIFactory1 *factory = nullptr;
    create_factory_function create = (create_factory_function)txf_library_get_function(
        txf_library_load("dxgi.dll"), "CreateDXGIFactory1");
    if (!create || FAILED(create(&IID_IDXGIFactory1, (void **)&factory)))
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "CreateDXGIFactory1 is missing or failed");
    HRESULT status = IDXGIFactory1_EnumAdapters(factory, (UINT)index, adapter);
    COM_RELEASE(factory);
    return FAILED(status)
               ? TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "device d3d11:%zu does not exist", index)
               : TXF_OK;
}

txf_result txf_d3d_open_device(txf_device *base, size_t index, txf_error *error)
{
    IDXGIAdapter *adapter = nullptr;
    ID3D11Device *handle = nullptr;
    PFN_D3D11_CREATE_DEVICE create = (PFN_D3D11_CREATE_DEVICE)txf_library_get_function(
        txf_library_load("d3d11.dll"), "D3D11CreateDevice");
    if (!create)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "d3d11.dll is not installed");
    TXF_TRY(find_adapter(index, &adapter, error));
    HRESULT status = create(adapter, D3D_DRIVER_TYPE_UNKNOWN, nullptr, 0, nullptr, 0,
                            D3D11_SDK_VERSION, &handle, nullptr, nullptr);
    COM_RELEASE(adapter);
    TXF_TRY(txf_com_check(status, "D3D11CreateDevice", error));
    txf_result result = txf_d3d_init_device((d3d_device *)base, handle, error);
    COM_RELEASE(handle);
    return result;
}

void txf_d3d_close_device(txf_device *base)
{
    d3d_device *device = (d3d_device *)base;
    for (size_t i = 0; i < D3D_TEXEL_TYPE_COUNT; i++) {
        COM_RELEASE(device->kernels[0][i]);
        COM_RELEASE(device->kernels[1][i]);
    }
    COM_RELEASE(device->constant_buffer);
    COM_RELEASE(device->library_state);
    COM_RELEASE(device->multithread);
    COM_RELEASE(device->context);
    COM_RELEASE(device->handle);
}

void txf_d3d_enter_context(d3d_device *device)
{
    ID3D10Multithread_Enter(device->multithread);
    ID3D11DeviceContext1_SwapDeviceContextState(device->context, device->library_state,
                                                &device->application_state);
}

void txf_d3d_leave_context(d3d_device *device)
{
    ID3D11DeviceContext1_SwapDeviceContextState(device->context, device->application_state,
                                                nullptr);
    COM_RELEASE(device->application_state);
    ID3D10Multithread_Leave(device->multithread);
}
