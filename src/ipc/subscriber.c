#include "ipc/subscriber.h"

#include "ipc/endpoint.h"
#include "ipc/registration.h"
#include "ipc/socket.h"
#include "util/arithmetic.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>

/* This is also the longest that a wait takes to notice txf_stream_end. */
constexpr uint32_t RECONNECT_INTERVAL_MS = 50;
constexpr uint32_t BUSY_SLOT_POLL_INTERVAL_MS = 1;
/* This bounds the time that one call takes under a flood of messages. */
constexpr int MAX_MESSAGES_PER_POLL = 64;
constexpr uint64_t MAX_SEQUENCE = UINT64_C(1) << 48;

typedef struct remote_slot {
    txf_frame_message pending_frame; /* Its sequence number is 0 if no frame is pending. */
    txf_buffer *memory;
    txf_slot_storage storage;
    txf_buffer *slot_locks; /* Those of the connection on which the slot was last locked. */
    uint64_t lock_value;    /* What we stored in the slot's lock word. */
    atomic_bool is_reading;
} remote_slot;

typedef struct ipc_subscriber {
    txf_slot_queue base;
    char name[sizeof(txf_share_info){}.name];
    txf_subscribe_message subscription;
    txf_registration registration;
    int socket_fd;
    atomic_bool is_connected;
    uint64_t next_connect_ns;
    uint64_t spin_deadline; /* The current begin_read polls without sleeping until then. */
    _Atomic txf_route last_route;
    uint64_t last_number;  /* Frame numbers keep increasing when the publisher is replaced. */
    txf_slot *locked_slot; /* A frame that is locked, and that the receiver has not committed. */
    remote_slot remote_slots[TXF_MAX_SLOTS];

    /* These start again with each publisher. */
    txf_buffer *slot_locks; /* Null until the welcome message has arrived. */
    txf_frame_message last_message;
    uint64_t last_locked_sequence;
    txf_damage damage;
} ipc_subscriber;

static void disconnect(ipc_subscriber *subscriber)
{
    txf_fd_close(subscriber->socket_fd);
    subscriber->socket_fd = TXF_NO_FD;
    subscriber->is_connected = false;
}

/* Accepts the connection of a publisher that opened later, or else connects to one. */
static int connect_to_publisher(ipc_subscriber *subscriber)
{
    int socket_fd = txf_directory_accept(subscriber->registration.listener_fd);
    if (socket_fd != TXF_NO_FD || txf_get_time_ns() < subscriber->next_connect_ns)
        return socket_fd;
    subscriber->next_connect_ns = txf_make_deadline(RECONNECT_INTERVAL_MS);
    return txf_endpoint_connect(subscriber->registration.directory_fd, subscriber->name);
}

/* A failure is ignored, because a publisher that has exited may have left frames in the socket. */
static void send_subscription(const ipc_subscriber *subscriber)
{
    txf_socket_send(subscriber->socket_fd, &subscriber->subscription,
                    sizeof subscriber->subscription, TXF_NO_FD);
}

static void try_connect(ipc_subscriber *subscriber)
{
    subscriber->socket_fd = connect_to_publisher(subscriber);
    if (subscriber->socket_fd == TXF_NO_FD)
        return;
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++) {
        subscriber->remote_slots[i].pending_frame.sequence = 0;
        txf_buffer_release(&subscriber->remote_slots[i].memory);
    }
    txf_buffer_release(&subscriber->slot_locks);
    subscriber->last_message = (txf_frame_message){};
    txf_damage_reset(&subscriber->damage);
    subscriber->is_connected = true;
    send_subscription(subscriber);
}

static bool is_valid_plane(const txf_plane_message *plane)
{
    return plane->width > 0 && plane->width <= TXF_MAX_SIZE && plane->height > 0 &&
           plane->height <= TXF_MAX_SIZE && plane->format > 0 && plane->format < TXF_FORMAT_COUNT &&
           plane->changed_count <= TXF_MAX_REGION_RECTS &&
           (!plane->is_bgra ||
            txf_format_get_info((txf_format)plane->format)->compatibility_class ==
                TXF_FORMAT_RGBA8);
}

static txf_result validate_message(const ipc_subscriber *subscriber,
                                   const txf_frame_message *message, txf_error *error)
{
    bool is_valid = message->slot < TXF_MAX_SLOTS &&
                    message->sequence > subscriber->last_message.sequence &&
                    message->sequence < MAX_SEQUENCE &&
                    (message->route == TXF_ROUTE_STAGED || message->route == TXF_ROUTE_PACKED) &&
                    message->plane_count > 0 && message->plane_count <= TXF_MAX_PLANES;
    for (uint32_t i = 0; is_valid && i < message->plane_count; i++)
        is_valid = is_valid_plane(&message->planes[i]);
    if (is_valid)
        return TXF_OK;
    const txf_plane_message *plane = &message->planes[0];
    return TXF_FAIL(error, TXF_ERROR_DRIVER,
                    "invalid frame message from \"%s\": slot=%u sequence=%" PRIu64
                    " route=%u plane_count=%u width=%u height=%u format=%u",
                    subscriber->name, message->slot, message->sequence, message->route,
                    message->plane_count, plane->width, plane->height, plane->format);
}

