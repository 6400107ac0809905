/* Chooses between the instanced and the tiled method by their GPU times, separately for each class
 * of scene. The renderer takes the timestamps, and reports them some draws later so that it never
 * waits. A timed draw draws its first sprites instanced and the rest tiled; either may be none. */
#ifndef TXF_SPRITES_METHOD_SELECTOR_H
#define TXF_SPRITES_METHOD_SELECTOR_H

#include <texferry/sprites.h>

/* A renderer divides a larger draw into chunks, and selects a method for each. */
constexpr size_t TXF_MAX_SPRITES_PER_CHUNK = 1 << 20;
/* There is a class for each power of two up to that count, with and without additive blending. */
constexpr size_t TXF_SCENE_CLASS_COUNT = 2 * 21;
/* The timestamps of a timed draw: before it, between the two methods, and after it. */
constexpr size_t TXF_TIMESTAMPS_PER_DRAW = 3;

/* The measurements of one class of scene. Initialize it to zero. */
typedef struct txf_timing_stats {
    txf_sprite_method fastest_method; /* TXF_SPRITES_AUTO before the first draw. */
    float instanced_ns, tiled_ns;     /* For each sprite. */
    uint32_t draw_count, tiled_sample_count;
    uint32_t last_tiled_sample_draw; /* The `draw_count` when the tiled method was last timed. */
    /* The sprite counts of the timed draw whose timestamps have not been reported yet. */
    size_t pending_instanced_count, pending_tiled_count;
} txf_timing_stats;

typedef struct txf_method_selection {
    bool prefers_tiled; /* The renderer uses the instanced method if it cannot prepare this one. */
    bool is_timed;
} txf_method_selection;

size_t txf_get_scene_class(size_t sprite_count, bool is_additive);

/* Counts a draw of `sprite_count` sprites, and returns how to perform it. */
txf_method_selection txf_select_sprite_method(txf_timing_stats *stats, size_t sprite_count);

/* Returns how many of the first sprites of a timed draw to draw with the instanced method. */
size_t txf_timing_get_instanced_count(const txf_timing_stats *stats, size_t sprite_count,
                                      bool is_tiled);

/* Records that a timed draw was queued, with these numbers of sprites for each method. */
void txf_timing_set_pending(txf_timing_stats *stats, size_t instanced_count, size_t tiled_count);
bool txf_timing_is_pending(const txf_timing_stats *stats);

/* Reports the GPU timestamps of the pending draw. */
void txf_timing_record(txf_timing_stats *stats,
                       const uint64_t timestamps_ns[TXF_TIMESTAMPS_PER_DRAW]);

#endif
