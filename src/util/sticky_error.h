/* A lock-free record of the first error that any thread reports. Initialize it to zero. */
#ifndef TXF_UTIL_STICKY_ERROR_H
#define TXF_UTIL_STICKY_ERROR_H

#include "util/error.h"

#include <stdatomic.h>

typedef struct txf_sticky_error {
    atomic_bool is_claimed; /* Set by the one thread that may write `error`. */
    atomic_bool is_set;     /* Set once `error` is complete. */
    txf_error error;
} txf_sticky_error;

/* Stores `cause` unless an error is already stored. */
static inline void txf_sticky_error_set(txf_sticky_error *sticky, const txf_error *cause)
{
    if (atomic_exchange(&sticky->is_claimed, true))
        return;
    sticky->error = *cause;
    sticky->is_set = true;
}

/* Copies the stored error to `out_error` and returns its code, or returns TXF_OK if there
 * is none. */
static inline txf_result txf_sticky_error_get(const txf_sticky_error *sticky, txf_error *out_error)
{
    return sticky->is_set ? txf_forward_error(out_error, &sticky->error) : TXF_OK;
}

#endif