static txf_result handle_frame_message(ipc_subscriber *subscriber, const txf_frame_message *message,
                                       int fd, txf_error *error)
{
    TXF_TRY(validate_message(subscriber, message, error));
    remote_slot *remote = &subscriber->remote_slots[message->slot];
    txf_frame_shape shape = txf_frame_message_get_shape(message);
    txf_packet_layout layout = txf_get_packet_layout(&shape);
    remote->pending_frame.sequence = 0;
    if (fd != TXF_NO_FD) {
        txf_buffer_release(&remote->memory);
        TXF_TRY(txf_host_memory_map_fd(fd, layout.size, false, &remote->memory, error));
    }
    size_t memory_size = remote->memory ? remote->memory->size : 0;
    if (memory_size < layout.size)
        return TXF_FAIL(
            error, TXF_ERROR_DRIVER,
            "invalid frame message from \"%s\": slot %u has %zu bytes, but the frame needs %zu",
            subscriber->name, message->slot, memory_size, layout.size);
    TXF_TRY(txf_damage_reserve(&subscriber->damage, &layout.planes[0], error));
    txf_frame_shape previous_shape = txf_frame_message_get_shape(&subscriber->last_message);
    txf_damage_mark(&subscriber->damage, &layout.planes[0], message->sequence,
                    txf_frame_shape_is_equal(&shape, &previous_shape) ? message->planes[0].changed
                                                                      : nullptr,
                    message->planes[0].changed_count);
    remote->pending_frame = subscriber->last_message = *message;
    return TXF_OK;
}

static txf_result handle_message(ipc_subscriber *subscriber, const txf_frame_message *message,
                                 int fd, txf_error *error)
{
    if (message->version != TXF_PROTOCOL_VERSION)
        return TXF_FAIL(
            error, TXF_ERROR_UNSUPPORTED,
            "\"%s\" is published by another version of texferry: its protocol is 0x%X, and "
            "ours is 0x%X",
            subscriber->name, message->version, TXF_PROTOCOL_VERSION);
    if (subscriber->slot_locks)
        return handle_frame_message(subscriber, message, fd, error);
    subscriber->last_locked_sequence = subscriber->last_message.sequence = message->sequence;
    return txf_host_memory_map_fd(fd, sizeof(txf_slot_locks), true, &subscriber->slot_locks, error);
}

/* It is not an error if the publisher has disconnected. */
static txf_result receive_messages(ipc_subscriber *subscriber, txf_error *error)
{
    txf_result result = TXF_OK;
    for (int i = 0; result == TXF_OK && i < MAX_MESSAGES_PER_POLL; i++) {
        txf_frame_message message = {};
        int fd = TXF_NO_FD;
        result = txf_socket_receive(subscriber->socket_fd, &message, sizeof message, &fd);
        /* A message of the wrong size fails validation, after its version has been checked. */
        if (result == TXF_ERROR_INVALID)
            message.sequence = 0;
        if (result == TXF_OK || result == TXF_ERROR_INVALID)
            result = handle_message(subscriber, &message, fd, error);
        txf_fd_close(fd);
    }
    if (result != TXF_OK && result != TXF_TIMEOUT)
        disconnect(subscriber);
    return result < 0 ? result : TXF_OK;
}

/* Returns the slot with the oldest or the newest pending frame, by the delivery mode. A frame stays
 * pending after its publisher has disconnected. */
static remote_slot *find_pending_slot(ipc_subscriber *subscriber)
{
    bool prefers_oldest = subscriber->subscription.needs_every_frame;
    remote_slot *best = nullptr;
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++) {
        remote_slot *remote = &subscriber->remote_slots[i];
        uint64_t sequence = remote->pending_frame.sequence;
        if (sequence > subscriber->last_locked_sequence &&
            (!best || (sequence < best->pending_frame.sequence) == prefers_oldest))
            best = remote;
    }
    return best;
}

/* The publisher needs two unlocked slots, or else it has to allocate new memory for every frame. */
static bool must_wait_for_device(const ipc_subscriber *subscriber, const remote_slot *remote)
{
    uint32_t reading_count = 0;
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++)
        reading_count += subscriber->remote_slots[i].is_reading;
    return remote->is_reading || reading_count + 2 >= TXF_MAX_SLOTS;
}

