/* Publishes the frames of one of the application's windows as a share, and runs its viewer. It is
 * independent of the graphics API, whose code adopts the device and wraps the images. */
#ifndef TXF_RUN_PUBLISHER_H
#define TXF_RUN_PUBLISHER_H

#include "run/viewer_process.h"

/* The part of a publisher that passes from one surface of a window to the next. */
typedef struct window_session {
    unsigned window_number; /* It counts from 1, and is 0 until a viewer is first requested. */
    char share_name[256];
    viewer_process viewer;
} window_session;

typedef struct publisher_desc {
    /* These two identify the window. `connection` is only compared. */
    const void *connection;
    uint32_t window_id;
    /* Destroys the images that were wrapped on the publisher's device, which is about to close. */
    void (*release_images)(void *user);
    void *user;
} publisher_desc;

typedef struct window_publisher {
    publisher_desc desc;
    window_session session;
    bool is_active;
    txf_device *device;
    txf_stream *stream;
    uint64_t reported_drop_count;
    struct window_publisher *next;
} window_publisher;

/* `publisher` must stay at its address until publisher_destroy. */
void publisher_init(window_publisher *publisher, const publisher_desc *desc);
void publisher_destroy(window_publisher *publisher);

/* Ensures that a viewer is running with `present_mode`, and closes the stream if that needs a
 * change. A new viewer draws on `display_name`; `gpu_uuid` identifies the application's GPU. */
[[nodiscard]] txf_result publisher_start_viewer(window_publisher *publisher,
                                                viewer_command present_mode,
                                                const char *display_name, const char *gpu_uuid,
                                                txf_error *error);

/* Fails, and releases the viewer's socket, if the viewer has exited. */
[[nodiscard]] txf_result publisher_check_viewer(window_publisher *publisher, txf_error *error);

/* Records whether the application can present. If it cannot, the viewer is hidden so that the
 * application can draw in the window itself, and a new publisher may take the session. */
void publisher_set_active(window_publisher *publisher, bool is_active);

/* Publishes the share from `device`. The stream must be closed. `publisher` takes ownership of
 * `device`, even on failure. */
[[nodiscard]] txf_result publisher_open_stream(window_publisher *publisher, txf_device *device,
                                               txf_error *error);

/* Closes the stream and its device, if they are open. The viewer keeps running. */
void publisher_close_stream(window_publisher *publisher);

/* Sends `image`, which is on the publisher's device. In FIFO mode it waits for the receivers. The
 * first frame that one misses is reported on standard error, and the total when the stream
 * closes. */
[[nodiscard]] txf_result publisher_send_frame(window_publisher *publisher, txf_image *image,
                                              txf_error *error);

#endif
