#include "capture/x11/monitor.h"

#include "util/arithmetic.h"
#include "util/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texferry/capture.h>
#include <xcb/randr.h>

constexpr size_t MAX_MONITORS = 32;

static txf_monitor describe_monitor(x11_connection *x11, const xcb_randr_monitor_info_t *info)
{
    txf_monitor monitor = {.area = rect_clip(info->x, info->y, info->width, info->height,
                                             (txf_rect){0, 0, INT16_MAX, INT16_MAX}),
                           .primary = info->primary};
    xcb_get_atom_name_reply_t *name = X11_REQUEST(x11, get_atom_name, info->name);
    if (name)
        snprintf(monitor.name, sizeof monitor.name, "%.*s", xcb_get_atom_name_name_length(name),
                 xcb_get_atom_name_name(name));
    free(name);
    return monitor;
}

static size_t list_monitors(x11_connection *x11, txf_monitor *monitors, size_t capacity)
{
    size_t monitor_count = 0;
    xcb_randr_get_monitors_reply_t *reply = nullptr;
    if (x11_has_extension(x11, &xcb_randr_id)) {
        free(X11_REQUEST(x11, randr_query_version, 1, 5));
        reply = X11_REQUEST(x11, randr_get_monitors, x11->screen->root, true);
    }
    if (!reply)
        return 0;
    for (xcb_randr_monitor_info_iterator_t iterator =
             xcb_randr_get_monitors_monitors_iterator(reply);
         iterator.rem; xcb_randr_monitor_info_next(&iterator), monitor_count++) {
        if (monitor_count < capacity)
            monitors[monitor_count] = describe_monitor(x11, iterator.data);
    }
    free(reply);
    return monitor_count;
}

size_t txf_capture_list_monitors(const char *x11_display, txf_monitor *monitors, size_t capacity)
{
    x11_connection x11 = {};
    size_t monitor_count = 0;
    if (x11_open(&x11, x11_display, nullptr) == TXF_OK)
        monitor_count = list_monitors(&x11, monitors, monitors ? capacity : 0);
    x11_close(&x11);
    return monitor_count;
}

txf_result x11_find_monitor(x11_connection *x11, const char *name, txf_rect *area, txf_error *error)
{
    txf_monitor monitors[MAX_MONITORS];
    char names[300] = "";
    size_t monitor_count = list_monitors(x11, monitors, MAX_MONITORS);
    for (size_t i = 0; i < TXF_MIN(monitor_count, MAX_MONITORS); i++) {
        char index_text[24];
        snprintf(index_text, sizeof index_text, "%zu", i);
        *area = monitors[i].area;
        if (strcmp(name, monitors[i].name) == 0 || strcmp(name, index_text) == 0)
            return TXF_OK;
        txf_append_text(names, sizeof names, "%s%zu (%s)", i ? ", " : "", i, monitors[i].name);
    }
    TXF_TRY(x11_get_error(x11, error));
    return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                    "X display %s has no monitor \"%.64s\"; available monitors: %s", x11->name,
                    name, monitor_count ? names : "none");
}

bool x11_is_xwayland(x11_connection *x11)
{
    static const char name[] = "XWAYLAND";
    txf_monitor first_monitor = {};
    xcb_query_extension_reply_t *extension =
        X11_REQUEST(x11, query_extension, sizeof name - 1, name);
    bool has_extension = extension && extension->present;
    free(extension);
    /* Older versions of Xwayland are identified only by their output names. */
    list_monitors(x11, &first_monitor, 1);
    return has_extension || strncmp(first_monitor.name, name, sizeof name - 1) == 0;
}