static txf_slot *fill_slot(ipc_subscriber *subscriber, remote_slot *remote)
{
    const txf_frame_message *message = &remote->pending_frame;
    txf_slot *slot = &subscriber->base.slots[message->slot];
    txf_frame_shape shape = txf_frame_message_get_shape(message);
    txf_plane_layout layout = txf_get_packet_layout(&shape).planes[0];
    uint64_t base_sequence = subscriber->last_locked_sequence;
    subscriber->last_number += message->sequence - base_sequence;
    subscriber->last_locked_sequence = message->sequence;
    subscriber->last_route = (txf_route)message->route;
    /* The slot holds every tile, so each packet is a key frame, of which only the damage is
     * decoded. */
    slot->header = (txf_frame_header){
        .sequence = message->sequence,
        .number = subscriber->last_number,
        .sent_ns = TXF_MIN(message->sent_ns, txf_get_time_ns()),
        .shape = shape,
        .planes = {{.is_bgra = message->planes[0].is_bgra,
                    .region = txf_damage_get_region(&subscriber->damage, &layout, base_sequence)}},
        .route = (txf_route)message->route,
        .flags = FLAG_KEY_FRAME | FLAG_FIXED_OFFSETS | (message->flip ? FLAG_FLIP : 0)};
    txf_slot_storage_attach(&remote->storage, remote->memory);
    slot->storage = &remote->storage;
    slot->written_rows = layout.tile_rows;
    txf_buffer_release(&remote->slot_locks);
    remote->slot_locks = txf_buffer_retain(subscriber->slot_locks);
    remote->is_reading = true;
    return slot;
}

/* Sets `locked_slot`, unless the publisher has revoked the frame. If the receiving device cannot
 * take the frame, this skips it and fails. */
static txf_result lock_frame(ipc_subscriber *subscriber, remote_slot *remote, txf_error *error)
{
    const txf_stream_config *config = &subscriber->base.config;
    const txf_frame_message *message = &remote->pending_frame;
    txf_frame_shape shape = txf_frame_message_get_shape(message);
    txf_result result =
        txf_check_frame_shape(config, &shape, config->flip != (message->flip != 0), error);
    uint64_t announced_lock = txf_get_announced_lock(message->sequence);
    remote->lock_value = result == TXF_OK ? announced_lock | TXF_SLOT_LOCKED : 0;
    bool is_announced =
        atomic_compare_exchange_strong(txf_get_slot_lock(subscriber->slot_locks, message->slot),
                                       &announced_lock, remote->lock_value);
    if (is_announced && result == TXF_OK)
        subscriber->locked_slot = fill_slot(subscriber, remote);
    if (subscriber->subscription.needs_every_frame) /* The publisher may be waiting for this. */
        send_subscription(subscriber);
    remote->pending_frame.sequence = 0;
    return is_announced ? result : TXF_OK;
}

static txf_result wait_for_message(const ipc_subscriber *subscriber, uint64_t deadline,
                                   uint32_t max_wait_ms, txf_error *error)
{
    uint64_t remaining_ns = txf_get_remaining_ns(deadline);
    if (remaining_ns == 0)
        return TXF_FAIL(error, TXF_TIMEOUT,
                        subscriber->is_connected ? "no frame arrived from \"%s\" within the timeout"
                                                 : "nothing is publishing \"%s\"",
                        subscriber->name);
    bool should_spin = txf_get_time_ns() < subscriber->spin_deadline;
    struct timespec timeout = {
        .tv_nsec = should_spin ? 0 : (long)TXF_MIN(remaining_ns, max_wait_ms * TXF_NS_PER_MS)};
    int fd =
        subscriber->is_connected ? subscriber->socket_fd : subscriber->registration.listener_fd;
    ppoll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, &timeout, nullptr);
    return TXF_OK;
}

/* Returns whether there is a connection. A frame that is pending on the last one comes first. */
static bool reconnect(ipc_subscriber *subscriber)
{
    if (!subscriber->is_connected && !find_pending_slot(subscriber))
        try_connect(subscriber);
    return subscriber->is_connected;
}

/* Locks a frame, or makes progress towards one. */
static txf_result poll_publisher(ipc_subscriber *subscriber, uint64_t deadline, txf_error *error)
{
    TXF_TRY(txf_slot_queue_check_open(&subscriber->base, error));
    if (reconnect(subscriber))
        TXF_TRY(receive_messages(subscriber, error));
    remote_slot *remote = find_pending_slot(subscriber);
    if (remote && must_wait_for_device(subscriber, remote))
        return wait_for_message(subscriber, deadline, BUSY_SLOT_POLL_INTERVAL_MS, error);
    if (remote) {
        TXF_TRY(lock_frame(subscriber, remote, error));
        if (subscriber->locked_slot || find_pending_slot(subscriber))
            return TXF_OK;
    }
    return wait_for_message(subscriber, deadline, RECONNECT_INTERVAL_MS, error);
}

