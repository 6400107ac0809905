/* The operating system's primitive for waiting on a 32-bit word. */
#ifndef TXF_OS_FUTEX_H
#define TXF_OS_FUTEX_H

#include <stdatomic.h>
#include <stdint.h>

/* Sleeps while `*word == expected`, for at most `timeout_ns`. It may return spuriously. */
void txf_futex_wait(atomic_uint *word, unsigned expected, uint64_t timeout_ns);

void txf_futex_wake_all(atomic_uint *word);

#endif
