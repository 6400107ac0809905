/* Frame pacing for `relay` and `view`. After each frame, one of the schedule functions sets the
 * time of the next. They differ in how much of a delay they recover. */
#ifndef TXF_CLI_FRAME_PACER_H
#define TXF_CLI_FRAME_PACER_H

#include <stdint.h>

typedef struct frame_pacer {
    uint64_t interval_ns; /* 0 for no limit. */
    uint64_t next_frame_ns;
} frame_pacer;

/* Sleeps until the next frame is due, but at most `timeout_ns`. Returns whether it is due. */
bool frame_pacer_wait(const frame_pacer *pacer, uint64_t timeout_ns);

/* Returns how late the next frame is at `time_ns`, which is 0 before the first is scheduled. */
uint64_t frame_pacer_get_delay_ns(const frame_pacer *pacer, uint64_t time_ns);

/* Recovers every delay, so that a recording loses no time. */
void frame_pacer_schedule_constant_rate(frame_pacer *pacer);

/* Recovers at most one interval of a delay. The frame counts as `cost_ns`, which may differ from
 * the interval. */
void frame_pacer_schedule_by_cost(frame_pacer *pacer, uint64_t cost_ns);

/* Recovers a delay of up to one interval, and restarts the schedule after a longer one. */
void frame_pacer_schedule_limited_rate(frame_pacer *pacer);

#endif
