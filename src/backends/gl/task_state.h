/* The context state that any task may change or depend on. */
#ifndef TXF_BACKENDS_GL_TASK_STATE_H
#define TXF_BACKENDS_GL_TASK_STATE_H

#include "backends/gl/device.h"

/* Runs `task` with default pixel transfer state, and then restores the application's state. */
txf_result txf_gl_run_with_saved_state(const gl_device *device, txf_task task, void *user,
                                       txf_error *error);

/* Sets all of this state to its defaults. Tasks do not restore it until the application has used
 * the context. */
void txf_gl_reset_task_state(const gl_device *device);

#endif
