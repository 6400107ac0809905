#include "os/clock.h"

#include "util/arithmetic.h"

#include <limits.h>

uint64_t txf_make_deadline(uint32_t timeout_ms)
{
    return txf_get_time_ns() + timeout_ms * TXF_NS_PER_MS;
}

uint64_t txf_get_remaining_ns(uint64_t deadline)
{
    uint64_t now = txf_get_time_ns();
    return deadline > now ? deadline - now : 0;
}

int txf_get_remaining_ms(uint64_t deadline)
{
    uint64_t remaining_ns = txf_get_remaining_ns(deadline);
    return remaining_ns < INT_MAX * TXF_NS_PER_MS ? (int)TXF_DIVIDE_UP(remaining_ns, TXF_NS_PER_MS)
                                                  : INT_MAX;
}
