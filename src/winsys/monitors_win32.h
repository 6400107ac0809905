/* Enumerates monitors in physical pixels, regardless of the application's DPI awareness. */
#ifndef TXF_WINSYS_MONITORS_WIN32_H
#define TXF_WINSYS_MONITORS_WIN32_H

#include "util/error.h"

#include <windows.h>

/* Finds the monitor whose name or decimal index is `name`; null selects the primary monitor.
 * `area` receives its bounds on the virtual screen. */
txf_result monitor_find(const char *name, HMONITOR *handle, RECT *area, txf_error *error);

/* Makes the calling thread use physical pixels. Returns the previous context, which the caller
 * restores with SetThreadDpiAwarenessContext. */
static inline DPI_AWARENESS_CONTEXT enable_dpi_awareness(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE);
}

#endif
