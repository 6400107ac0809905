/* Native window operations on Windows. */
#include "window/native.h"

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_WIN32
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>

uintptr_t txf_get_native_window(GLFWwindow *glfw)
{
    return (uintptr_t)glfwGetWin32Window(glfw);
}

txf_result txf_embed_native_window(uintptr_t window, uint64_t parent, txf_error *error)
{
    (void)window, (void)parent;
    return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                    "txf_window_desc.parent is supported only on X11");
}

/* A Windows process has no display connection to lose. */
void txf_retain_native_display(void)
{
}

void txf_release_native_display(void)
{
}

txf_result txf_get_native_display_error(txf_error *)
{
    return TXF_OK;
}

txf_result txf_run_native_task(void (*task)(void *argument), void *argument, txf_error *)
{
    task(argument);
    return TXF_OK;
}
