/* Starts, controls and stops the process that draws a share in a window. See protocol.h. */
#ifndef TXF_RUN_VIEWER_PROCESS_H
#define TXF_RUN_VIEWER_PROCESS_H

#include "run/protocol.h"
#include "util/error.h"

#include <sys/types.h>

/* A zeroed one is not running. */
typedef struct viewer_process {
    /* The process that started it, or 0 if it is not running. A forked child must not stop it. */
    pid_t owner_pid;
    pid_t pid;
    int socket_fd;
    viewer_command present_mode;
} viewer_process;

/* The command line of a viewer, which protocol.h describes. */
typedef struct viewer_arguments {
    const char *display_name;
    uint32_t window_id;
    unsigned window_number;
    const char *share_name;
    const char *gpu_uuid;
} viewer_arguments;

/* Starts `viewer`, which must not be running. It draws nothing until it has a present mode. */
[[nodiscard]] txf_result viewer_start(viewer_process *viewer, const viewer_arguments *arguments,
                                      txf_error *error);

/* Sends `present_mode`, and waits until `viewer` can draw. It stops the viewer on failure. */
[[nodiscard]] txf_result viewer_set_present_mode(viewer_process *viewer,
                                                 viewer_command present_mode, txf_error *error);

/* Sends `command` without blocking, if `viewer` is running. */
void viewer_send_command(const viewer_process *viewer, viewer_command command);

/* Also returns true if `viewer` was never started. */
bool viewer_has_exited(const viewer_process *viewer);

/* Tells `viewer` to exit, and kills it after a timeout. It does nothing unless the calling process
 * started it. */
void viewer_stop(viewer_process *viewer);

#endif
