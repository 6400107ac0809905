#include "run/vulkan_layer/x11_window.h"

#include "os/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <texferry/texferry.h>
#include <xcb/xcbext.h>

constexpr uint64_t MAX_SIZE_AGE_NS = 50 * TXF_NS_PER_MS;

void x11_window_init(x11_window *window, xcb_connection_t *connection, xcb_window_t id)
{
    *window = (x11_window){.connection = connection, .id = id};
    pthread_mutex_init(&window->mutex, nullptr);
}

/* A round trip would cost more than the rest of a frame. So each frame sends the request for the
 * next, unless frames are so far apart that the reply would be stale. */
bool x11_window_update_size(x11_window *window, bool should_wait)
{
    xcb_connection_t *connection = window->connection;
    void *reply = nullptr;
    pthread_mutex_lock(&window->mutex);
    bool is_answered = should_wait || txf_now_ns() > window->request_time_ns + MAX_SIZE_AGE_NS;
    if (is_answered) {
        if (window->pending_request)
            xcb_discard_reply(connection, window->pending_request);
        reply =
            xcb_get_geometry_reply(connection, xcb_get_geometry(connection, window->id), nullptr);
    } else if (window->pending_request) {
        is_answered = xcb_poll_for_reply(connection, window->pending_request, &reply, nullptr);
    }
    const xcb_get_geometry_reply_t *geometry = reply;
    if (geometry) {
        window->width = geometry->width;
        window->height = geometry->height;
        window->root = geometry->root;
    }
    if (is_answered)
        window->pending_request = 0;
    if (!should_wait && !window->pending_request) {
        window->pending_request = xcb_get_geometry(connection, window->id).sequence;
        window->request_time_ns = txf_now_ns();
        xcb_flush(connection);
    }
    pthread_mutex_unlock(&window->mutex);
    bool is_destroyed = is_answered && !geometry;
    free(reply);
    return !is_destroyed;
}

static int get_screen_index(const x11_window *window)
{
    int index = 0;
    for (xcb_screen_iterator_t screen = xcb_setup_roots_iterator(xcb_get_setup(window->connection));
         screen.rem && screen.data->root != window->root; xcb_screen_next(&screen))
        index++;
    return index;
}

/* The application may have connected to another display than $DISPLAY. The number of a local
 * display is in the path of its socket, which may be abstract. */
void x11_window_get_display_name(const x11_window *window, char *name, size_t capacity)
{
    static const char prefix[] = "/tmp/.X11-unix/X";
    struct sockaddr_un peer = {};
    getpeername(xcb_get_file_descriptor(window->connection), (struct sockaddr *)&peer,
                &(socklen_t){sizeof peer - 1});
    const char *path = peer.sun_path + (peer.sun_path[0] ? 0 : 1);
    name[0] = '\0';
    if (peer.sun_family == AF_UNIX && strncmp(path, prefix, strlen(prefix)) == 0)
        snprintf(name, capacity, ":%s.%d", path + strlen(prefix), get_screen_index(window));
}
