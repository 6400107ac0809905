/* Selects X11 or the ScreenCast portal. */
#include "capture/select_backend.h"

#include "capture/x11/texture.h"

#include <stdlib.h>
#include <string.h>

static bool is_wayland_session(void)
{
    const char *display = getenv("WAYLAND_DISPLAY");
    const char *session_type = getenv("XDG_SESSION_TYPE");
    return (display && display[0]) || (session_type && strcmp(session_type, "wayland") == 0);
}

txf_result capture_select_backend(txf_capture *capture, txf_error *error)
{
    const txf_capture_desc *desc = &capture->desc;
    if (desc->system > TXF_CAPTURE_PORTAL)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "Desktop Duplication and GDI are supported only on Windows");
    bool uses_portal = desc->system == TXF_CAPTURE_AUTO
                           ? is_wayland_session() && !desc->x11_display && !desc->window
                           : desc->system == TXF_CAPTURE_PORTAL;
    if (uses_portal && (desc->monitor || desc->window))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "on Wayland a monitor or window cannot be named, because the portal's "
                        "dialog selects it; "
                        "use the ask-again option to show the dialog");
    capture->backend = uses_portal ? &txf_portal_capture_backend : &txf_x11_capture_backend;
    TXF_TRY(capture_open_source(capture, error));
    if (capture->is_x11_window && desc->start != TXF_CAPTURE_ON_CPU)
        capture->texture = x11_texture_open(desc->x11_display, desc->start == TXF_CAPTURE_ON_GL);
    return TXF_OK;
}
