#include "x11_fixture.h"

#include "child_process.h"
#include "fatal.h"
#include "os/clock.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xcb/damage.h>

constexpr int SCREEN_WIDTH = 1920;
constexpr int SCREEN_HEIGHT = 1080;
constexpr int CHARACTER_WIDTH = 6;
constexpr int LINE_HEIGHT = 13;
constexpr int COLUMN_COUNT = 255;
constexpr int MARKER_SIZE = 200;
constexpr int MARKER_Y = SCREEN_HEIGHT / 2;
/* The cursor stays in this many rows at the top, because only some relays draw it. */
constexpr int CURSOR_SIZE = 32;
constexpr uint32_t TEXT_COLOUR = 0xD0D0D0;
constexpr uint32_t BACKGROUND_COLOUR = 0x202028;

/* Starts Xvfb on a free display, and connects `out_server` to it. */
static pid_t start_server(x11_connection *out_server)
{
    int display_pipe[2];
    char fd_text[16];
    char display_name[16] = ":";
    if (pipe(display_pipe) != 0)
        exit_with_error("cannot create a pipe for Xvfb: %s", strerror(errno));
    snprintf(fd_text, sizeof fd_text, "%d", display_pipe[1]);
    const char *argv[] = {"Xvfb",         "-displayfd", fd_text, "-screen",  "0",
                          "1920x1080x24", "-nolisten",  "tcp",   "-noreset", nullptr};
    pid_t pid = spawn_process(argv, nullptr);
    close(display_pipe[1]);
    FILE *display_file = fdopen(display_pipe[0], "r");
    if (pid < 0 || !display_file || !fgets(display_name + 1, sizeof display_name - 1, display_file))
        exit_with_error("cannot start Xvfb");
    fclose(display_file);
    display_name[strcspn(display_name, "\n")] = '\0';
    require_ok(x11_open(out_server, display_name, &last_error));
    return pid;
}

static void draw_random_text(x11_fixture *fixture, int column, int baseline_y, int length)
{
    xcb_connection_t *connection = fixture->source.connection;
    char text[COLUMN_COUNT];
    for (int i = 0; i < length; i++)
        text[i] = (char)('!' + (fixture->character_count++ * 2654435761U >> 12) % 90);
    xcb_change_gc(connection, fixture->gc, XCB_GC_FOREGROUND, &TEXT_COLOUR);
    xcb_image_text_8(connection, (uint8_t)length, fixture->source.screen->root, fixture->gc,
                     (int16_t)(MARKER_SIZE + column * CHARACTER_WIDTH), (int16_t)baseline_y, text);
}

void x11_fixture_start(x11_fixture *fixture)
{
    *fixture = (x11_fixture){};
    fixture->source_pid = start_server(&fixture->source);
    fixture->destination_pid = start_server(&fixture->destination);

    xcb_connection_t *connection = fixture->source.connection;
    xcb_window_t root = fixture->source.screen->root;
    fixture->gc = xcb_generate_id(connection);
    xcb_create_gc(connection, fixture->gc, root, XCB_GC_BACKGROUND | XCB_GC_GRAPHICS_EXPOSURES,
                  (uint32_t[]){BACKGROUND_COLOUR, false});
    for (int y = LINE_HEIGHT; y < SCREEN_HEIGHT; y += LINE_HEIGHT)
        draw_random_text(fixture, 0, y, COLUMN_COUNT);
    xcb_warp_pointer(connection, XCB_NONE, root, 0, 0, 0, 0, SCREEN_WIDTH - CURSOR_SIZE, 0);
    x11_fixture_advance_marker(fixture);
    /* The DAMAGE extension rejects all other requests until the version is negotiated. */
    free(X11_REQUEST(&fixture->destination, damage_query_version, 1, 1));
}

void x11_fixture_stop(x11_fixture *fixture)
{
    x11_close(&fixture->source);
    x11_close(&fixture->destination);
    terminate_process(fixture->source_pid);
    terminate_process(fixture->destination_pid);
}

void x11_fixture_type_character(x11_fixture *fixture)
{
    draw_random_text(fixture, (int)(fixture->character_count % COLUMN_COUNT), 40 * LINE_HEIGHT, 1);
    xcb_flush(fixture->source.connection);
}

