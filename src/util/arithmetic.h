/* Type-generic arithmetic. The macros evaluate their arguments more than once. */
#ifndef TXF_UTIL_ARITHMETIC_H
#define TXF_UTIL_ARITHMETIC_H

#include <stddef.h>

#define TXF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TXF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TXF_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TXF_DIVIDE_UP(value, divisor) (((value) + (divisor) - 1) / (divisor))
#define TXF_ROUND_UP(value, alignment) (TXF_DIVIDE_UP(value, alignment) * (alignment))

#endif
