/* Selects Desktop Duplication or GDI. */
#include "capture/select_backend.h"

txf_result capture_select_backend(txf_capture *capture, txf_error *error)
{
    const txf_capture_desc *desc = &capture->desc;
    if (desc->x11_display || desc->system == TXF_CAPTURE_X11 || desc->system == TXF_CAPTURE_PORTAL)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "X11 and Wayland capture is supported only on Linux");
    if (desc->window)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "window capture is supported only on Linux; specify a monitor or a region");
    if (desc->system != TXF_CAPTURE_GDI) {
        txf_error dxgi_error;
        capture->backend = &txf_dxgi_capture_backend;
        txf_result result = capture_open_source(capture, &dxgi_error);
        if (result == TXF_OK)
            return TXF_OK;
        capture_close_source(capture);
        if (result == TXF_ERROR_DEVICE_LOST) /* GDI cannot read the secure desktop either. */
            return TXF_OK;
        if (result == TXF_ERROR_NOT_FOUND || desc->system == TXF_CAPTURE_DUPLICATION)
            return txf_forward_error(error, &dxgi_error);
        capture_texture_close(capture->texture);
        capture->texture = nullptr;
        txf_append_text(
            capture->fallback, sizeof capture->fallback,
            "capturing with GDI, which is slower, because Desktop Duplication is unavailable: %s",
            dxgi_error.message);
    }
    capture->backend = &txf_gdi_capture_backend;
    return capture_open_source(capture, error);
}
