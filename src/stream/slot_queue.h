/* A slot queue carries frames from a sender to a receiver, and says which of them owns each slot.
 * The ring implements both sides within a process. The IPC publisher implements the sender's side,
 * and the IPC subscriber the receiver's.
 *
 * The sender calls:   begin_write, prepare_write, then cancel_write, or commit_write and
 * mark_written. The receiver calls: begin_read, then cancel_read, or commit_read and end_read. */
#ifndef TXF_STREAM_SLOT_QUEUE_H
#define TXF_STREAM_SLOT_QUEUE_H

#include "stream/route_selector.h"
#include "stream/stream_config.h"

constexpr uint32_t TXF_MAX_SLOTS = 8;

typedef struct txf_plane_header {
    bool is_bgra;
    txf_region region; /* The tiles that the packet may hold. */
} txf_plane_header;

/* Describes the packet in a slot. It does not change between commit_write and end_read. */
typedef struct txf_frame_header {
    uint64_t sequence; /* Counts this sender's frames from 1. */
    uint64_t number;   /* The value of txf_frame.number. */
    uint64_t sent_ns;
    txf_frame_shape shape;
    txf_plane_header planes[TXF_MAX_PLANES];
    txf_route route;
    uint32_t flags; /* A set of FLAG_KEY_FRAME, FLAG_FIXED_OFFSETS, FLAG_RAW_ROWS and FLAG_FLIP. */
    /* If not 0, the packet is the sender's own image, whose rows have this pitch. */
    uint32_t zero_copy_pitch;
    /* The slot holds the whole frame and becomes the receiver's image, until it reads another. */
    bool is_read_in_place;
    /* The route selector's epoch, or 0 if the frame's latency is not typical of its route. */
    uint32_t epoch;
} txf_frame_header;

/* The times of a frame's steps, from which its latency follows. A step starts when the previous
 * frame's has ended, so that the latency does not depend on the length of the queue. */
typedef struct txf_frame_times {
    _Atomic uint64_t send_start_ns, send_end_ns, receive_start_ns;
} txf_frame_times;

typedef struct txf_slot {
    uint32_t index;
    txf_frame_header header;
    txf_slot_storage *storage; /* Holds the packet. The writer of the slot owns it. */
    txf_frame_times times;
    atomic_uint written_rows; /* The number of tile rows that the receiver may read. */
} txf_slot;

/* What a queue requires of the packet that is about to be written. */
typedef struct txf_write_params {
    /* The packet must hold all that changed after the frame with this sequence number. */
    uint64_t base_sequence;
    txf_buffer *external_memory; /* See txf_send_pass. */
    uint32_t flags;              /* A set of FLAG_FIXED_OFFSETS and FLAG_RAW_TILES. */
} txf_write_params;

typedef enum txf_write_progress {
    TXF_WRITE_PARTIAL,
    /* The GPU has not finished, but it will order the receiver's job after the sender's. */
    TXF_WRITE_GPU_SYNCHRONIZED,
    TXF_WRITE_COMPLETE,
} txf_write_progress;

typedef struct txf_slot_queue txf_slot_queue;

/* `mark_written` and `end_read` may be called on any thread, with a job queue's mutex held. */
typedef struct txf_slot_writer {
    /* Waits until `deadline` for a free slot. */
    txf_result (*begin_write)(txf_slot_queue *queue, uint64_t deadline, txf_slot **slot,
                              txf_error *error);
    /* Optional. Returns the subset of `config.routes` to choose from for the next frame. */
    uint32_t (*get_routes)(const txf_slot_queue *queue);
    /* Fills in `params` for a frame with `header`. `slot->header` still has the slot's
     * last frame. */
    txf_result (*prepare_write)(txf_slot_queue *queue, txf_slot *slot,
                                const txf_frame_header *header, txf_write_params *params,
                                txf_error *error);
    void (*cancel_write)(txf_slot_queue *queue, txf_slot *slot);
    /* Queues the frame in `slot->header`, whose packet is not written yet. */
    void (*commit_write)(txf_slot_queue *queue, txf_slot *slot);
    /* Reports that the first `row_count` tile rows are in the packet. */
    void (*mark_written)(txf_slot_queue *queue, txf_slot *slot, uint32_t row_count,
                         txf_write_progress progress);
    /* Optional, for zero-copy sends. Waits until the receiver has finished with a written slot. If
     * it has not started by `deadline`, this returns TXF_TIMEOUT with the slot as begin_write left
     * it. */
    txf_result (*wait_until_read)(txf_slot_queue *queue, txf_slot *slot, uint64_t deadline,
                                  txf_error *error);
} txf_slot_writer;

