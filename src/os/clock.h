/* The monotonic clock. A deadline is an absolute time on this clock, in nanoseconds. */
#ifndef TXF_OS_CLOCK_H
#define TXF_OS_CLOCK_H

#include <stdint.h>

constexpr uint64_t TXF_NS_PER_MS = 1'000'000;
constexpr uint64_t TXF_NS_PER_SECOND = 1'000'000'000;
constexpr uint64_t TXF_NO_DEADLINE = UINT64_MAX;

/* Returns the same time as the public txf_now_ns. */
uint64_t txf_get_time_ns(void);

void txf_sleep_ns(uint64_t duration_ns);

/* Returns the deadline that is `timeout_ms` from now. */
uint64_t txf_make_deadline(uint32_t timeout_ms);

/* Returns the time until `deadline`, or 0 if it has passed. */
uint64_t txf_get_remaining_ns(uint64_t deadline);

/* Returns the time until `deadline` as a timeout for poll(): rounded up, and at most INT_MAX. */
int txf_get_remaining_ms(uint64_t deadline);

#endif
