/* An event count: a condition variable for lock-free state. Initialize it to zero.
 *
 * A waiter reads the sequence number, tests its condition, and then waits with the number that it
 * read. A notification between the read and the wait makes the wait return immediately. */
#ifndef TXF_OS_EVENTCOUNT_H
#define TXF_OS_EVENTCOUNT_H

#include <stdatomic.h>
#include <stdint.h>

typedef struct txf_eventcount {
    atomic_uint sequence;
    atomic_uint waiter_count;
} txf_eventcount;

unsigned txf_eventcount_get_sequence(txf_eventcount *eventcount);

void txf_eventcount_notify_all(txf_eventcount *eventcount);

/* Sleeps until the sequence differs from `observed_sequence` or `deadline` passes. It may return
 * spuriously. Returns false, without sleeping, if `deadline` had already passed. */
bool txf_eventcount_wait(txf_eventcount *eventcount, unsigned observed_sequence, uint64_t deadline);

#endif
