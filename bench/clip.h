/* Clips: short sequences of frames in CPU memory, which are the benchmarks' input. */
#ifndef BENCH_CLIP_H
#define BENCH_CLIP_H

#include "format/format.h"

constexpr uint32_t MAX_CLIP_FRAMES = 16;

typedef struct video_clip {
    char name[256];
    uint32_t width, height, frame_count;
    txf_format format; /* 0 means RGBA8. */
    uint8_t *frames[MAX_CLIP_FRAMES];
} video_clip;

/* Returns the size of one frame in bytes. Rows have no padding. */
static inline size_t clip_get_frame_size(const video_clip *clip)
{
    txf_format format = clip->format ? clip->format : TXF_FORMAT_RGBA8;
    return txf_format_get_row_bytes(format, clip->width) *
           txf_format_to_blocks(format, (txf_rect){.height = clip->height}).height;
}

/* Returns the index of the frame to send at `sequence_number`. The clip plays forwards and then
 * backwards, so that every frame is adjacent to the previous one. */
uint32_t clip_get_frame_index(const video_clip *clip, uint64_t sequence_number);

/* Returns the name of the clip in `directory`, for the caller to free. */
[[nodiscard]] char *clip_get_name(const char *directory);

/* The next three functions fill a `clip` that has only `width` and `height` set with
 * RGBA8 frames. */

/* Loads the images in `directory`, in version order, and tiles each one to fill a frame. */
void clip_load(video_clip *clip, const char *directory);

/* Generates frames of random bytes. */
void clip_generate_noise(video_clip *clip);

/* Adds film grain to the clip in `base_directory`, or to a gradient if that is null. */
void clip_generate_grain(video_clip *clip, const char *base_directory);

/* Converts `clip` from RGBA8 to `format`. The extra bits of a format with a higher bit depth are
 * filled with noise, as in rendered images. */
void clip_convert(video_clip *clip, txf_format format);

void clip_free_frames(video_clip *clip);

#endif
