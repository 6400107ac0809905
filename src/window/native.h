/* The window system's own handle of a GLFW window. */
#ifndef TXF_WINDOW_NATIVE_H
#define TXF_WINDOW_NATIVE_H

#include "util/error.h"

typedef struct GLFWwindow GLFWwindow;

/* Returns the X11 window ID or the HWND of `glfw`, or 0 on Wayland. */
uintptr_t txf_get_native_window(GLFWwindow *glfw);

/* Makes the native `window` a child of `parent` that takes no input. Only X11 supports this. */
[[nodiscard]] txf_result txf_embed_native_window(uintptr_t window, uint64_t parent,
                                                 txf_error *error);

/* Xlib exits the process when it loses its server. Between these calls, which nest, the loss of
 * GLFW's display is reported by txf_get_native_display_error instead. GLFW must be initialised. */
void txf_retain_native_display(void);
void txf_release_native_display(void);
[[nodiscard]] txf_result txf_get_native_display_error(txf_error *error);

/* Calls `task`, unless the display is lost. GLFW crashes if Xlib returns after such a loss, so the
 * task is then abandoned, and its resources leak. */
[[nodiscard]] txf_result txf_run_native_task(void (*task)(void *argument), void *argument,
                                             txf_error *error);

#endif
