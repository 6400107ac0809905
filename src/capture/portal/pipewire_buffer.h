/* Parses the format, metadata and pixel layout of PipeWire buffers. */
#ifndef TXF_CAPTURE_PORTAL_PIPEWIRE_BUFFER_H
#define TXF_CAPTURE_PORTAL_PIPEWIRE_BUFFER_H

#include "capture/buffer.h"
#include "capture/portal/pipewire_memory.h"

#include <spa/param/video/raw.h>

/* The changes accumulated since the last frame was read, in buffer coordinates. */
typedef struct pending_update {
    rect_list damage;
    bool damage_is_unknown;
    bool has_lost_damage; /* A frame was dropped or corrupt, so the next damage is incomplete. */
    uint64_t sequence;
    capture_cursor cursor;
} pending_update;

typedef struct pipewire_frame {
    pixel_rows rows;
    txf_rect crop;
    uint32_t transform; /* a SPA_META_TRANSFORMATION value */
} pipewire_frame;

/* The formats with 8 bits for each channel precede those with 10. */
constexpr size_t PIPEWIRE_8_BIT_FORMAT_COUNT = 4;
constexpr size_t PIPEWIRE_FORMAT_COUNT = 6;

/* Returns the supported SPA video format at `index`, in order of preference. */
uint32_t pipewire_get_format(size_t index);

/* Adds the damage and cursor of `buffer` to `pending`. Returns whether it has valid pixels. */
bool pipewire_buffer_read_metadata(struct spa_buffer *buffer, pending_update *pending);

/* Describes the pixels of `buffer`, which must have some. `frame` refers to its memory. */
[[nodiscard]] txf_result pipewire_buffer_get_frame(struct pw_buffer *buffer,
                                                   const struct spa_video_info_raw *video,
                                                   pipewire_frame *frame, txf_error *error);

#endif
