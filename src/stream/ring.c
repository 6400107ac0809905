#include "stream/ring.h"

#include "util/arithmetic.h"

/* A slot's state holds its frame's sequence number above these bits, so that one compare-and-swap
 * checks both. A state with none of the first four bits is a free slot. */
constexpr uint64_t WRITING = 1; /* The sender owns the slot, or its GPU is still writing. */
constexpr uint64_t READING = 2; /* The receiver owns the slot, or its GPU is still reading. */
constexpr uint64_t PENDING = 4; /* The frame is committed, and the receiver has not taken it. */
constexpr uint64_t HELD = 8;    /* The slot is the receiver's current image. */
constexpr uint64_t GPU_SYNCHRONIZED = 16; /* The receiver may start although WRITING is set. */
constexpr uint32_t SEQUENCE_SHIFT = 5;

/* With TXF_DELIVER_NEWEST, one slot is being read, one is pending, and one is being written. */
constexpr uint32_t NEWEST_ACTIVE_SLOT_COUNT = 3;
constexpr uint32_t NEWEST_SLOT_COUNT = 6;

static bool delivers_every_frame(const txf_ring *ring)
{
    return ring->base.config.delivery == TXF_DELIVER_EVERY;
}

static bool is_fully_readable(uint64_t state)
{
    return !(state & WRITING) || (state & GPU_SYNCHRONIZED);
}

static bool is_unread(const txf_ring *ring, uint64_t state)
{
    return (state & PENDING) && state >> SEQUENCE_SHIFT > ring->last_read_sequence;
}

static uint32_t count_slots(const txf_ring *ring, uint64_t state_bits)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < ring->slot_count; i++)
        count += ring->slot_states[i] & state_bits ? 1 : 0;
    return count;
}

/* Returns the sequence number of the newest frame that is unread and fully readable, or 0. */
static uint64_t get_newest_sequence(const txf_ring *ring)
{
    uint64_t newest = 0;
    for (uint32_t i = 0; i < ring->slot_count; i++) {
        uint64_t state = ring->slot_states[i];
        if (is_unread(ring, state) && is_fully_readable(state) && state >> SEQUENCE_SHIFT > newest)
            newest = state >> SEQUENCE_SHIFT;
    }
    return newest;
}

bool txf_ring_has_frames(const txf_ring *ring)
{
    return count_slots(ring, WRITING) > 0 || get_newest_sequence(ring) > 0;
}

static _Atomic uint64_t *get_state(txf_slot_queue *queue, const txf_slot *slot)
{
    return &((txf_ring *)queue)->slot_states[slot->index];
}

static uint64_t get_pending_state(const txf_slot *slot)
{
    return slot->header.sequence << SEQUENCE_SHIFT | PENDING;
}

/* Waits for a change. If a slot has `state_bit`, a job on `device` is about to make one. */
static bool wait_for_change(txf_ring *ring, uint64_t state_bit, txf_device *device,
                            unsigned observed_sequence, uint64_t deadline)
{
    txf_eventcount *changed = &ring->base.changed;
    return count_slots(ring, state_bit) > 0
               ? txf_job_queue_wait_for_event(device, changed, observed_sequence, deadline)
               : txf_eventcount_wait(changed, observed_sequence, deadline);
}

static bool is_writable(const txf_ring *ring, uint64_t state)
{
    bool must_keep =
        is_unread(ring, state) &&
        (delivers_every_frame(ring) || state >> SEQUENCE_SHIFT >= get_newest_sequence(ring));
    return !(state & (WRITING | READING | HELD)) && !must_keep;
}

/* The slot with the newest frame needs the fewest tiles written. An active slot that is unused
 * comes first, so that all of their memory is allocated in the first few frames. */
static uint64_t get_write_priority(const txf_ring *ring, uint32_t slot_index)
{
    uint64_t sequence = ring->base.slots[slot_index].header.sequence;
    return sequence == 0 && slot_index < ring->active_slot_count ? UINT64_MAX : sequence;
}

static txf_slot *find_writable_slot(txf_ring *ring, uint64_t *out_state)
{
    if (delivers_every_frame(ring) &&
        count_slots(ring, WRITING | READING | PENDING) >= ring->base.config.depth)
        return nullptr;
    uint32_t read_count = count_slots(ring, READING | HELD);
    uint32_t slot_count =
        TXF_MIN(ring->active_slot_count + TXF_MAX(read_count, 1) - 1, ring->slot_count);
    txf_slot *best = nullptr;
    for (uint32_t i = 0; i < slot_count; i++) {
        uint64_t state = ring->slot_states[i];
        if (is_writable(ring, state) &&
            (!best || get_write_priority(ring, i) > get_write_priority(ring, best->index))) {
            best = &ring->base.slots[i];
            *out_state = state;
        }
    }
    return best;
}

