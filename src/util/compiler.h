/* GCC and Clang extensions that standard C has no equivalent for. */
#ifndef TXF_UTIL_COMPILER_H
#define TXF_UTIL_COMPILER_H

#include <stdint.h>

#define TXF_ALWAYS_INLINE inline __attribute__((always_inline))
#define TXF_UNROLL _Pragma("GCC unroll 32")
/* The index of the most significant set bit. `word` must not be 0. */
#define TXF_HIGHEST_BIT(word) (31U - (uint32_t)__builtin_clz(word))

/* MinGW's `printf` archetype describes Microsoft's format strings, and we use MinGW's own. */
#if defined(__MINGW32__) && !defined(__clang__)
#define TXF_PRINTF(format_index, first_argument_index)                                             \
    __attribute__((format(gnu_printf, format_index, first_argument_index)))
#else
#define TXF_PRINTF(format_index, first_argument_index)                                             \
    __attribute__((format(printf, format_index, first_argument_index)))
#endif

#endif
