/* Xlib displays whose errors do not exit the process. */
#ifndef TXF_WINSYS_XLIB_DISPLAY_H
#define TXF_WINSYS_XLIB_DISPLAY_H

#include <X11/Xlib.h>

/* Opens a display that ignores protocol errors and survives the loss of its server. */
Display *xlib_display_open(const char *name);

/* Makes `display` survive the loss of its server, after which its requests fail. */
void xlib_display_trap_io_errors(Display *display);
/* Restores Xlib's default, which is to exit, unless the server has already been lost. */
void xlib_display_untrap_io_errors(Display *display);

/* Calls `function`, and abandons it with longjmp if it loses the server of any display. This is for
 * code that uses Xlib's results unchecked. Returns whether `function` returned. */
bool xlib_try_call(void (*function)(void *argument), void *argument);

bool xlib_display_is_lost(Display *display);

#endif
