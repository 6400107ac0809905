/* The sending side of a stream: it chooses a route, and encodes images into the slots of
 * a queue. */
#ifndef TXF_STREAM_SENDER_H
#define TXF_STREAM_SENDER_H

#include "codec/damage.h"
#include "stream/stream_side.h"

typedef struct txf_sender {
    txf_stream_side side;
    const txf_slot_writer *writer;
    txf_route_selector route_selector;
    txf_damage damage;
    txf_frame_header last_header;
    uint64_t key_sequence; /* The last key frame. */
    bool needs_key_frame;
    /* The routes through host memory share one allocation for each slot. */
    txf_slot_storage host_storage[TXF_MAX_SLOTS];
    txf_slot_storage device_storage[TXF_MAX_SLOTS];
    txf_slot_storage zero_copy_storage;
    _Atomic uint64_t sent_count;
} txf_sender;

/* `sender` must be zeroed. It writes to `queue` through `writer`. */
void txf_sender_init(txf_sender *sender, txf_slot_queue *queue, const txf_slot_writer *writer);

/* Releases the sender's buffers. Its jobs use `sender` until they complete. */
void txf_sender_release(txf_sender *sender);

/* Fails unless the sender can read `source`, and the receiving device can take it as a frame. */
[[nodiscard]] txf_result txf_sender_validate(txf_sender *sender, const txf_image_access *source,
                                             txf_error *error);

/* Implements txf_stream_send for a valid `source`. It does not read `options->vulkan`. */
[[nodiscard]] txf_result txf_sender_send(txf_sender *sender, const txf_image_access *source,
                                         const txf_send_options *options, uint64_t deadline,
                                         txf_error *error);

/* Makes the next frame ignore damage and the reference frame, and send every tile. */
void txf_sender_request_key_frame(txf_sender *sender);

#endif
