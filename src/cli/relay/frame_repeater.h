/* Decides when a constant-rate recording that is late repeats its last frame instead of reading the
 * source. A frame's position is its only timestamp, so the intervals that passed while the sink was
 * blocked are filled with repeats. A sink that is steadily late gets new frames. */
#ifndef TXF_CLI_RELAY_FRAME_REPEATER_H
#define TXF_CLI_RELAY_FRAME_REPEATER_H

#include <stdint.h>

typedef struct frame_repeater {
    uint64_t interval_ns;
    uint64_t base_delay_ns; /* The lowest delay since the last repeat. */
    uint64_t previous_delay_ns;
    uint64_t pending_count;
    bool was_repeat;
} frame_repeater;

/* Returns whether the next frame, which is `delay_ns` late, is a repeat. Call it once per frame. */
bool frame_repeater_advance(frame_repeater *repeater, uint64_t delay_ns);

#endif
