#include "os/futex.h"

#include "os/clock.h"
#include "util/arithmetic.h"

#include <windows.h>

void txf_futex_wait(atomic_uint *word, unsigned expected, uint64_t timeout_ns)
{
    WaitOnAddress((void *)word, &expected, sizeof expected,
                  (DWORD)TXF_MIN(timeout_ns / TXF_NS_PER_MS + 1, INFINITE));
}

void txf_futex_wake_all(atomic_uint *word)
{
    WakeByAddressAll((void *)word);
}
