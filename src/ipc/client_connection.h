/* A publisher's connection to one subscriber, and the slots that the subscriber holds. The server's
 * mutex guards it. Nothing blocks. */
#ifndef TXF_IPC_CLIENT_CONNECTION_H
#define TXF_IPC_CLIENT_CONNECTION_H

#include "ipc/protocol.h"

/* How a publisher treats the subscribers that need every frame. */
typedef struct txf_flow_control {
    uint32_t depth;                 /* The number of frames that each may have unread. */
    uint64_t timeout_ns;            /* How long the publisher then waits for it to read one. */
    _Atomic uint64_t dropped_count; /* The sum of the frames that they missed. */
    int failure_errno;              /* Why the publisher could not serve one of them, or 0. */
} txf_flow_control;

/* Records that the publisher lacks the resources to serve `subscription`, as `errno` describes. */
void txf_flow_control_record_failure(txf_flow_control *flow_control,
                                     const txf_subscribe_message *subscription);

typedef struct txf_client_connection {
    struct txf_client_connection *next;
    txf_flow_control *flow_control;
    int socket_fd;
    txf_buffer *slot_locks; /* Null until it is subscribed. */
    txf_subscribe_message subscription;
    uint64_t last_sent_sequence;
    uint64_t sent_memory_ids[TXF_MAX_SLOTS];
    uint64_t blocking_since_ns; /* When the publisher started to wait for it, or 0. */
    bool is_disconnected;
} txf_client_connection;

/* Takes ownership of `socket_fd`, even if it returns null. */
txf_client_connection *txf_client_create(int socket_fd, txf_flow_control *flow_control);
void txf_client_destroy(txf_client_connection *client);

bool txf_client_is_subscribed(const txf_client_connection *client);

/* Returns false if no message has arrived, or if the client is now disconnected. */
bool txf_client_receive(txf_client_connection *client, txf_subscribe_message *message);

/* Applies `subscription`. The first call sends the welcome message, and entitles the client to the
 * frames from `first_sequence` on. */
void txf_client_subscribe(txf_client_connection *client, const txf_subscribe_message *subscription,
                          uint64_t first_sequence);

/* Announces `frame`, which is in `memory`, unless the socket is full. */
void txf_client_send_frame(txf_client_connection *client, const txf_frame_message *frame,
                           const txf_buffer *memory, uint64_t memory_id);

/* Records that the client will never get one of the frames. */
void txf_client_count_dropped_frame(const txf_client_connection *client);

/* Enlarges the socket's buffer, so that one more message fits if it was full. */
void txf_client_grow_send_buffer(const txf_client_connection *client);

/* Returns false if the publisher must wait before it sends another frame. After the flow control's
 * timeout, it revokes the client's oldest unread frame instead. */
bool txf_client_apply_backpressure(txf_client_connection *client);

/* Returns whether the slot has an unread frame that the publisher would wait for. */
bool txf_client_needs_slot(const txf_client_connection *client, uint32_t slot_index);

/* See txf_server_revoke_slot. */
bool txf_client_revoke_slot(const txf_client_connection *client, uint32_t slot_index, bool force);

#endif
