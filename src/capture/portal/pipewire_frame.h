/* Writes PipeWire frames to a capture's output: crops them, undoes their transform, copies their
 * damage and draws the cursor. */
#ifndef TXF_CAPTURE_PORTAL_PIPEWIRE_FRAME_H
#define TXF_CAPTURE_PORTAL_PIPEWIRE_FRAME_H

#include "capture/portal/pipewire_buffer.h"
#include "capture/source.h"

typedef struct frame_writer {
    txf_rect source_rect;   /* the captured area of the buffer; empty before the first frame */
    bool needs_whole_frame; /* The last frame was transformed or skipped. */
    bool ignores_damage;    /* The producer has changed pixels outside its damage. */
    uint64_t verification_count, next_verification_ns;
} frame_writer;

/* Applies `update` to the output of `capture`. `frame` is null if only the cursor has changed. */
[[nodiscard]] txf_result frame_writer_write(frame_writer *writer, txf_capture *capture,
                                            const pipewire_frame *frame,
                                            const pending_update *update, txf_error *error);

#endif
