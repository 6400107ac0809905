/* Xlib's error handlers are process-wide. Protocol errors can be discarded before they reach the
 * handler, but I/O errors cannot, so the application's I/O error handler is chained.
 *
 * Only this file includes Xlibint.h: Xlib has no public way to read a display's exit handler or
 * its I/O error flag. */
#include "winsys/xlib_display.h"

#include <X11/Xlibint.h>
#include <pthread.h>
#include <setjmp.h>

constexpr int ERROR_CODE_COUNT = 256;

static XIOErrorHandler application_handler;
static thread_local jmp_buf *io_error_target;

static Bool discard_error(Display *, XErrorEvent *, xError *)
{
    return False;
}

static void on_io_error_exit(Display *display, void *)
{
    /* Xlib locked the display because it expects the process to exit. */
    XUnlockDisplay(display);
}

static int on_io_error(Display *display)
{
    if (io_error_target) {
        on_io_error_exit(display, nullptr);
        longjmp(*io_error_target, 1);
    }
    return display->exit_handler == on_io_error_exit ? 0 : application_handler(display);
}

static void replace_io_error_handler(void)
{
    application_handler = XSetIOErrorHandler(on_io_error);
}

static void install_io_error_handler(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, replace_io_error_handler);
}

bool xlib_try_call(void (*function)(void *argument), void *argument)
{
    install_io_error_handler();
    jmp_buf target;
    jmp_buf *outer_target = io_error_target;
    if (setjmp(target)) {
        io_error_target = outer_target;
        return false;
    }
    io_error_target = &target;
    function(argument);
    io_error_target = outer_target;
    return true;
}

void xlib_display_trap_io_errors(Display *display)
{
    install_io_error_handler();
    XSetIOErrorExitHandler(display, on_io_error_exit, nullptr);
}

void xlib_display_untrap_io_errors(Display *display)
{
    if (!xlib_display_is_lost(display))
        XSetIOErrorExitHandler(display, nullptr, nullptr);
}

Display *xlib_display_open(const char *name)
{
    Display *display = XOpenDisplay(name && name[0] ? name : nullptr);
    if (!display)
        return nullptr;
    xlib_display_trap_io_errors(display);
    for (int code = 1; code < ERROR_CODE_COUNT; code++)
        XESetWireToError(display, code, discard_error);
    return display;
}

bool xlib_display_is_lost(Display *display)
{
    /* XEventsQueued does not read from the connection while the queue has events. */
    LockDisplay(display);
    _XEventsQueued(display, QueuedAfterReading);
    UnlockDisplay(display);
    return display->flags & XlibDisplayIOError;
}
