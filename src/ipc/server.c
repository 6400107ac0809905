#include "ipc/server.h"

#include "ipc/registration.h"
#include "util/arithmetic.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

/* The server sleeps this long when it is out of memory or descriptors, so that it does not spin. */
constexpr uint64_t BACKOFF_NS = 50 * TXF_NS_PER_MS;
/* This bounds the time that one call takes under a flood of connections. */
constexpr int MAX_ACCEPTS_PER_CALL = 256;

/* The poll set starts with these two descriptors, and then has one for each client. */
enum {
    POLL_WAKEUP,
    POLL_LISTENER,
    POLL_FIRST_CLIENT
};

void txf_server_wake(const txf_server *server)
{
    eventfd_write(server->wakeup_fd, 1);
}

/* The caller holds the mutex. */
static bool has_unsent_frame(const txf_server *server, const txf_client_connection *client)
{
    return txf_client_is_subscribed(client) &&
           client->last_sent_sequence < server->newest_frame.sequence;
}

static txf_plane_layout get_plane_layout(const txf_frame_message *message)
{
    txf_frame_shape shape = txf_frame_message_get_shape(message);
    return txf_get_packet_layout(&shape).planes[0];
}

/* The caller holds the mutex. */
static void send_newest_frame(txf_server *server, txf_client_connection *client)
{
    if (!has_unsent_frame(server, client))
        return;
    txf_frame_message message = server->newest_frame;
    txf_plane_layout layout = get_plane_layout(&message);
    txf_region changed =
        txf_damage_get_region(&server->damage, &layout, client->last_sent_sequence);
    message.planes[0].changed_count = changed.rect_count;
    for (uint32_t i = 0; i < changed.rect_count; i++)
        message.planes[0].changed[i] = txf_layout_tiles_to_pixels(&layout, changed.rects[i]);

    txf_client_send_frame(client, &message, server->newest_memory, server->newest_memory_id);
}

static bool has_subscriber(const txf_server *server, uint64_t id)
{
    for (const txf_client_connection *client = server->clients; client; client = client->next) {
        if (txf_client_is_subscribed(client) && client->subscription.id == id)
            return true;
    }
    return false;
}

/* The caller holds the mutex. */
static void serve_client(txf_server *server, txf_client_connection *client)
{
    txf_subscribe_message message;
    if (txf_client_receive(client, &message)) {
        if (!txf_client_is_subscribed(client) && has_subscriber(server, message.id))
            client->is_disconnected = true;
        else
            txf_client_subscribe(client, &message, TXF_MAX(server->newest_frame.sequence, 1));
    }
    send_newest_frame(server, client);
}

/* The caller holds the mutex. */
static void summarize_subscribers(txf_server *server)
{
    uint32_t subscriber_count = 0;
    uint32_t preferred_routes = TXF_SHARE_ROUTES;
    bool prefers_raw_tiles = false;
    for (const txf_client_connection *client = server->clients; client; client = client->next) {
        if (txf_client_is_subscribed(client)) {
            subscriber_count++;
            preferred_routes &= client->subscription.preferred_routes;
            prefers_raw_tiles |= client->subscription.prefers_raw_tiles != 0;
        }
    }
    server->preferred_routes = preferred_routes;
    server->prefers_raw_tiles = prefers_raw_tiles;
    server->subscriber_count = subscriber_count;
}

/* Frees the disconnected clients, and returns the number of the rest. The caller holds the
 * mutex. */
static size_t prune_clients(txf_server *server)
{
    size_t client_count = 0;
    for (txf_client_connection **link = &server->clients; *link;) {
        txf_client_connection *client = *link;
        if (client->is_disconnected) {
            *link = client->next;
            txf_client_destroy(client);
        } else {
            client_count++;
            link = &client->next;
        }
    }
    return client_count;
}

/* The client goes last, so that the poll set still matches the earlier ones. The caller holds the
 * mutex. */
static txf_client_connection *add_client(txf_server *server, int socket_fd)
{
    txf_client_connection **link = &server->clients;
    while (*link)
        link = &(*link)->next;
    *link = socket_fd == TXF_NO_FD ? nullptr : txf_client_create(socket_fd, &server->flow_control);
    return *link;
}

static void add_registered_subscriber(void *user, int socket_fd,
                                      const txf_subscribe_message *subscription)
{
    txf_server *server = user;
    txf_client_connection *client = add_client(server, socket_fd);
    if (client)
        txf_client_subscribe(client, subscription, 1);
    else
        txf_flow_control_record_failure(&server->flow_control, subscription);
}

