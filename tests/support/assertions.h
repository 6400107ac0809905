/* Failing and skipping the running test. Call these on the main thread only. */
#ifndef TEST_SUPPORT_ASSERTIONS_H
#define TEST_SUPPORT_ASSERTIONS_H

#include "util/error.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <string.h>

/* The timeout of a wait that is expected to succeed. */
constexpr uint32_t TEST_TIMEOUT_MS = 60'000;

/* Tests pass this to the library. It is cleared before each test, and a failed ASSERT prints it. */
extern txf_error error;

[[noreturn]] void fail_at(const char *file, int line, const char *format, ...) TXF_PRINTF(3, 4);

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define ASSERT(condition)                                                                          \
    ((condition) ? (void)0 : FAIL("%s; last error: %s", #condition, error.message))
#define ASSERT_OK(call) ASSERT((call) == TXF_OK)
/* Asserts that `has_failed` is true, and that `error` has `expected_code` and contains `text`. */
#define ASSERT_ERROR(has_failed, expected_code, text)                                              \
    ASSERT((has_failed) && error.code == (expected_code) && strstr(error.message, text))

/* Ends the test as skipped, for the reason that `format` gives. In a known environment, a skip that
 * environments.c does not list is a failure. */
[[noreturn]] void skip_test(const char *format, ...) TXF_PRINTF(1, 2);

/* Copies the reason of the last skip_test call to `reason`, and clears it. The result is empty if
 * no test has been skipped since the previous call. */
void consume_skip_reason(char *reason, size_t capacity);

#endif
