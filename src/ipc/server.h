/* A publisher's connections to its subscribers, and the thread that serves them. Any thread may
 * call these functions. */
#ifndef TXF_IPC_SERVER_H
#define TXF_IPC_SERVER_H

#include "codec/damage.h"
#include "ipc/client_connection.h"
#include "ipc/endpoint.h"

typedef struct txf_server_callbacks {
    txf_eventcount *changed; /* Notified when a subscriber may have made room for another frame. */
    /* Called on the server's thread after txf_server_wake, and once more when the server closes. */
    void (*on_wakeup)(void *user);
    void *user;
} txf_server_callbacks;

typedef struct txf_server {
    txf_server_callbacks callbacks;
    txf_flow_control flow_control;
    txf_endpoint endpoint;
    int wakeup_fd;
    txf_thread thread;
    bool has_thread;
    atomic_bool is_stopping;

    atomic_uint subscriber_count;
    atomic_uint preferred_routes;  /* The routes that every subscriber prefers. */
    atomic_bool prefers_raw_tiles; /* At least one subscriber does. */

    txf_mutex mutex; /* Guards the rest. */
    txf_client_connection *clients;
    txf_frame_message newest_frame; /* Its sequence number is 0 before the first frame. */
    txf_buffer *newest_memory;
    uint64_t newest_memory_id;
    txf_damage damage;
} txf_server;

/* Subscribes the subscribers that are waiting for `name`. `depth` and `timeout_ns` are those of
 * txf_flow_control. The caller closes `server`, even after a failure. */
[[nodiscard]] txf_result txf_server_open(txf_server *server, const char *name, uint32_t depth,
                                         uint64_t timeout_ns, const txf_server_callbacks *callbacks,
                                         txf_error *error);

/* Sends the newest frame to every subscriber that does not have it, and disconnects them. */
void txf_server_close(txf_server *server);

void txf_server_wake(const txf_server *server);

/* Allocates what txf_server_announce needs for frames of `layout`. Without a timeout for
 * subscribers, it also fails once the server has lacked the resources to send to one that needs
 * every frame. */
[[nodiscard]] txf_result txf_server_reserve(txf_server *server, const txf_plane_layout *layout,
                                            txf_error *error);

/* Announces `frame`, which changed the tiles in `changed`, to each subscriber now or when its
 * socket has room. The caller keeps `memory` alive until it announces another frame, and gives each
 * allocation a unique `memory_id`. */
void txf_server_announce(txf_server *server, const txf_frame_message *frame,
                         const txf_region *changed, txf_buffer *memory, uint64_t memory_id);

/* Returns false if the publisher must wait for a subscriber before it sends another frame. */
bool txf_server_apply_backpressure(txf_server *server);

/* Revokes the announcements of the frame in `slot_index`, and returns whether the slot is now free.
 *
 * Without `force`, it does not revoke a locked slot, a frame of a subscriber that needs every
 * frame, or a subscriber's latest announcement. With `force` it spares only an unread frame that
 * the publisher would wait for, and the caller must give the slot new memory. */
bool txf_server_revoke_slot(txf_server *server, uint32_t slot_index, bool force);

#endif
