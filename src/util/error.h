/* Error reporting. Every `error` parameter may be null. */
#ifndef TXF_UTIL_ERROR_H
#define TXF_UTIL_ERROR_H

#include "util/compiler.h"

#include <texferry/texferry.h>

/* Returns the result of `call` from the enclosing function, unless it is TXF_OK. */
#define TXF_TRY(call)                                                                              \
    do {                                                                                           \
        txf_result try_result = (call);                                                            \
        if (try_result != TXF_OK)                                                                  \
            return try_result;                                                                     \
    } while (0)

void txf_set_error(txf_error *error, txf_result code, const char *format, ...) TXF_PRINTF(3, 4);

/* Fills in `error` and evaluates to `code`. It is a macro so that static analysis sees
 * the value. */
#define TXF_FAIL(error, code, ...) (txf_set_error(error, code, __VA_ARGS__), (code))
#define TXF_OUT_OF_MEMORY(error) TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "out of memory")

/* Copies `cause` to `error`, and returns its code. */
static inline txf_result txf_forward_error(txf_error *error, const txf_error *cause)
{
    if (error)
        *error = *cause;
    return cause->code;
}

/* Appends to the string in `text`, truncating it to fit a buffer of `capacity` bytes. */
void txf_append_text(char *text, size_t capacity, const char *format, ...) TXF_PRINTF(3, 4);

#endif
