/* Runs the selected tests with cmocka. */
#ifndef TEST_SUPPORT_RUNNER_H
#define TEST_SUPPORT_RUNNER_H

#include "support/environments.h"

typedef struct test_totals {
    size_t passed_count, failed_count, skipped_count;
} test_totals;

/* Runs the tests, and then names each skipped one. A skip that `environment` does not expect counts
 * as a failure. If `environment` is null, any test may be skipped. */
test_totals run_selected_tests(const test_environment *environment);

#endif
