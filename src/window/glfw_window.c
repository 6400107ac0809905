#include "window/glfw_window.h"

#include "window/native.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

txf_result txf_report_glfw_error(txf_result code, txf_error *error)
{
    const char *description = nullptr;
    glfwGetError(&description);
    return TXF_FAIL(error, code, "cannot open a window: %s",
                    description ? description : "GLFW reported no error");
}

txf_result txf_window_create_glfw(txf_window *window, const txf_window_desc *desc, txf_error *error)
{
    /* Drivers crash if context negotiation continues on a lost display. */
    TXF_TRY(txf_get_native_display_error(error));
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_ALPHA_BITS, 0);
    /* A fullscreen window stays visible while another window has the focus. */
    glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
    window->glfw = glfwCreateWindow(window->has_fixed_size ? (int)desc->width : 1,
                                    window->has_fixed_size ? (int)desc->height : 1, desc->title,
                                    nullptr, nullptr);
    txf_result result = window->glfw ? TXF_OK : txf_report_glfw_error(TXF_ERROR_UNSUPPORTED, error);
    glfwDefaultWindowHints();
    if (window->glfw)
        window->handle = txf_get_native_window(window->glfw);
    /* Wayland never tears, and with vsync a hidden window would block there indefinitely. */
    window->has_vsync = !desc->no_vsync && window->handle;
    return result;
}

txf_result txf_window_open_device(txf_window *window, const txf_window_desc *desc, txf_error *error)
{
    txf_error inner_error;
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    TXF_TRY(txf_window_create_glfw(window, desc, error));
    window->device = txf_device_open(desc->device, desc->device_options, &inner_error);
    return window->device ? TXF_OK : txf_forward_error(error, &inner_error);
}
