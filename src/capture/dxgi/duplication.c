#include "capture/dxgi/duplication.h"

#include "util/arithmetic.h"
#include "winsys/monitors_win32.h"

#include <wchar.h>

constexpr size_t MAX_DISPLAY_PATHS = 64;
/* MinGW's headers lack DISPLAYCONFIG_DEVICE_INFO_GET_SDR_WHITE_LEVEL. */
constexpr int GET_SDR_WHITE_LEVEL = 11;

bool dxgi_is_hdr(IDXGIOutput *output)
{
    IDXGIOutput6 *output6 = nullptr;
    DXGI_OUTPUT_DESC1 desc;
    bool is_hdr = SUCCEEDED(COM_QUERY(output, IDXGIOutput6, &output6)) &&
                  SUCCEEDED(IDXGIOutput6_GetDesc1(output6, &desc)) &&
                  desc.ColorSpace == DXGI_COLOR_SPACE_RGB_FULL_G2084_NONE_P2020;
    COM_RELEASE(output6);
    return is_hdr;
}

HRESULT dxgi_duplicate_output(IDXGIOutput *output, ID3D11Device *device, bool accepts_fp16,
                              IDXGIOutputDuplication **duplication)
{
    static const DXGI_FORMAT formats[] = {DXGI_FORMAT_R16G16B16A16_FLOAT,
                                          DXGI_FORMAT_B8G8R8A8_UNORM};
    IDXGIOutput5 *output5 = nullptr;
    HRESULT status = COM_QUERY(output, IDXGIOutput5, &output5);
    if (FAILED(status))
        return status;
    DPI_AWARENESS_CONTEXT previous_awareness = enable_dpi_awareness();
    status = IDXGIOutput5_DuplicateOutput1(output5, (IUnknown *)device, 0, accepts_fp16 ? 2 : 1,
                                           accepts_fp16 ? formats : formats + 1, duplication);
    SetThreadDpiAwarenessContext(previous_awareness);
    /* DuplicateOutput1 may require the whole process to be DPI-aware. */
    if (status == DXGI_ERROR_UNSUPPORTED)
        status = IDXGIOutput5_DuplicateOutput(output5, (IUnknown *)device, duplication);
    COM_RELEASE(output5);
    return status;
}

float dxgi_get_white_level(IDXGIOutput *output)
{
    DXGI_OUTPUT_DESC desc;
    DISPLAYCONFIG_PATH_INFO paths[MAX_DISPLAY_PATHS];
    DISPLAYCONFIG_MODE_INFO modes[3 * MAX_DISPLAY_PATHS];
    UINT32 path_count = TXF_COUNT(paths);
    if (FAILED(IDXGIOutput_GetDesc(output, &desc)) ||
        QueryDisplayConfig(QDC_ONLY_ACTIVE_PATHS, &path_count, paths, &(UINT32){TXF_COUNT(modes)},
                           modes, nullptr) != ERROR_SUCCESS)
        return 1;
    for (const DISPLAYCONFIG_PATH_INFO *path = paths; path < paths + path_count; path++) {
        DISPLAYCONFIG_SOURCE_DEVICE_NAME name = {
            .header = {DISPLAYCONFIG_DEVICE_INFO_GET_SOURCE_NAME, sizeof name,
                       path->sourceInfo.adapterId, path->sourceInfo.id}};
        struct {
            DISPLAYCONFIG_DEVICE_INFO_HEADER header;
            ULONG thousandths;
        } level = {{(DISPLAYCONFIG_DEVICE_INFO_TYPE)GET_SDR_WHITE_LEVEL, sizeof level,
                    path->targetInfo.adapterId, path->targetInfo.id},
                   0};
        if (DisplayConfigGetDeviceInfo(&name.header) == ERROR_SUCCESS &&
            wcscmp(name.viewGdiDeviceName, desc.DeviceName) == 0 &&
            DisplayConfigGetDeviceInfo(&level.header) == ERROR_SUCCESS && level.thousandths > 0)
            return (float)level.thousandths / 1000;
    }
    return 1;
}
