/* An X client that executes one command for each line of standard input, and prints the window's
 * ID when the server has processed it. Integers are decimal or hexadecimal, and a COLOUR of -1 is
 * none.
 *
 *   create PARENT X Y WIDTH HEIGHT COLOUR [BORDER_WIDTH]   PARENT 0 is the root; borders are white
 *   map WINDOW
 *   destroy WINDOW
 *   reuse WINDOW                                           sets the ID of the next window
 *   fill WINDOW X Y WIDTH HEIGHT COLOUR
 *   shape WINDOW X Y WIDTH HEIGHT
 *   repaint WINDOW COLOUR DELAY_MS                         fills the area of each Expose event
 *   state WINDOW STATE                                     sets WM_STATE
 *   text WINDOW PROPERTY TYPE BYTES */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xcb/shape.h>

constexpr size_t MAX_ARGUMENT_COUNT = 7;

static xcb_connection_t *connection;
static xcb_window_t root, reused_id;
static long repaint_colour = -1, repaint_delay_ms;

static xcb_atom_t intern_atom(const char *name)
{
    xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply(
        connection, xcb_intern_atom(connection, false, (uint16_t)strlen(name), name), nullptr);
    xcb_atom_t atom = reply ? reply->atom : XCB_NONE;
    free(reply);
    return atom;
}

static void fill_rectangle(xcb_window_t window, xcb_rectangle_t rectangle, long colour)
{
    xcb_gcontext_t gc = xcb_generate_id(connection);
    xcb_create_gc(connection, gc, window, XCB_GC_FOREGROUND, &(uint32_t){(uint32_t)colour});
    xcb_poly_fill_rectangle(connection, window, gc, 1, &rectangle);
    xcb_free_gc(connection, gc);
}

static xcb_window_t create_window(xcb_window_t parent, xcb_rectangle_t rectangle, long colour,
                                  long border_width)
{
    xcb_window_t window = reused_id ? reused_id : xcb_generate_id(connection);
    reused_id = XCB_NONE;
    const uint32_t values[] = {colour < 0 ? XCB_BACK_PIXMAP_NONE : (uint32_t)colour, 0xFFFFFF};
    xcb_create_window(connection, XCB_COPY_FROM_PARENT, window, parent ? parent : root, rectangle.x,
                      rectangle.y, rectangle.width, rectangle.height, (uint16_t)border_width,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT,
                      (colour < 0 ? XCB_CW_BACK_PIXMAP : XCB_CW_BACK_PIXEL) | XCB_CW_BORDER_PIXEL,
                      values);
    return window;
}

static void set_text(xcb_window_t window, char *arguments)
{
    xcb_atom_t property = intern_atom(strtok_r(arguments, " ", &arguments));
    xcb_atom_t type = intern_atom(strtok_r(nullptr, " ", &arguments));
    xcb_change_property(connection, XCB_PROP_MODE_REPLACE, window, property, type, 8,
                        (uint32_t)strcspn(arguments, "\n"), arguments);
}

/* Returns the window that the command applies to, or XCB_NONE if it is unknown. */
static xcb_window_t execute_command(char *line)
{
    char *text = nullptr;
    const char *command = strtok_r(line, " ", &text);
    long arguments[MAX_ARGUMENT_COUNT];
    for (size_t i = 0; i < MAX_ARGUMENT_COUNT; i++)
        arguments[i] = strtol(text, &text, 0);
    xcb_window_t window = (xcb_window_t)arguments[0];
    xcb_rectangle_t rectangle = {(int16_t)arguments[1], (int16_t)arguments[2],
                                 (uint16_t)arguments[3], (uint16_t)arguments[4]};
    if (strcmp(command, "create") == 0) {
        window = create_window(window, rectangle, arguments[5], arguments[6]);
    } else if (strcmp(command, "map") == 0) {
        xcb_map_window(connection, window);
    } else if (strcmp(command, "destroy") == 0) {
        xcb_destroy_window(connection, window);
    } else if (strcmp(command, "reuse") == 0) {
        reused_id = window;
    } else if (strcmp(command, "fill") == 0) {
        fill_rectangle(window, rectangle, arguments[5]);
    } else if (strcmp(command, "shape") == 0) {
        xcb_shape_rectangles(connection, XCB_SHAPE_SO_SET, XCB_SHAPE_SK_BOUNDING,
                             XCB_CLIP_ORDERING_UNSORTED, window, 0, 0, 1, &rectangle);
    } else if (strcmp(command, "repaint") == 0) {
        repaint_colour = arguments[1];
        repaint_delay_ms = arguments[2];
        xcb_change_window_attributes(connection, window, XCB_CW_EVENT_MASK,
                                     &(uint32_t){XCB_EVENT_MASK_EXPOSURE});
    } else if (strcmp(command, "state") == 0) {
        xcb_atom_t atom = intern_atom("WM_STATE");
        xcb_change_property(connection, XCB_PROP_MODE_REPLACE, window, atom, atom, 32, 2,
                            (const uint32_t[]){(uint32_t)arguments[1], XCB_NONE});
    } else if (strcmp(command, "text") == 0) {
        set_text(window, text);
    } else {
        return XCB_NONE;
    }
    return window;
}

static void process_events(void)
{
    for (xcb_generic_event_t *event; (event = xcb_poll_for_event(connection)) != nullptr;) {
        const xcb_expose_event_t *expose = (const xcb_expose_event_t *)event;
        if ((event->response_type & 0x7F) == XCB_EXPOSE && repaint_colour >= 0) {
            poll(nullptr, 0, (int)repaint_delay_ms);
            fill_rectangle(expose->window,
                           (xcb_rectangle_t){(int16_t)expose->x, (int16_t)expose->y, expose->width,
                                             expose->height},
                           repaint_colour);
            xcb_flush(connection);
        }
        free(event);
    }
}

int main(void)
{
    connection = xcb_connect(nullptr, nullptr);
    if (xcb_connection_has_error(connection))
        return EXIT_FAILURE;
    root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root;
    struct pollfd inputs[] = {{STDIN_FILENO, POLLIN, 0},
                              {xcb_get_file_descriptor(connection), POLLIN, 0}};
    char line[8192];
    while (!xcb_connection_has_error(connection) && poll(inputs, 2, -1) > 0) {
        if (inputs[0].revents) {
            if (!fgets(line, sizeof line, stdin))
                break;
            xcb_window_t window = execute_command(line);
            if (!window)
                return EXIT_FAILURE;
            free(xcb_get_input_focus_reply(connection, xcb_get_input_focus(connection), nullptr));
            process_events();
            printf("%#x\n", window);
            fflush(stdout);
        }
        process_events();
    }
    xcb_disconnect(connection);
    return EXIT_SUCCESS;
}
