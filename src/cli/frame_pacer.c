#include "cli/frame_pacer.h"

#include "os/clock.h"
#include "util/arithmetic.h"

bool frame_pacer_wait(const frame_pacer *pacer, uint64_t timeout_ns)
{
    uint64_t remaining_ns = txf_get_remaining_ns(pacer->next_frame_ns);
    if (remaining_ns > 0)
        txf_sleep_ns(TXF_MIN(remaining_ns, timeout_ns));
    return remaining_ns <= timeout_ns;
}

uint64_t frame_pacer_get_delay_ns(const frame_pacer *pacer, uint64_t time_ns)
{
    return pacer->next_frame_ns ? time_ns - TXF_MIN(pacer->next_frame_ns, time_ns) : 0;
}

void frame_pacer_schedule_constant_rate(frame_pacer *pacer)
{
    if (pacer->next_frame_ns == 0)
        pacer->next_frame_ns = txf_get_time_ns();
    pacer->next_frame_ns += pacer->interval_ns;
}

void frame_pacer_schedule_by_cost(frame_pacer *pacer, uint64_t cost_ns)
{
    uint64_t earliest_ns = txf_get_time_ns() - pacer->interval_ns;
    pacer->next_frame_ns = TXF_MAX(pacer->next_frame_ns, earliest_ns) + cost_ns;
}

void frame_pacer_schedule_limited_rate(frame_pacer *pacer)
{
    uint64_t now_ns = txf_get_time_ns();
    if (now_ns > pacer->next_frame_ns + pacer->interval_ns)
        pacer->next_frame_ns = now_ns;
    pacer->next_frame_ns += pacer->interval_ns;
}
