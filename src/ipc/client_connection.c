#include "ipc/client_connection.h"

#include "ipc/socket.h"
#include "util/arithmetic.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

/* This is small because each message queued for a stalled subscriber may keep a frame's memory
 * alive. It holds the welcome message and a frame message for every slot. */
constexpr int SEND_BUFFER_SIZE = 16384;

static void set_send_buffer_size(int socket_fd, int size)
{
    setsockopt(socket_fd, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
}

void txf_flow_control_record_failure(txf_flow_control *flow_control,
                                     const txf_subscribe_message *subscription)
{
    if (!subscription->needs_every_frame)
        return;
    flow_control->failure_errno = errno ? errno : ENOMEM;
    flow_control->dropped_count++;
}

txf_client_connection *txf_client_create(int socket_fd, txf_flow_control *flow_control)
{
    txf_client_connection *client = malloc(sizeof *client);
    if (!client) {
        txf_fd_close(socket_fd);
        return nullptr;
    }
    *client = (txf_client_connection){.flow_control = flow_control, .socket_fd = socket_fd};
    set_send_buffer_size(socket_fd, SEND_BUFFER_SIZE);
    return client;
}

void txf_client_destroy(txf_client_connection *client)
{
    txf_fd_close(client->socket_fd);
    txf_buffer_release(&client->slot_locks);
    free(client);
}

bool txf_client_is_subscribed(const txf_client_connection *client)
{
    return client->slot_locks && !client->is_disconnected;
}

static bool needs_every_frame(const txf_client_connection *client)
{
    return txf_client_is_subscribed(client) && client->subscription.needs_every_frame;
}

static txf_result send_welcome_message(const txf_client_connection *client, int locks_fd)
{
    txf_frame_message message = {TXF_PROTOCOL_VERSION, .sequence = client->last_sent_sequence};
    return txf_socket_send(client->socket_fd, &message, sizeof message, locks_fd);
}

static void disconnect_client(txf_client_connection *client, txf_result cause)
{
    if (cause < 0)
        txf_flow_control_record_failure(client->flow_control, &client->subscription);
    client->is_disconnected = true;
}

bool txf_client_receive(txf_client_connection *client, txf_subscribe_message *message)
{
    int fd = TXF_NO_FD;
    *message = (txf_subscribe_message){.version = TXF_PROTOCOL_VERSION};
    txf_result result = txf_socket_receive(client->socket_fd, message, sizeof *message, &fd);
    txf_fd_close(fd);
    if (result == TXF_TIMEOUT)
        return false;
    client->blocking_since_ns = 0;
    if (message->version != TXF_PROTOCOL_VERSION) {
        /* The reply lets the subscriber report the version mismatch. */
        send_welcome_message(client, TXF_NO_FD);
        result = TXF_ERROR_UNSUPPORTED;
    }
    client->is_disconnected |= result != TXF_OK;
    return !client->is_disconnected;
}

void txf_client_subscribe(txf_client_connection *client, const txf_subscribe_message *subscription,
                          uint64_t first_sequence)
{
    client->subscription = *subscription;
    if (client->slot_locks)
        return;
    client->last_sent_sequence = first_sequence - 1;
    txf_result result =
        txf_host_memory_create(sizeof(txf_slot_locks), true, &client->slot_locks, nullptr);
    if (result == TXF_OK)
        result = send_welcome_message(client, client->slot_locks->handle.fd);
    if (result != TXF_OK)
        disconnect_client(client, result);
}

void txf_client_send_frame(txf_client_connection *client, const txf_frame_message *frame,
                           const txf_buffer *memory, uint64_t memory_id)
{
    _Atomic uint64_t *lock = txf_get_slot_lock(client->slot_locks, frame->slot);
    bool has_memory = client->sent_memory_ids[frame->slot] == memory_id;
    *lock = txf_get_announced_lock(frame->sequence);
    txf_result result = txf_socket_send(client->socket_fd, frame, sizeof *frame,
                                        has_memory ? TXF_NO_FD : memory->handle.fd);
    if (result == TXF_OK) {
        client->last_sent_sequence = frame->sequence;
        client->sent_memory_ids[frame->slot] = memory_id;
    } else {
        *lock = 0;
        if (result != TXF_TIMEOUT)
            disconnect_client(client, result);
    }
}

void txf_client_count_dropped_frame(const txf_client_connection *client)
{
    client->flow_control->dropped_count += needs_every_frame(client);
}

void txf_client_grow_send_buffer(const txf_client_connection *client)
{
    set_send_buffer_size(client->socket_fd, 2 * SEND_BUFFER_SIZE);
}

static bool is_unread(uint64_t lock_value)
{
    return lock_value != 0 && !(lock_value & TXF_SLOT_LOCKED);
}

static bool has_timed_out(const txf_client_connection *client)
{
    uint64_t since_ns = client->blocking_since_ns;
    return (since_ns ? txf_get_time_ns() - since_ns : 0) >= client->flow_control->timeout_ns;
}

/* The latest announcement is never revoked, as the subscriber might otherwise never get a frame. */
static bool revoke_unread_frame(const txf_client_connection *client, uint32_t slot_index,
                                uint64_t lock_value)
{
    if (lock_value == txf_get_announced_lock(client->last_sent_sequence) ||
        !atomic_compare_exchange_strong(txf_get_slot_lock(client->slot_locks, slot_index),
                                        &lock_value, 0))
        return false;
    txf_client_count_dropped_frame(client);
    return true;
}

bool txf_client_apply_backpressure(txf_client_connection *client)
{
    if (!needs_every_frame(client))
        return true;
    uint32_t unread_count = 0;
    uint32_t oldest_slot_index = 0;
    uint64_t oldest_lock = UINT64_MAX;
    for (uint32_t i = 0; i < TXF_MAX_SLOTS; i++) {
        uint64_t lock = *txf_get_slot_lock(client->slot_locks, i);
        if (!is_unread(lock))
            continue;
        unread_count++;
        oldest_slot_index = lock < oldest_lock ? i : oldest_slot_index;
        oldest_lock = TXF_MIN(oldest_lock, lock);
    }
    if (unread_count < client->flow_control->depth)
        return true;
    if (client->blocking_since_ns == 0)
        client->blocking_since_ns = txf_get_time_ns();
    if (!has_timed_out(client))
        return false;
    revoke_unread_frame(client, oldest_slot_index, oldest_lock);
    return true;
}

bool txf_client_needs_slot(const txf_client_connection *client, uint32_t slot_index)
{
    return needs_every_frame(client) && !has_timed_out(client) &&
           is_unread(*txf_get_slot_lock(client->slot_locks, slot_index));
}

bool txf_client_revoke_slot(const txf_client_connection *client, uint32_t slot_index, bool force)
{
    if (!client->slot_locks)
        return true;
    _Atomic uint64_t *lock = txf_get_slot_lock(client->slot_locks, slot_index);
    if (force) {
        if (is_unread(atomic_exchange(lock, 0)))
            txf_client_count_dropped_frame(client);
        return true;
    }
    uint64_t lock_value = *lock;
    return lock_value == 0 || (is_unread(lock_value) && !client->subscription.needs_every_frame &&
                               revoke_unread_frame(client, slot_index, lock_value));
}
