/* The slot queue between a sender and a receiver in one process. It takes no lock. docs/design.md
 * has a diagram of the slot states. */
#ifndef TXF_STREAM_RING_H
#define TXF_STREAM_RING_H

#include "stream/slot_queue.h"

typedef struct txf_ring {
    txf_slot_queue base;
    uint32_t slot_count;
    /* The first this many slots are always available. Each later one is used only while one more
     * slot is being read, which happens when the receiver's GPU is several frames behind. */
    uint32_t active_slot_count;
    _Atomic uint64_t last_read_sequence;
    _Atomic uint64_t slot_states[TXF_MAX_SLOTS];
} txf_ring;

/* These are exposed so that another queue can extend the ring. */
extern const txf_slot_writer txf_ring_writer;
extern const txf_slot_reader txf_ring_reader;

/* Like txf_slot_queue_create, for a type of `size` bytes that starts with a txf_ring. */
void *txf_ring_create_extended(size_t size, const txf_slot_queue_ops *ops,
                               const txf_stream_config *config, txf_error *error);

txf_slot_queue *txf_ring_create(const txf_stream_config *config, txf_error *error);

/* Returns whether a frame is being written, or is waiting to be read. */
bool txf_ring_has_frames(const txf_ring *ring);

#endif