static txf_result begin_read(txf_slot_queue *queue, uint64_t deadline, txf_slot **slot,
                             txf_error *error)
{
    ipc_subscriber *subscriber = (ipc_subscriber *)queue;
    TXF_TRY(txf_slot_queue_get_error(queue, error));
    subscriber->spin_deadline = txf_get_time_ns() + txf_device_get_spin_ns(queue->config.to);
    while (!subscriber->locked_slot)
        TXF_TRY(poll_publisher(subscriber, deadline, error));
    *slot = subscriber->locked_slot;
    return TXF_OK;
}

/* The frame stays in `locked_slot`, from which begin_read returns it again. */
static void cancel_read(txf_slot_queue *, txf_slot *)
{
}

static void commit_read(txf_slot_queue *queue, txf_slot *)
{
    ((ipc_subscriber *)queue)->locked_slot = nullptr;
}

static void end_read(txf_slot_queue *queue, txf_slot *slot)
{
    ipc_subscriber *subscriber = (ipc_subscriber *)queue;
    remote_slot *remote = &subscriber->remote_slots[slot->index];
    /* The publisher may have revoked the slot by force, and announced another frame in it. */
    uint64_t lock_value = remote->lock_value;
    atomic_compare_exchange_strong(txf_get_slot_lock(remote->slot_locks, slot->index), &lock_value,
                                   0);
    remote->is_reading = false;
}

static void get_stats(const txf_slot_queue *queue, txf_stream_stats *stats)
{
    const ipc_subscriber *subscriber = (const ipc_subscriber *)queue;
    stats->route = subscriber->last_route;
    stats->peers = subscriber->is_connected;
}

static void close_subscriber(txf_slot_queue *queue)
{
    ipc_subscriber *subscriber = (ipc_subscriber *)queue;
    txf_job_queue_finish(queue->config.to, TXF_NO_DEADLINE, nullptr);
    txf_registration_close(&subscriber->registration);
    disconnect(subscriber);
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++) {
        txf_buffer_release(&subscriber->remote_slots[i].slot_locks);
        txf_buffer_release(&subscriber->remote_slots[i].memory);
        txf_slot_storage_release(&subscriber->remote_slots[i].storage);
    }
    txf_buffer_release(&subscriber->slot_locks);
    txf_damage_reset(&subscriber->damage);
}

static const txf_slot_reader subscriber_reader = {
    .begin_read = begin_read,
    .cancel_read = cancel_read,
    .commit_read = commit_read,
    .end_read = end_read,
};

static const txf_slot_queue_ops subscriber_ops = {
    .reader = &subscriber_reader,
    .get_stats = get_stats,
    .close = close_subscriber,
};

/* The CPU unpacks far more slowly than it copies, so it asks for changed tiles without compression.
 * A software driver's kernels are slower still, so it asks for raw rows. */
static txf_subscribe_message make_subscription(const txf_stream_config *config)
{
    bool avoids_unpacking = config->to->info.software && (config->routes & TXF_ROUTE_STAGED);
    bool is_cpu = config->to->caps.is_cpu;
    return (txf_subscribe_message){
        .version = TXF_PROTOCOL_VERSION,
        .preferred_routes = avoids_unpacking && !is_cpu ? TXF_ROUTE_STAGED : config->routes,
        .needs_every_frame = config->delivery == TXF_DELIVER_EVERY,
        .prefers_raw_tiles = avoids_unpacking && is_cpu};
}

txf_result txf_subscriber_open(txf_pipeline *pipeline, const txf_stream_config *config,
                               const char *name, txf_error *error)
{
    ipc_subscriber *subscriber =
        txf_slot_queue_create(sizeof *subscriber, &subscriber_ops, config, error);
    if (!subscriber)
        return TXF_ERROR_NO_MEMORY;
    /* Frames on the CPU are usually displayed, and an X server can map a shareable
     * image directly. */
    subscriber->base.config.has_shareable_frames = config->to->caps.is_cpu;
    subscriber->socket_fd = TXF_NO_FD;
    subscriber->subscription = make_subscription(config);
    subscriber->last_route =
        config->routes & TXF_ROUTE_STAGED ? TXF_ROUTE_STAGED : TXF_ROUTE_PACKED;
    snprintf(subscriber->name, sizeof subscriber->name, "%s", name);
    txf_result result =
        txf_registration_open(&subscriber->registration, name, &subscriber->subscription, error);
    TXF_TRY(txf_pipeline_init(pipeline, &subscriber->base, error));
    if (result == TXF_OK)
        try_connect(subscriber);
    return result;
}
