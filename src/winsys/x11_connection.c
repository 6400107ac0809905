#include "winsys/x11_connection.h"

#include "os/clock.h"
#include "util/arithmetic.h"
#include "util/error.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <xcb/shm.h>
#include <xcb/xcbext.h>

constexpr uint32_t DEFAULT_REPLY_TIMEOUT_MS = 30000;

static bool wait_for_input(x11_connection *x11, int timeout_ms)
{
    struct pollfd input = {xcb_get_file_descriptor(x11->connection), POLLIN, 0};
    return poll(&input, 1, timeout_ms) > 0;
}

void *x11_wait_for_reply(x11_connection *x11, unsigned request)
{
    void *reply = nullptr;
    uint64_t deadline =
        txf_make_deadline(x11->reply_timeout_ms ? x11->reply_timeout_ms : DEFAULT_REPLY_TIMEOUT_MS);
    if (!x11->has_timed_out)
        xcb_flush(x11->connection);
    while (!x11->has_timed_out) {
        if (xcb_poll_for_reply(x11->connection, request, &reply, nullptr))
            return reply;
        x11->has_timed_out = !wait_for_input(x11, txf_get_remaining_ms(deadline)) &&
                             txf_get_remaining_ns(deadline) == 0;
    }
    xcb_discard_reply(x11->connection, request);
    return nullptr;
}

bool x11_wait_for_recovery(x11_connection *x11, int timeout_ms)
{
    x11->has_timed_out =
        !xcb_connection_has_error(x11->connection) && !wait_for_input(x11, timeout_ms);
    return !x11->has_timed_out;
}

bool x11_has_extension(x11_connection *x11, xcb_extension_t *extension)
{
    const xcb_query_extension_reply_t *reply = xcb_get_extension_data(x11->connection, extension);
    return reply && reply->present;
}

uint8_t x11_get_first_event(x11_connection *x11, xcb_extension_t *extension)
{
    const xcb_query_extension_reply_t *reply = xcb_get_extension_data(x11->connection, extension);
    return reply ? reply->first_event : 0;
}

/* Only file descriptors are used, because a System V ID may refer to unrelated memory if the
 * server runs in another container. */
static bool supports_shm_fd(x11_connection *x11)
{
    struct sockaddr_storage address = {};
    socklen_t size = sizeof address;
    getsockname(xcb_get_file_descriptor(x11->connection), (struct sockaddr *)&address, &size);
    if (address.ss_family != AF_UNIX || !x11_has_extension(x11, &xcb_shm_id))
        return false;
    xcb_shm_query_version_reply_t *version =
        x11_wait_for_reply(x11, xcb_shm_query_version(x11->connection).sequence);
    bool accepts_fds = version && (version->major_version > 1 || version->minor_version >= 2);
    free(version);
    return accepts_fds;
}

txf_result x11_open(x11_connection *x11, const char *display, txf_error *error)
{
    if (!display || !display[0])
        display = getenv("DISPLAY");
    if (!display || !display[0])
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "there is no X display: DISPLAY is not set");
    snprintf(x11->name, sizeof x11->name, "%s", display);
    x11->connection = xcb_connect(display, &x11->screen_number);
    if (xcb_connection_has_error(x11->connection))
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                        "cannot connect to X display \"%s\"; the name must have the form \":1\", "
                        "and the server must be running and authorize this user",
                        x11->name);
    xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(x11->connection));
    for (int i = 0; i < x11->screen_number; i++)
        xcb_screen_next(&screens);
    x11->screen = screens.data;
    x11->has_shm = supports_shm_fd(x11);
    return TXF_OK;
}

void x11_close(x11_connection *x11)
{
    xcb_disconnect(x11->connection);
    x11->connection = nullptr;
}

txf_result x11_get_error(x11_connection *x11, txf_error *error)
{
    if (xcb_connection_has_error(x11->connection))
        return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST, "lost the connection to X display %s",
                        x11->name);
    if (x11->has_timed_out)
        return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST, "X display %s has stopped responding",
                        x11->name);
    return TXF_OK;
}

static const xcb_visualtype_t *find_visual(x11_connection *x11, xcb_visualid_t id, uint8_t *depth)
{
    for (xcb_depth_iterator_t depths = xcb_screen_allowed_depths_iterator(x11->screen); depths.rem;
         xcb_depth_next(&depths)) {
        *depth = depths.data->depth;
        for (xcb_visualtype_iterator_t iterator = xcb_depth_visuals_iterator(depths.data);
             iterator.rem; xcb_visualtype_next(&iterator)) {
            if (iterator.data->visual_id == id)
                return iterator.data;
        }
    }
    return nullptr;
}