/* Fails if a publisher that promises every frame could not serve a subscriber. The caller holds the
 * mutex. */
static txf_result check_delivery(const txf_server *server, txf_error *error)
{
    int cause = server->flow_control.failure_errno;
    if (cause == 0 || server->flow_control.timeout_ns != UINT64_MAX)
        return TXF_OK;
    return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "cannot send to a receiver of the share: %s",
                    cause == ETOOMANYREFS || cause == EAGAIN
                        ? "a paused receiver has too many unread frames of earlier publishers"
                        : strerror(cause));
}

static bool has_pending_connection(const txf_server *server)
{
    return poll(&(struct pollfd){.fd = server->endpoint.listener_fd, .events = POLLIN}, 1, 0) > 0;
}

/* Accepts the pending connections, and subscribes the new clients whose message has arrived.
 * Returns whether there were any. The caller holds the mutex. */
static bool admit_clients(txf_server *server)
{
    for (int i = 0; i < MAX_ACCEPTS_PER_CALL && has_pending_connection(server); i++) {
        if (!add_client(server, txf_directory_accept(server->endpoint.listener_fd)))
            break;
    }
    bool has_new_client = false;
    for (txf_client_connection *client = server->clients; client; client = client->next) {
        if (!client->slot_locks && !client->is_disconnected) {
            serve_client(server, client);
            has_new_client = true;
        }
    }
    return has_new_client;
}

/* Returns an array that the caller frees, or null. Only the server's thread removes
 * clients, so their indices hold until it does. */
static struct pollfd *create_poll_set(txf_server *server, size_t *fd_count)
{
    txf_mutex_lock(&server->mutex);
    *fd_count = POLL_FIRST_CLIENT + prune_clients(server);
    summarize_subscribers(server);
    struct pollfd *fds = calloc(*fd_count, sizeof *fds);
    if (fds) {
        fds[POLL_WAKEUP] = (struct pollfd){.fd = server->wakeup_fd, .events = POLLIN};
        fds[POLL_LISTENER] = (struct pollfd){.fd = server->endpoint.listener_fd, .events = POLLIN};
        size_t i = POLL_FIRST_CLIENT;
        for (const txf_client_connection *client = server->clients; client; client = client->next)
            fds[i++] = (struct pollfd){.fd = client->socket_fd,
                                       .events = POLLIN |
                                                 (has_unsent_frame(server, client) ? POLLOUT : 0)};
    }
    txf_mutex_unlock(&server->mutex);
    return fds;
}

static void handle_events(txf_server *server, const struct pollfd *fds, size_t fd_count)
{
    txf_mutex_lock(&server->mutex);
    txf_client_connection *client = server->clients;
    for (size_t i = POLL_FIRST_CLIENT; i < fd_count; i++, client = client->next) {
        if (fds[i].revents)
            serve_client(server, client);
    }
    /* A connection that cannot be accepted keeps the listener readable. */
    bool should_back_off =
        fds[POLL_LISTENER].revents && !admit_clients(server) && has_pending_connection(server);
    txf_mutex_unlock(&server->mutex);
    if (fds[POLL_WAKEUP].revents && eventfd_read(server->wakeup_fd, &(eventfd_t){}) == 0)
        server->callbacks.on_wakeup(server->callbacks.user);
    if (should_back_off)
        txf_sleep_ns(BACKOFF_NS);
}

static void *run_server(void *argument)
{
    txf_server *server = argument;
    while (!server->is_stopping) {
        size_t fd_count = 0;
        struct pollfd *fds = create_poll_set(server, &fd_count);
        txf_eventcount_notify_all(server->callbacks.changed);
        if (!fds) {
            txf_sleep_ns(BACKOFF_NS);
            continue;
        }
        poll(fds, fd_count, -1);
        handle_events(server, fds, fd_count);
        free(fds);
    }
    return nullptr;
}

