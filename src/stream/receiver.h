/* The receiving side of a stream: it decodes the slots of a queue into images. */
#ifndef TXF_STREAM_RECEIVER_H
#define TXF_STREAM_RECEIVER_H

#include "stream/stream_side.h"

/* What the frame in one slot transferred, which is reported when its last job completes. */
typedef struct txf_received_size {
    uint64_t tile_count, byte_count;
} txf_received_size;

typedef struct txf_receiver {
    txf_stream_side side;
    txf_image *decoded_image;              /* Each packet that is not read in place updates it. */
    txf_image *slot_images[TXF_MAX_SLOTS]; /* They wrap the slots that are read in place. */
    txf_image *image;                      /* The one of those that holds the last frame. */
    txf_received_size received_sizes[TXF_MAX_SLOTS];
    txf_rect changed_rects[TXF_MAX_REGION_RECTS];
    uint64_t last_number;
    /* These are the members of txf_stream_stats with similar names. */
    _Atomic uint64_t acquired_count, dropped_count, byte_count, raw_byte_count, cpu_copy_count;
} txf_receiver;

/* `receiver` must be zeroed, and `queue` must have a reader. */
void txf_receiver_init(txf_receiver *receiver, txf_slot_queue *queue);

/* Releases the receiver's images and buffers. Its jobs use `receiver` until they complete. */
void txf_receiver_release(txf_receiver *receiver);

/* Waits until `deadline` for a frame, and decodes it into the receiver's own image. If
 * `into->image` is not null, the whole frame is copied there too; otherwise `into->sync` applies to
 * the own image. */
[[nodiscard]] txf_result txf_receiver_acquire(txf_receiver *receiver, txf_frame *frame,
                                              const txf_image_access *into, uint64_t deadline,
                                              txf_error *error);

/* Waits for a frame, and decodes it directly into `destination`. The queue's config must have
 * `has_independent_frames`, as the destination does not hold the previous frame. */
[[nodiscard]] txf_result txf_receiver_decode_into(txf_receiver *receiver,
                                                  const txf_image_access *destination,
                                                  txf_error *error);

#endif
