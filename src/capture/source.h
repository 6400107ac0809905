/* The interface between a capture and its back end. A source is one connection of a back end to a
 * screen or window; when it is lost, it is closed and a new one is opened. */
#ifndef TXF_CAPTURE_SOURCE_H
#define TXF_CAPTURE_SOURCE_H

#include "capture/buffer.h"
#include "capture/texture.h"
#include "os/clock.h"
#include "util/error.h"

#include <texferry/capture.h>

typedef struct capture_source {
    txf_capture *capture;
    /* The source has no frame at present, but must stay open to be notified when it has one. */
    bool is_suspended;
} capture_source;

typedef struct capture_backend {
    size_t source_size; /* of the back end's struct, whose first member is a capture_source */
    txf_result (*open)(capture_source *source, txf_error *error);
    /* Waits for a change or for `deadline`, and writes any change to the capture's `output`. */
    txf_result (*update)(capture_source *source, uint64_t deadline, txf_error *error);
    /* This is also called after `open` fails. */
    void (*close)(capture_source *source);
} capture_backend;

/* What a window that was found by title must share with one that replaces it. */
typedef struct window_identity {
    char *title, *class_name; /* owned; null until a window is found */
    bool is_auxiliary;        /* It is not a top-level application window. */
    char description[256];    /* of the window that was found last */
} window_identity;

struct txf_capture {
    txf_capture_desc desc; /* owns copies of its strings */
    const capture_backend *backend;
    capture_source *source; /* null while disconnected */
    capture_buffer output;
    capture_texture *texture; /* if not null, replaces the pixels of `output` */

    char fallback[256];   /* why `backend` is not the preferred one; otherwise empty */
    bool has_delivered;   /* whether a frame has been returned */
    bool is_x11_window;   /* false for the root window */
    char *restore_token;  /* the portal's token for this capture; the file may hold another */
    txf_error last_error; /* why the source is disconnected or has failed permanently */
    uint64_t next_retry_ns;
    window_identity window;
};

extern const capture_backend txf_x11_capture_backend, txf_portal_capture_backend,
    txf_dxgi_capture_backend, txf_gdi_capture_backend;

/* Opens a source of `capture->backend`. Call capture_close_source even after a failure. */
[[nodiscard]] txf_result capture_open_source(txf_capture *capture, txf_error *error);
void capture_close_source(txf_capture *capture);

#endif
