#include "winsys/monitors_win32.h"

#include <stdio.h>
#include <string.h>
#include <texferry/capture.h>

constexpr size_t MAX_MONITORS = 64;

typedef struct monitor_list {
    size_t count;
    HMONITOR handles[MAX_MONITORS];
    MONITORINFOEXA infos[MAX_MONITORS];
    POINT origin; /* the top left corner of the virtual screen */
} monitor_list;

static BOOL CALLBACK add_monitor(HMONITOR handle, HDC, RECT *, LPARAM user_data)
{
    monitor_list *list = (monitor_list *)user_data; /* NOLINT(performance-no-int-to-ptr) */
    list->handles[list->count] = handle;
    list->infos[list->count].cbSize = sizeof *list->infos;
    list->count += GetMonitorInfoA(handle, (MONITORINFO *)&list->infos[list->count]) ? 1 : 0;
    return list->count < MAX_MONITORS;
}

static void enumerate_monitors(monitor_list *list)
{
    DPI_AWARENESS_CONTEXT previous_awareness = enable_dpi_awareness();
    list->count = 0;
    list->origin =
        (POINT){GetSystemMetrics(SM_XVIRTUALSCREEN), GetSystemMetrics(SM_YVIRTUALSCREEN)};
    EnumDisplayMonitors(nullptr, nullptr, add_monitor, (LPARAM)list);
    SetThreadDpiAwarenessContext(previous_awareness);
}

static const char *get_monitor_name(const MONITORINFOEXA *info)
{
    return info->szDevice + strspn(info->szDevice, "\\.");
}

size_t txf_capture_list_monitors(const char *x11_display, txf_monitor *monitors, size_t capacity)
{
    monitor_list list;
    if (x11_display)
        return 0;
    enumerate_monitors(&list);
    for (size_t i = 0; monitors && i < list.count && i < capacity; i++) {
        RECT bounds = list.infos[i].rcMonitor;
        monitors[i] = (txf_monitor){.area = {(uint32_t)(bounds.left - list.origin.x),
                                             (uint32_t)(bounds.top - list.origin.y),
                                             (uint32_t)(bounds.right - bounds.left),
                                             (uint32_t)(bounds.bottom - bounds.top)},
                                    .primary = list.infos[i].dwFlags & MONITORINFOF_PRIMARY};
        snprintf(monitors[i].name, sizeof monitors[i].name, "%s", get_monitor_name(&list.infos[i]));
    }
    return list.count;
}

txf_result monitor_find(const char *name, HMONITOR *handle, RECT *area, txf_error *error)
{
    monitor_list list;
    char names[300] = "";
    enumerate_monitors(&list);
    for (size_t i = 0; i < list.count; i++) {
        const MONITORINFOEXA *info = &list.infos[i];
        char index_text[24];
        snprintf(index_text, sizeof index_text, "%zu", i);
        *handle = list.handles[i];
        *area = info->rcMonitor;
        if (name ? strcmp(name, get_monitor_name(info)) == 0 || strcmp(name, index_text) == 0
                 : (info->dwFlags & MONITORINFOF_PRIMARY) != 0)
            return TXF_OK;
        txf_append_text(names, sizeof names, "%s%zu (%s)", i ? ", " : "", i,
                        get_monitor_name(info));
    }
    return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                    "there is no monitor \"%.64s\"; available monitors: %s",
                    name ? name : "primary", list.count ? names : "none");
}
