#include "sprites/method_selector.h"

#include "util/arithmetic.h"

/* From this many sprites, the tiled method is used until there are measurements. */
constexpr size_t MIN_COUNT_TO_START_TILED = 16384;
/* The first draws are all timed, and after them one in every TIMING_INTERVAL. */
constexpr uint32_t INITIAL_TIMED_DRAW_COUNT = 4;
constexpr uint32_t TIMING_INTERVAL = 16;
/* The first sample may include the driver's shader compilation. */
constexpr uint32_t MIN_TILED_SAMPLE_COUNT = 2;
/* While the tiled method is in use, instancing is timed on about this fraction of the sprites. */
constexpr size_t INSTANCED_SAMPLE_DIVISOR = 32;
constexpr size_t MIN_INSTANCED_SAMPLE_SIZE = 2048;
/* Tiling cannot improve on an instanced draw that is faster than this. */
constexpr float MIN_TILED_DRAW_NS = 4e5F;
/* The fraction of the drawing time that may be lost by timing the tiled method. */
constexpr float EXPLORATION_BUDGET = 0.02F;

static_assert(TXF_MAX_SPRITES_PER_CHUNK == (size_t)1 << (TXF_SCENE_CLASS_COUNT / 2 - 1));

size_t txf_get_scene_class(size_t sprite_count, bool is_additive)
{
    size_t log2_count = 0;
    while (sprite_count >> log2_count > 1)
        log2_count++;
    return 2 * log2_count + (is_additive ? 1 : 0);
}

static bool should_explore_tiled(const txf_timing_stats *stats, size_t sprite_count)
{
    float budget_ns = (float)(stats->draw_count - stats->last_tiled_sample_draw) *
                      stats->instanced_ns * EXPLORATION_BUDGET;
    return stats->instanced_ns * (float)sprite_count > MIN_TILED_DRAW_NS &&
           (stats->tiled_sample_count < MIN_TILED_SAMPLE_COUNT ||
            budget_ns > stats->tiled_ns - stats->instanced_ns);
}

txf_method_selection txf_select_sprite_method(txf_timing_stats *stats, size_t sprite_count)
{
    if (stats->fastest_method == TXF_SPRITES_AUTO)
        stats->fastest_method =
            sprite_count >= MIN_COUNT_TO_START_TILED ? TXF_SPRITES_TILED : TXF_SPRITES_INSTANCED;
    stats->draw_count++;
    bool is_tiled_fastest = stats->fastest_method == TXF_SPRITES_TILED;
    bool can_time = !txf_timing_is_pending(stats);
    bool is_exploring = can_time && !is_tiled_fastest && should_explore_tiled(stats, sprite_count);
    bool is_timing_due =
        stats->draw_count <= INITIAL_TIMED_DRAW_COUNT || stats->draw_count % TIMING_INTERVAL == 0;
    return (txf_method_selection){.prefers_tiled = is_exploring || is_tiled_fastest,
                                  .is_timed = is_exploring || (can_time && is_timing_due)};
}

/* Instancing a whole frame could cause a long stall while tiling is faster, so only a sample is
 * instanced. The first sprites are at the back, so the resulting image is the same. */
size_t txf_timing_get_instanced_count(const txf_timing_stats *stats, size_t sprite_count,
                                      bool is_tiled)
{
    if (!is_tiled)
        return sprite_count;
    if (stats->fastest_method != TXF_SPRITES_TILED)
        return 0;
    size_t sample_size =
        TXF_MAX(sprite_count / INSTANCED_SAMPLE_DIVISOR, MIN_INSTANCED_SAMPLE_SIZE);
    return TXF_MIN(sample_size, sprite_count / 4);
}

void txf_timing_set_pending(txf_timing_stats *stats, size_t instanced_count, size_t tiled_count)
{
    stats->pending_instanced_count = instanced_count;
    stats->pending_tiled_count = tiled_count;
    if (tiled_count > 0)
        stats->last_tiled_sample_draw = stats->draw_count;
}

bool txf_timing_is_pending(const txf_timing_stats *stats)
{
    return stats->pending_instanced_count > 0 || stats->pending_tiled_count > 0;
}

void txf_timing_record(txf_timing_stats *stats,
                       const uint64_t timestamps_ns[TXF_TIMESTAMPS_PER_DRAW])
{
    if (stats->pending_instanced_count > 0)
        stats->instanced_ns =
            (float)(timestamps_ns[1] - timestamps_ns[0]) / (float)stats->pending_instanced_count;
    if (stats->pending_tiled_count > 0) {
        stats->tiled_ns =
            (float)(timestamps_ns[2] - timestamps_ns[1]) / (float)stats->pending_tiled_count;
        stats->tiled_sample_count++;
    }
    if (stats->tiled_sample_count >= MIN_TILED_SAMPLE_COUNT)
        stats->fastest_method =
            stats->tiled_ns < stats->instanced_ns ? TXF_SPRITES_TILED : TXF_SPRITES_INSTANCED;
    stats->pending_instanced_count = stats->pending_tiled_count = 0;
}
