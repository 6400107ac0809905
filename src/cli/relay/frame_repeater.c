#include "cli/relay/frame_repeater.h"

#include "util/arithmetic.h"

static uint64_t count_repeats(frame_repeater *repeater, uint64_t delay_ns)
{
    uint64_t interval_ns = repeater->interval_ns;
    if (!repeater->was_repeat) {
        repeater->base_delay_ns = TXF_MIN(repeater->base_delay_ns, delay_ns);
        return (delay_ns - repeater->base_delay_ns) / interval_ns;
    }
    /* An encoder takes a repeat faster than a new frame, so repeats continue for as long as they
     * reduce the delay quickly. A delay that they cannot reduce starts no further repeats. */
    repeater->base_delay_ns = delay_ns;
    return delay_ns >= interval_ns && delay_ns + interval_ns / 2 < repeater->previous_delay_ns;
}

bool frame_repeater_advance(frame_repeater *repeater, uint64_t delay_ns)
{
    if (repeater->pending_count == 0)
        repeater->pending_count = count_repeats(repeater, delay_ns);
    repeater->previous_delay_ns = delay_ns;
    repeater->was_repeat = repeater->pending_count > 0;
    repeater->pending_count -= repeater->was_repeat;
    return repeater->was_repeat;
}
