#include "support/runner.h"

#include "support/assertions.h"
#include "support/driver_log.h"
#include "support/fault_injection.h"
#include "support/main_context.h"

#include <stdio.h>

typedef struct test_state {
    const test_entry *entry;
    char skip_reason[256]; /* It is empty unless the test was skipped. */
} test_state;

static void run_test_body(void **state)
{
    const test_entry *entry = ((test_state *)*state)->entry;
    error = (txf_error){};
    entry->body(&entry->test);
    unsigned message_count = reset_driver_message_count();
    if (message_count > 0)
        FAIL("a driver or validation layer logged %u messages", message_count);
}

/* A test that fails or is skipped does not reach its own cleanup. */
static int finish_test(void **state)
{
    test_state *finished = *state;
    consume_skip_reason(finished->skip_reason, sizeof finished->skip_reason);
    fault_injection_end();
    restore_main_context();
    return 0;
}

test_totals run_selected_tests(const test_environment *environment)
{
    static test_state states[MAX_TEST_COUNT];
    static struct CMUnitTest cmocka_tests[MAX_TEST_COUNT];
    size_t test_count = 0;
    const test_entry *entries = get_selected_tests(&test_count);
    for (size_t i = 0; i < test_count; i++) {
        states[i].entry = &entries[i];
        cmocka_tests[i] =
            (struct CMUnitTest){entries[i].name, run_test_body, nullptr, finish_test, &states[i]};
    }
    test_totals totals = {.failed_count = (size_t)_cmocka_run_group_tests(
                              "texferry", cmocka_tests, test_count, nullptr, nullptr)};
    for (size_t i = 0; i < test_count; i++) {
        if (!states[i].skip_reason[0])
            continue;
        bool is_expected = !environment || is_skip_expected(environment, &entries[i]);
        printf("%s: %s: %s\n", is_expected ? "skipped" : "unexpected skip", entries[i].name,
               states[i].skip_reason);
        totals.skipped_count += is_expected;
        totals.failed_count += !is_expected;
    }
    totals.passed_count = test_count - totals.failed_count - totals.skipped_count;
    return totals;
}
