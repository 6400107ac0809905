/* The messages between a publisher and each of its subscribers. Neither side trusts the other.
 *
 * The publisher has a few slots of shared memory. Each holds a packet with every tile at a fixed
 * offset. A slot is therefore updated by writing only the tiles that changed since its last use,
 * and any subscriber can read it, however far behind it is. One encoding serves
 * every subscriber. */
#ifndef TXF_IPC_PROTOCOL_H
#define TXF_IPC_PROTOCOL_H

#include "stream/slot_queue.h"

/* Every message of every version starts with this field, so that a mismatch can be reported. */
constexpr uint32_t TXF_PROTOCOL_VERSION = 0x54584604;

/* A subscriber's first message. A subscriber that needs every frame sends it again whenever it has
 * taken one. */
typedef struct txf_subscribe_message {
    uint32_t version;
    uint32_t preferred_routes;
    uint32_t needs_every_frame;
    uint32_t prefers_raw_tiles; /* See FLAG_RAW_TILES. */
    uint64_t id; /* It identifies the duplicate when both ends connect at the same time. */
} txf_subscribe_message;

typedef struct txf_plane_message {
    uint32_t width, height, format;
    uint32_t is_bgra;
    /* The pixels that changed since the last message to this subscriber. */
    uint32_t changed_count;
    txf_rect changed[TXF_MAX_REGION_RECTS];
} txf_plane_message;

/* Announces a frame. It carries the descriptor of the slot's memory if this subscriber has not yet
 * received that.
 *
 * A publisher's first message is the welcome message. It has only a `version`, and the `sequence`
 * of the last frame that is too old for this subscriber. It carries the descriptor of the
 * connection's txf_slot_locks. */
typedef struct txf_frame_message {
    uint32_t version;
    uint32_t slot;
    uint64_t sequence; /* Counts from 1 for each publisher. */
    uint64_t sent_ns;
    uint32_t route;
    uint32_t flip;
    uint32_t plane_count;
    txf_plane_message planes[TXF_MAX_PLANES];
} txf_frame_message;

/* Shared memory with a lock word for each slot, between the publisher and one subscriber.
 *
 * The publisher stores txf_get_announced_lock(sequence), and may reset it to 0 until the subscriber
 * adds TXF_SLOT_LOCKED. The subscriber resets it to 0 when it has read the frame. */
typedef struct txf_slot_locks {
    _Atomic uint64_t words[TXF_MAX_SLOTS];
} txf_slot_locks;

constexpr uint64_t TXF_SLOT_LOCKED = 1;

static inline uint64_t txf_get_announced_lock(uint64_t sequence)
{
    return sequence << 1;
}

/* Returns the lock word of `slot_index` in `memory`, which holds a txf_slot_locks. */
static inline _Atomic uint64_t *txf_get_slot_lock(const txf_buffer *memory, uint32_t slot_index)
{
    return &((txf_slot_locks *)memory->host_address)->words[slot_index];
}

/* `message->plane_count` must be at most TXF_MAX_PLANES. */
static inline txf_frame_shape txf_frame_message_get_shape(const txf_frame_message *message)
{
    txf_frame_shape shape = {.plane_count = message->plane_count};
    for (uint32_t i = 0; i < message->plane_count; i++) {
        const txf_plane_message *plane = &message->planes[i];
        shape.planes[i] = (txf_plane_shape){plane->width, plane->height, (txf_format)plane->format};
    }
    return shape;
}

#endif