txf_result txf_server_open(txf_server *server, const char *name, uint32_t depth,
                           uint64_t timeout_ns, const txf_server_callbacks *callbacks,
                           txf_error *error)
{
    *server = (txf_server){.callbacks = *callbacks,
                           .flow_control = {depth, .timeout_ns = timeout_ns},
                           .wakeup_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                           .preferred_routes = TXF_SHARE_ROUTES};
    txf_mutex_init(&server->mutex);
    TXF_TRY(txf_endpoint_bind(&server->endpoint, name, error));
    if (server->wakeup_fd == TXF_NO_FD)
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "cannot create an eventfd to publish \"%s\"",
                        name);
    txf_connect_to_subscribers(server->endpoint.directory_fd, name, add_registered_subscriber,
                               server);
    TXF_TRY(check_delivery(server, error));
    summarize_subscribers(server);
    TXF_TRY(txf_thread_start(&server->thread, run_server, server, error));
    server->has_thread = true;
    return TXF_OK;
}

/* The last frame also reaches subscribers that have only just connected, or whose socket
 * is full. */
static void flush_and_disconnect(txf_server *server)
{
    admit_clients(server);
    for (txf_client_connection *client = server->clients; client; client = client->next) {
        txf_client_grow_send_buffer(client);
        send_newest_frame(server, client);
        client->is_disconnected = true;
    }
}

void txf_server_close(txf_server *server)
{
    server->is_stopping = true;
    txf_server_wake(server);
    if (server->has_thread)
        txf_thread_join(server->thread);
    server->callbacks.on_wakeup(server->callbacks.user);
    flush_and_disconnect(server);
    txf_endpoint_unbind(&server->endpoint);
    prune_clients(server);
    txf_fd_close(server->wakeup_fd);
    txf_damage_reset(&server->damage);
    txf_mutex_destroy(&server->mutex);
}

txf_result txf_server_reserve(txf_server *server, const txf_plane_layout *layout, txf_error *error)
{
    txf_mutex_lock(&server->mutex);
    txf_result result = check_delivery(server, error);
    if (result == TXF_OK)
        result = txf_damage_reserve(&server->damage, layout, error);
    txf_mutex_unlock(&server->mutex);
    return result;
}

void txf_server_announce(txf_server *server, const txf_frame_message *frame,
                         const txf_region *changed, txf_buffer *memory, uint64_t memory_id)
{
    txf_frame_shape shape = txf_frame_message_get_shape(frame);
    txf_plane_layout layout = get_plane_layout(frame);
    txf_mutex_lock(&server->mutex);
    txf_frame_shape previous_shape = txf_frame_message_get_shape(&server->newest_frame);
    if (!txf_frame_shape_is_equal(&shape, &previous_shape))
        txf_damage_mark(&server->damage, &layout, frame->sequence, nullptr, 0);
    for (uint32_t i = 0; i < changed->rect_count; i++) {
        txf_rect pixels = txf_layout_tiles_to_pixels(&layout, changed->rects[i]);
        txf_damage_mark(&server->damage, &layout, frame->sequence, &pixels, 1);
    }
    for (txf_client_connection *client = server->clients; client; client = client->next) {
        if (has_unsent_frame(server, client))
            txf_client_count_dropped_frame(client);
    }
    server->newest_frame = *frame;
    server->newest_memory = memory;
    server->newest_memory_id = memory_id;
    for (txf_client_connection *client = server->clients; client; client = client->next) {
        send_newest_frame(server, client);
        /* The server's thread frees the client, or sends the frame when its socket has room. */
        if (client->is_disconnected || has_unsent_frame(server, client))
            txf_server_wake(server);
    }
    txf_mutex_unlock(&server->mutex);
}

bool txf_server_apply_backpressure(txf_server *server)
{
    bool can_send = true;
    txf_mutex_lock(&server->mutex);
    /* A subscriber that has opened its stream must not miss frames while the server's thread waits
     * to be scheduled. */
    if (server->flow_control.timeout_ns > 0 && admit_clients(server))
        txf_server_wake(server);
    for (txf_client_connection *client = server->clients; client; client = client->next)
        can_send &= txf_client_apply_backpressure(client);
    txf_mutex_unlock(&server->mutex);
    return can_send;
}

bool txf_server_revoke_slot(txf_server *server, uint32_t slot_index, bool force)
{
    txf_mutex_lock(&server->mutex);
    /* The newest frame stays available for subscribers that connect later. */
    bool is_free = server->newest_frame.sequence == 0 || server->newest_frame.slot != slot_index;
    for (txf_client_connection *client = server->clients; client && is_free; client = client->next)
        is_free = !txf_client_needs_slot(client, slot_index);
    for (txf_client_connection *client = server->clients; client && is_free; client = client->next)
        is_free = txf_client_revoke_slot(client, slot_index, force);
    txf_mutex_unlock(&server->mutex);
    return is_free;
}
