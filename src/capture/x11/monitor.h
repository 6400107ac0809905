/* The monitors of an X display. */
#ifndef TXF_CAPTURE_X11_MONITOR_H
#define TXF_CAPTURE_X11_MONITOR_H

#include "winsys/x11_connection.h"

txf_result x11_find_monitor(x11_connection *x11, const char *name, txf_rect *area,
                            txf_error *error);

bool x11_is_xwayland(x11_connection *x11);

#endif
