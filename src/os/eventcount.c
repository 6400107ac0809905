#include "os/eventcount.h"

#include "os/clock.h"
#include "os/futex.h"

unsigned txf_eventcount_get_sequence(txf_eventcount *eventcount)
{
    return eventcount->sequence;
}

void txf_eventcount_notify_all(txf_eventcount *eventcount)
{
    eventcount->sequence++;
    if (eventcount->waiter_count > 0)
        txf_futex_wake_all(&eventcount->sequence);
}

bool txf_eventcount_wait(txf_eventcount *eventcount, unsigned observed_sequence, uint64_t deadline)
{
    uint64_t remaining_ns = txf_get_remaining_ns(deadline);
    if (remaining_ns == 0)
        return false;
    eventcount->waiter_count++;
    txf_futex_wait(&eventcount->sequence, observed_sequence, remaining_ns);
    eventcount->waiter_count--;
    return true;
}