txf_result x11_get_visual_format(x11_connection *x11, xcb_visualid_t visual,
                                 pixman_format_code_t *format, txf_error *error)
{
    static const struct {
        uint32_t red_mask;
        pixman_format_code_t format;
    } formats[] = {{0xFF0000, PIXMAN_x8r8g8b8},      {0xFF, PIXMAN_x8b8g8r8},
                   {0x3FF00000, PIXMAN_x2r10g10b10}, {0x3FF, PIXMAN_x2b10g10r10},
                   {0xF800, PIXMAN_r5g6b5},          {0x7C00, PIXMAN_x1r5g5b5}};
    const xcb_setup_t *setup = xcb_get_setup(x11->connection);
    uint8_t depth = 0;
    uint32_t bits_per_pixel = 0;
    const xcb_visualtype_t *visual_type = find_visual(x11, visual, &depth);
    for (xcb_format_iterator_t iterator = xcb_setup_pixmap_formats_iterator(setup); iterator.rem;
         xcb_format_next(&iterator)) {
        if (iterator.data->depth == depth && iterator.data->scanline_pad == 32)
            bits_per_pixel = iterator.data->bits_per_pixel;
    }
    for (size_t i = 0; visual_type && i < TXF_COUNT(formats); i++) {
        *format = formats[i].format;
        if (visual_type->red_mask == formats[i].red_mask &&
            bits_per_pixel == PIXMAN_FORMAT_BPP(*format) &&
            setup->image_byte_order == XCB_IMAGE_ORDER_LSB_FIRST)
            return TXF_OK;
    }
    return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                    "X display %s has a depth of %u; a TrueColor visual of depth 15, 16, 24 or 30 "
                    "is required",
                    x11->name, depth);
}

bool x11_attach_image(x11_connection *x11, x11_segment *segment, const txf_image *image)
{
    struct stat file_status;
    int fd = (int)txf_image_get_handle(image);
    bool is_shareable = x11->has_shm && fd >= 0 && fstat(fd, &file_status) == 0;
    if (is_shareable && segment->id && segment->inode == file_status.st_ino)
        return true;
    if (segment->id)
        xcb_shm_detach(x11->connection, segment->id);
    *segment = (x11_segment){};
    fd = is_shareable ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0)
        return false;
    uint32_t id = xcb_generate_id(x11->connection);
    xcb_generic_error_t *attach_error = xcb_request_check(
        x11->connection, xcb_shm_attach_fd_checked(x11->connection, id, fd, false));
    x11->has_shm = !attach_error;
    free(attach_error);
    if (x11->has_shm)
        *segment = (x11_segment){id, file_status.st_ino};
    return x11->has_shm;
}

txf_result x11_get_image(x11_connection *x11, xcb_drawable_t source, txf_rect area,
                         const txf_image *image, const x11_segment *segment, size_t offset,
                         size_t pitch, txf_error *error)
{
    int16_t x = (int16_t)area.x;
    int16_t y = (int16_t)area.y;
    uint16_t width = (uint16_t)area.width;
    uint16_t height = (uint16_t)area.height;
    void *reply = nullptr;
    if (segment->id)
        reply = X11_REQUEST(x11, shm_get_image, source, x, y, width, height, UINT32_MAX,
                            XCB_IMAGE_FORMAT_Z_PIXMAP, segment->id, (uint32_t)offset);
    else
        reply = X11_REQUEST(x11, get_image, XCB_IMAGE_FORMAT_Z_PIXMAP, source, x, y, width, height,
                            UINT32_MAX);
    if (!reply) {
        TXF_TRY(x11_get_error(x11, error));
        return TXF_FAIL(error, TXF_ERROR_DRIVER, "GetImage of %ux%u+%u+%u failed on X display %s",
                        area.width, area.height, area.x, area.y, x11->name);
    }
    if (!segment->id)
        memcpy((uint8_t *)txf_image_get_desc(image)->pixels + offset, xcb_get_image_data(reply),
               TXF_MIN((size_t)xcb_get_image_data_length(reply), pitch * height));
    free(reply);
    return TXF_OK;
}

void x11_put_image(x11_connection *x11, xcb_drawable_t destination, xcb_gcontext_t gc, uint32_t x,
                   uint32_t y, pixman_image_t *source, const x11_segment *segment, txf_rect area)
{
    uint8_t depth = x11->screen->root_depth;
    uint32_t pitch = (uint32_t)pixman_image_get_stride(source);
    uint32_t pixel_size = PIXMAN_FORMAT_BPP(pixman_image_get_format(source)) / 8;
    if (segment->id) {
        xcb_shm_put_image(x11->connection, destination, gc, (uint16_t)(pitch / pixel_size),
                          (uint16_t)pixman_image_get_height(source), (uint16_t)area.x,
                          (uint16_t)area.y, (uint16_t)area.width, (uint16_t)area.height, (int16_t)x,
                          (int16_t)y, depth, XCB_IMAGE_FORMAT_Z_PIXMAP, false, segment->id, 0);
        return;
    }
    const uint8_t *first_column = (uint8_t *)pixman_image_get_data(source) + area.x * pixel_size;
    for (uint32_t row = 0; row < area.height; row++)
        xcb_put_image(x11->connection, XCB_IMAGE_FORMAT_Z_PIXMAP, destination, gc,
                      (uint16_t)area.width, 1, (int16_t)x, (int16_t)(y + row), 0, depth,
                      area.width * pixel_size, first_column + (size_t)(area.y + row) * pitch);
}