void x11_fixture_scroll_line(x11_fixture *fixture)
{
    xcb_window_t root = fixture->source.screen->root;
    xcb_copy_area(fixture->source.connection, root, root, fixture->gc, 0, LINE_HEIGHT, 0, 0,
                  SCREEN_WIDTH, SCREEN_HEIGHT - LINE_HEIGHT);
    draw_random_text(fixture, 0, SCREEN_HEIGHT - 3, COLUMN_COUNT);
    x11_fixture_advance_marker(fixture);
}

void x11_fixture_advance_marker(x11_fixture *fixture)
{
    xcb_connection_t *connection = fixture->source.connection;
    fixture->frame_number++;
    xcb_change_gc(connection, fixture->gc, XCB_GC_FOREGROUND, &fixture->frame_number);
    xcb_poly_fill_rectangle(connection, fixture->source.screen->root, fixture->gc, 1,
                            &(xcb_rectangle_t){0, MARKER_Y, MARKER_SIZE, MARKER_SIZE});
    xcb_flush(connection);
}

void x11_fixture_start_damage_events(x11_fixture *fixture)
{
    xcb_connection_t *connection = fixture->destination.connection;
    fixture->damage = xcb_generate_id(connection);
    xcb_damage_create(connection, fixture->damage, fixture->destination.screen->root,
                      XCB_DAMAGE_REPORT_LEVEL_NON_EMPTY);
    xcb_flush(connection);
}

void x11_fixture_stop_damage_events(x11_fixture *fixture)
{
    xcb_damage_destroy(fixture->destination.connection, fixture->damage);
    xcb_flush(fixture->destination.connection);
}

/* The caller frees the reply. */
static xcb_get_image_reply_t *read_screen(x11_connection *server, xcb_rectangle_t rect)
{
    xcb_get_image_reply_t *reply =
        X11_REQUEST(server, get_image, XCB_IMAGE_FORMAT_Z_PIXMAP, server->screen->root, rect.x,
                    rect.y, rect.width, rect.height, 0xFFFFFF);
    if (!reply)
        exit_with_error("GetImage failed on X display %s", server->name);
    return reply;
}

uint32_t x11_fixture_wait_for_damage(x11_fixture *fixture, uint64_t deadline_ns)
{
    xcb_connection_t *connection = fixture->destination.connection;
    xcb_generic_event_t *event = nullptr;
    while ((event = xcb_poll_for_event(connection)) == nullptr) {
        uint64_t remaining_ns = txf_get_remaining_ns(deadline_ns);
        if (remaining_ns == 0)
            return 0;
        struct timespec timeout = {(time_t)(remaining_ns / TXF_NS_PER_SECOND),
                                   (long)(remaining_ns % TXF_NS_PER_SECOND)};
        struct pollfd poll_fd = {.fd = xcb_get_file_descriptor(connection), .events = POLLIN};
        ppoll(&poll_fd, 1, &timeout, nullptr);
    }
    free(event);
    xcb_damage_subtract(connection, fixture->damage, XCB_NONE, XCB_NONE);

    xcb_rectangle_t marker_centre = {MARKER_SIZE / 2, MARKER_Y + MARKER_SIZE / 2, 1, 1};
    xcb_get_image_reply_t *reply = read_screen(&fixture->destination, marker_centre);
    uint32_t frame_number = 0;
    memcpy(&frame_number, xcb_get_image_data(reply), sizeof frame_number);
    free(reply);
    return frame_number;
}

bool x11_fixture_screens_match(x11_fixture *fixture)
{
    xcb_rectangle_t rect = {0, CURSOR_SIZE, SCREEN_WIDTH, SCREEN_HEIGHT - CURSOR_SIZE};
    xcb_get_image_reply_t *expected = read_screen(&fixture->source, rect);
    xcb_get_image_reply_t *actual = read_screen(&fixture->destination, rect);
    bool is_equal = memcmp(xcb_get_image_data(expected), xcb_get_image_data(actual),
                           (size_t)rect.width * rect.height * 4) == 0;
    free(expected);
    free(actual);
    return is_equal;
}