static txf_slot *try_begin_write(txf_ring *ring)
{
    for (;;) {
        unsigned sequence = txf_eventcount_get_sequence(&ring->base.changed);
        uint64_t state = 0;
        txf_slot *slot = find_writable_slot(ring, &state);
        if (slot &&
            atomic_compare_exchange_strong(&ring->slot_states[slot->index], &state, WRITING)) {
            slot->written_rows = 0;
            return slot;
        }
        /* A search that overlapped a change may have missed a slot, so it is repeated. */
        if (!slot && txf_eventcount_get_sequence(&ring->base.changed) == sequence)
            return nullptr;
    }
}

static void cancel_write(txf_slot_queue *queue, txf_slot *slot)
{
    *get_state(queue, slot) = 0;
    txf_eventcount_notify_all(&queue->changed);
}

static txf_result begin_write(txf_slot_queue *queue, uint64_t deadline, txf_slot **slot,
                              txf_error *error)
{
    txf_ring *ring = (txf_ring *)queue;
    for (bool has_time = true;;) {
        unsigned sequence = txf_eventcount_get_sequence(&queue->changed);
        TXF_TRY(txf_slot_queue_check_open(queue, error));
        *slot = try_begin_write(ring);
        if (*slot && !queue->is_ended)
            return TXF_OK;
        if (*slot) /* The receiver may already have seen an ended and empty ring, and returned. */
            cancel_write(queue, *slot);
        else if (!has_time)
            return TXF_FAIL(error, TXF_TIMEOUT, "no slot became free within the timeout");
        else if (delivers_every_frame(ring))
            has_time = wait_for_change(ring, READING, queue->config.to, sequence, deadline);
        else /* A newer frame that finishes writing frees the slot of an older one. */
            has_time = wait_for_change(ring, WRITING, queue->config.from, sequence, deadline);
    }
}

static txf_result prepare_write(txf_slot_queue *queue, txf_slot *, const txf_frame_header *header,
                                txf_write_params *params, txf_error *)
{
    const txf_ring *ring = (txf_ring *)queue;
    /* The receiver will have at least this frame when it takes the new one. */
    params->base_sequence =
        delivers_every_frame(ring) ? header->sequence - 1 : ring->last_read_sequence;
    return TXF_OK;
}

static void commit_write(txf_slot_queue *queue, txf_slot *slot)
{
    *get_state(queue, slot) = get_pending_state(slot) | WRITING;
    txf_eventcount_notify_all(&queue->changed);
}

static void mark_written(txf_slot_queue *queue, txf_slot *slot, uint32_t row_count,
                         txf_write_progress progress)
{
    slot->written_rows = row_count;
    if (progress == TXF_WRITE_GPU_SYNCHRONIZED)
        *get_state(queue, slot) |= GPU_SYNCHRONIZED;
    else if (progress == TXF_WRITE_COMPLETE)
        *get_state(queue, slot) &= ~WRITING;
    txf_eventcount_notify_all(&queue->changed);
}

static txf_result wait_until_read(txf_slot_queue *queue, txf_slot *slot, uint64_t deadline,
                                  txf_error *error)
{
    _Atomic uint64_t *state = get_state(queue, slot);
    for (;;) {
        unsigned sequence = txf_eventcount_get_sequence(&queue->changed);
        TXF_TRY(txf_slot_queue_get_error(queue, error));
        if (!(*state & (PENDING | READING)))
            return TXF_OK;
        bool is_late = txf_get_remaining_ns(deadline) == 0;
        uint64_t pending_state = get_pending_state(slot);
        if (is_late && atomic_compare_exchange_strong(state, &pending_state, WRITING)) {
            slot->written_rows = 0;
            return TXF_TIMEOUT;
        }
        txf_eventcount_wait(&queue->changed, sequence, is_late ? TXF_NO_DEADLINE : deadline);
    }
}

