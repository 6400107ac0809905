/* Creates the GLFW window of a txf_window, for its presenter. */
#ifndef TXF_WINDOW_GLFW_WINDOW_H
#define TXF_WINDOW_GLFW_WINDOW_H

#include "window/presenter.h"

/* Sets `error` to `code` and GLFW's description of its last error. Returns `code`. */
txf_result txf_report_glfw_error(txf_result code, txf_error *error);

/* Creates `window->glfw`, hidden, with the window hints that are set. Resets the hints. */
[[nodiscard]] txf_result txf_window_create_glfw(txf_window *window, const txf_window_desc *desc,
                                                txf_error *error);

/* Creates `window->glfw` with no GL context, and opens `desc->device` as `window->device`. */
[[nodiscard]] txf_result txf_window_open_device(txf_window *window, const txf_window_desc *desc,
                                                txf_error *error);

#endif
