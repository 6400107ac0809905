#include "os/clock.h"

#include <time.h>

uint64_t txf_get_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * TXF_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void txf_sleep_ns(uint64_t duration_ns)
{
    struct timespec duration = {(time_t)(duration_ns / TXF_NS_PER_SECOND),
                                (long)(duration_ns % TXF_NS_PER_SECOND)};
    nanosleep(&duration, nullptr);
}
