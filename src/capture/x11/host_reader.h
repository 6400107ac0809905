/* Reads rectangles of an X drawable into a capture's buffer in host memory. */
#ifndef TXF_CAPTURE_X11_HOST_READER_H
#define TXF_CAPTURE_X11_HOST_READER_H

#include "capture/buffer.h"
#include "winsys/x11_connection.h"

typedef struct x11_host_reader {
    x11_connection *x11;
    capture_buffer *output;
    pixman_buffer scratch; /* in the drawable's format */
    x11_segment output_segment, scratch_segment;
} x11_host_reader;

typedef struct x11_read_params {
    xcb_drawable_t drawable;
    uint32_t x, y;         /* the origin of the output in the window */
    uint16_t border_width; /* the offset of the window in `drawable` */
    /* The pixels of the window that are read as black, or null. */
    pixman_region32_t *mask;
    bool is_polled; /* The rectangles may be unchanged, so their rows are compared. */
} x11_read_params;

/* Prepares to read a drawable of `format`, at the current size of `output`. */
[[nodiscard]] txf_result x11_host_reader_configure(x11_host_reader *reader, x11_connection *x11,
                                                   capture_buffer *output,
                                                   pixman_format_code_t format, txf_error *error);

/* Reads `rect` of the output, and adds what may have changed to its damage. */
[[nodiscard]] txf_result x11_host_reader_read(x11_host_reader *reader,
                                              const x11_read_params *params, txf_rect rect,
                                              txf_error *error);

void x11_host_reader_release(x11_host_reader *reader);

#endif
