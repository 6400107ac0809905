/* The protocol between `texferry run`, the code that it injects into the application, and the
 * viewers.
 *
 * The injected code only publishes a share. For each window it starts a viewer process, which
 * subscribes to the share and draws it. So the application loads no second driver, and Vulkan's
 * loader is not re-entered. The command line is:
 *
 * `texferry view DISPLAY WINDOW NUMBER SHARE UUID`
 *
 * An empty DISPLAY means $DISPLAY. WINDOW is the window's id, NUMBER its number within the
 * application (from 1), and UUID that of the GPU that renders it.
 *
 * The viewer's standard input is a socket, on which it receives commands of one byte each. It
 * replies to a present mode with its pid_t once it can draw. */
#ifndef TXF_RUN_PROTOCOL_H
#define TXF_RUN_PROTOCOL_H

typedef enum viewer_command {
    VIEWER_NO_COMMAND,
    VIEWER_MODE_FIFO,
    VIEWER_MODE_MAILBOX,
    VIEWER_MODE_IMMEDIATE,
    VIEWER_HIDE, /* Hides the viewer's window until the next frame. */
    VIEWER_EXIT  /* This is signalled by shutting the socket down. */
} viewer_command;

/* The names of environment variables. The layer's manifest also has the first two. */
#define RUN_ENV_ENABLE "TEXFERRY_RUN"
#define RUN_ENV_DISABLE "TEXFERRY_NO_RUN"
#define RUN_ENV_COMMAND "TEXFERRY_COMMAND"
#define RUN_ENV_FROM "TEXFERRY_FROM"
#define RUN_ENV_TO "TEXFERRY_TO"
#define RUN_ENV_SHARE "TEXFERRY_SHARE"
#define RUN_ENV_REPORT "TEXFERRY_REPORT"

/* The manifest's path, relative to a directory of XDG_DATA_DIRS. */
#define RUN_MANIFEST_PATH "vulkan/implicit_layer.d/texferry.json"

#endif
