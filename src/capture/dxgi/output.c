#include "capture/dxgi/output.h"

static bool find_adapter_output(dxgi_output *output, HMONITOR monitor)
{
    for (UINT i = 0; SUCCEEDED(IDXGIAdapter_EnumOutputs(output->adapter, i, &output->handle));
         i++) {
        if (SUCCEEDED(IDXGIOutput_GetDesc(output->handle, &output->desc)) &&
            output->desc.Monitor == monitor)
            return true;
        COM_RELEASE(output->handle);
    }
    return false;
}

/* A new factory is created each time, because a factory describes the monitors as they were at
 * its creation. */
bool dxgi_output_open(dxgi_output *output, HMONITOR monitor)
{
    if (FAILED(CreateDXGIFactory1(&IID_IDXGIFactory1, (void **)&output->factory)))
        return false;
    for (UINT i = 0; SUCCEEDED(IDXGIFactory1_EnumAdapters(output->factory, i, &output->adapter));
         i++) {
        if (find_adapter_output(output, monitor))
            return true;
        COM_RELEASE(output->adapter);
    }
    return false;
}

void dxgi_output_close(dxgi_output *output)
{
    COM_RELEASE(output->handle);
    COM_RELEASE(output->adapter);
    COM_RELEASE(output->factory);
}