typedef struct txf_slot_reader {
    /* Waits until `deadline` for the next frame. Its packet may be only partly written. */
    txf_result (*begin_read)(txf_slot_queue *queue, uint64_t deadline, txf_slot **slot,
                             txf_error *error);
    /* Leaves the frame queued. */
    void (*cancel_read)(txf_slot_queue *queue, txf_slot *slot);
    /* Consumes the frame, so that later packets may omit what it holds. */
    void (*commit_read)(txf_slot_queue *queue, txf_slot *slot);
    /* Reports that the receiving device has finished with the packet. */
    void (*end_read)(txf_slot_queue *queue, txf_slot *slot);
} txf_slot_reader;

typedef struct txf_slot_queue_ops {
    const txf_slot_writer *writer; /* Null if the application cannot send on this queue. */
    const txf_slot_reader *reader; /* Null if the application cannot receive from it. */
    /* The rest are optional. */
    /* Replaces the members of `stats` that the queue knows better than the sender and
     * the receiver. */
    void (*get_stats)(const txf_slot_queue *queue, txf_stream_stats *stats);
    /* Called by txf_slot_queue_end. */
    void (*end)(txf_slot_queue *queue);
    /* Releases what the queue owns. Jobs may still call it afterwards, so its pipeline frees it. */
    void (*close)(txf_slot_queue *queue);
} txf_slot_queue_ops;

/* An implementation's type starts with this one. */
struct txf_slot_queue {
    const txf_slot_queue_ops *ops;
    txf_stream_config config;
    txf_eventcount changed; /* Notified whenever a waiting side may be able to continue. */
    atomic_bool is_ended;
    txf_sticky_error error;
    txf_sample_queue route_samples;
    txf_slot slots[TXF_MAX_SLOTS];
};

/* Allocates `size` zeroed bytes for an implementation, and initializes the txf_slot_queue
 * in them. */
void *txf_slot_queue_create(size_t size, const txf_slot_queue_ops *ops,
                            const txf_stream_config *config, txf_error *error);

/* Ends the stream, and wakes both sides. */
void txf_slot_queue_end(txf_slot_queue *queue);

/* Fails the stream permanently, and wakes both sides. Only the first `cause` is kept. */
void txf_slot_queue_fail(txf_slot_queue *queue, const txf_error *cause);

/* Returns the error that the stream failed with, or TXF_OK. */
[[nodiscard]] txf_result txf_slot_queue_get_error(const txf_slot_queue *queue, txf_error *error);

/* Like txf_slot_queue_get_error, but also returns TXF_ENDED once the stream has ended. */
[[nodiscard]] txf_result txf_slot_queue_check_open(const txf_slot_queue *queue, txf_error *error);

/* Reports to the route selector that the frame in `slot` has just been delivered, and that it
 * transferred `byte_count` bytes for `changed_tile_count` tiles. Calls must not overlap. */
void txf_slot_queue_record_delivery(txf_slot_queue *queue, const txf_slot *slot,
                                    uint64_t changed_tile_count, uint64_t byte_count);

txf_packet_layout txf_frame_header_get_layout(const txf_frame_header *header);

#endif
