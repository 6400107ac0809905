/* What the sender and the receiver have in common: a device, codec state, and the completion of
 * jobs. */
#ifndef TXF_STREAM_STREAM_SIDE_H
#define TXF_STREAM_STREAM_SIDE_H

#include "gpu/image_access.h"
#include "stream/slot_queue.h"

/* The sender, the receiver and the IPC queues have one pass and one damage map for each frame. */
static_assert(TXF_MAX_PLANES == 1, "a frame with several planes needs a pass for each");

typedef struct txf_stream_side txf_stream_side;

/* What one side's jobs for the frame in one slot pass to their callbacks. */
typedef struct txf_job_context {
    txf_stream_side *side;
    txf_slot *slot;
    uint32_t tile_rows;
} txf_job_context;

/* Called on any thread when a job for the frame in `slot` retires. `result->tag` is the number of
 * tile rows that are done, and `is_complete` says whether that is all of them. */
typedef void (*txf_progress_callback)(txf_stream_side *side, txf_slot *slot,
                                      const txf_job_result *result, bool is_complete);

struct txf_stream_side {
    txf_slot_queue *queue;
    txf_device *device, *remote_device;
    txf_progress_callback on_progress;
    txf_codec_state codec_state;
    txf_access_report access_report;
    txf_job_context job_contexts[TXF_MAX_SLOTS];
    _Atomic uint64_t last_complete_ns; /* When the side last completed a frame. */
};

/* Returns a pass over `access` for the frame with `header` in `slot`. The caller sets the tag of
 * its `last_job` to the number of tile rows that are done after that job. */
txf_transfer_pass txf_stream_side_make_pass(txf_stream_side *side, txf_slot *slot,
                                            const txf_frame_header *header,
                                            const txf_image_access *access);

/* Like txf_image_access_validate on the side's device. If the device is lost, it also fails the
 * stream, so that the other side finds out. */
[[nodiscard]] txf_result txf_stream_side_validate(txf_stream_side *side,
                                                  const txf_image_access *access, bool is_write,
                                                  txf_error *error);

/* Appends how the side, which is called `side_name`, last reached a slot. */
void txf_stream_side_explain(const txf_stream_side *side, const char *side_name, char *text,
                             size_t capacity);

#endif