/* Returns the frame that is due, and the state in which its slot was seen. */
static txf_slot *find_next_frame(txf_ring *ring, bool allow_partial, uint64_t *state)
{
    uint64_t newest = delivers_every_frame(ring) ? 0 : get_newest_sequence(ring);
    for (uint32_t i = 0; i < ring->slot_count; i++) {
        txf_slot *slot = &ring->base.slots[i];
        *state = ring->slot_states[i];
        uint64_t sequence = *state >> SEQUENCE_SHIFT;
        bool is_due = delivers_every_frame(ring) ? sequence == ring->last_read_sequence + 1
                                                 : sequence >= newest;
        bool is_ready =
            is_fully_readable(*state) || (allow_partial && newest == 0 && slot->written_rows > 0);
        if (is_unread(ring, *state) && is_due && is_ready)
            return slot;
    }
    return nullptr;
}

static txf_slot *try_begin_read(txf_ring *ring, bool allow_partial)
{
    /* A sender that must never wait needs two slots that are not being read. */
    if (!delivers_every_frame(ring) && count_slots(ring, READING | HELD) + 2 >= ring->slot_count)
        return nullptr;
    for (;;) {
        unsigned sequence = txf_eventcount_get_sequence(&ring->base.changed);
        uint64_t state = 0;
        txf_slot *slot = find_next_frame(ring, allow_partial, &state);
        if (slot && atomic_compare_exchange_strong(&ring->slot_states[slot->index], &state,
                                                   state ^ PENDING ^ READING))
            return slot;
        /* A search that overlapped a change may have missed a frame, so it is repeated. */
        if (!slot && txf_eventcount_get_sequence(&ring->base.changed) == sequence)
            return nullptr;
    }
}

static txf_result begin_read(txf_slot_queue *queue, uint64_t deadline, txf_slot **slot,
                             txf_error *error)
{
    txf_ring *ring = (txf_ring *)queue;
    /* A partial frame makes the receiver wait for the rest, which a zero timeout does not allow. */
    bool allow_partial = txf_get_remaining_ns(deadline) > 0;
    for (bool has_time = true;;) {
        unsigned sequence = txf_eventcount_get_sequence(&queue->changed);
        TXF_TRY(txf_slot_queue_get_error(queue, error));
        if (queue->is_ended && !txf_ring_has_frames(ring))
            return txf_slot_queue_check_open(queue, error);
        *slot = try_begin_read(ring, allow_partial);
        if (*slot)
            return TXF_OK;
        if (!has_time)
            return TXF_FAIL(error, TXF_TIMEOUT, "no frame arrived within the timeout");
        has_time = wait_for_change(ring, WRITING, queue->config.from, sequence, deadline);
    }
}

static void cancel_read(txf_slot_queue *queue, txf_slot *slot)
{
    *get_state(queue, slot) ^= PENDING | READING;
    txf_eventcount_notify_all(&queue->changed);
}

static void commit_read(txf_slot_queue *queue, txf_slot *slot)
{
    ((txf_ring *)queue)->last_read_sequence = slot->header.sequence;
    txf_eventcount_notify_all(&queue->changed);
}

static void end_read(txf_slot_queue *queue, txf_slot *slot)
{
    txf_ring *ring = (txf_ring *)queue;
    for (uint32_t i = 0; queue->config.may_read_in_place && i < ring->slot_count; i++)
        ring->slot_states[i] &= ~HELD;
    *get_state(queue, slot) ^= READING | (slot->header.is_read_in_place ? HELD : 0);
    txf_eventcount_notify_all(&queue->changed);
}

const txf_slot_writer txf_ring_writer = {
    .begin_write = begin_write,
    .prepare_write = prepare_write,
    .cancel_write = cancel_write,
    .commit_write = commit_write,
    .mark_written = mark_written,
    .wait_until_read = wait_until_read,
};

const txf_slot_reader txf_ring_reader = {
    .begin_read = begin_read,
    .cancel_read = cancel_read,
    .commit_read = commit_read,
    .end_read = end_read,
};

void *txf_ring_create_extended(size_t size, const txf_slot_queue_ops *ops,
                               const txf_stream_config *config, txf_error *error)
{
    txf_ring *ring = txf_slot_queue_create(size, ops, config, error);
    if (!ring)
        return nullptr;
    uint32_t depth = config->depth + config->may_read_in_place;
    ring->slot_count = delivers_every_frame(ring) ? depth : NEWEST_SLOT_COUNT;
    ring->active_slot_count = delivers_every_frame(ring) ? depth : NEWEST_ACTIVE_SLOT_COUNT;
    return ring;
}

txf_slot_queue *txf_ring_create(const txf_stream_config *config, txf_error *error)
{
    static const txf_slot_queue_ops ops = {.writer = &txf_ring_writer, .reader = &txf_ring_reader};
    return txf_ring_create_extended(sizeof(txf_ring), &ops, config, error);
}
