/* Native window operations on X11. */
#include "window/native.h"

#include "winsys/x11_connection.h"
#include "winsys/xlib_display.h"

#include <stdlib.h>
#include <xcb/shape.h>

/* These are declared in glfw3native.h. They are weak because a GLFW that is built for Wayland alone
 * does not define them. */
Window glfwGetX11Window(GLFWwindow *window) __attribute__((weak));
Display *glfwGetX11Display(void) __attribute__((weak));

/* Only the main thread uses these. `display` is null on Wayland, and while it is not retained. */
static Display *display;
static size_t reference_count;

void txf_retain_native_display(void)
{
    if (reference_count++ > 0)
        return;
    display = glfwGetX11Display ? glfwGetX11Display() : nullptr;
    if (display)
        xlib_display_trap_io_errors(display);
}

void txf_release_native_display(void)
{
    if (--reference_count > 0 || !display)
        return;
    xlib_display_untrap_io_errors(display);
    display = nullptr;
}

static txf_result report_lost_display(txf_error *error)
{
    return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST,
                    "lost the connection to X display %s, which showed the window",
                    display ? DisplayString(display) : XDisplayName(nullptr));
}

txf_result txf_get_native_display_error(txf_error *error)
{
    return display && xlib_display_is_lost(display) ? report_lost_display(error) : TXF_OK;
}

txf_result txf_run_native_task(void (*task)(void *argument), void *argument, txf_error *error)
{
    TXF_TRY(txf_get_native_display_error(error));
    return xlib_try_call(task, argument) ? TXF_OK : report_lost_display(error);
}

uintptr_t txf_get_native_window(GLFWwindow *glfw)
{
    return glfwGetX11Window ? glfwGetX11Window(glfw) : 0;
}

/* The window gets an empty input shape, so pointer events go to `parent`, and so does the
 * keyboard focus. */
static txf_result reparent_window(x11_connection *x11, xcb_window_t window, xcb_window_t parent,
                                  txf_error *error)
{
    TXF_TRY(x11_open(x11, nullptr, error));
    if (!x11_has_extension(x11, &xcb_shape_id))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "X display %s lacks the SHAPE extension",
                        x11->name);
    xcb_shape_rectangles(x11->connection, XCB_SHAPE_SO_SET, XCB_SHAPE_SK_INPUT,
                         XCB_CLIP_ORDERING_UNSORTED, window, 0, 0, 0, nullptr);
    /* Without override-redirect, a parent that manages its children, as Godot's does, would
     * never map the window. */
    xcb_change_window_attributes(x11->connection, window, XCB_CW_OVERRIDE_REDIRECT, &(uint32_t){1});
    xcb_reparent_window(x11->connection, window, parent, 0, 0);
    /* The parent's own children stay on top. */
    xcb_configure_window(x11->connection, window, XCB_CONFIG_WINDOW_STACK_MODE,
                         &(uint32_t){XCB_STACK_MODE_BELOW});
    xcb_query_tree_reply_t *tree = X11_REQUEST(x11, query_tree, window);
    bool is_reparented = tree && tree->parent == parent;
    free(tree);
    return is_reparented ? TXF_OK
                         : TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "X display %s has no window 0x%x",
                                    x11->name, parent);
}

txf_result txf_embed_native_window(uintptr_t window, uint64_t parent, txf_error *error)
{
    if (!window)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "txf_window_desc.parent is supported only on X11");
    x11_connection x11 = {};
    txf_result result = reparent_window(&x11, (xcb_window_t)window, (xcb_window_t)parent, error);
    x11_close(&x11);
    return result;
}
