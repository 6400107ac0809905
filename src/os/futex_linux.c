#include "os/futex.h"

#include "os/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void txf_futex_wait(atomic_uint *word, unsigned expected, uint64_t timeout_ns)
{
    struct timespec timeout = {(time_t)(timeout_ns / TXF_NS_PER_SECOND),
                               (long)(timeout_ns % TXF_NS_PER_SECOND)};
    /* A null timeout saves the kernel from starting a timer that would never expire. */
    syscall(SYS_futex, word, FUTEX_WAIT, expected, timeout_ns > INT64_MAX ? nullptr : &timeout,
            nullptr, 0);
}

void txf_futex_wake_all(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}
