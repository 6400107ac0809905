/* The list of tests that this process runs.
 *
 * A test's name is its title, `suite/condition_result`, followed by " FROM>TO ROUTE" if its case
 * has two devices. */
#ifndef TEST_SUPPORT_TEST_LIST_H
#define TEST_SUPPORT_TEST_LIST_H

#include "support/test_devices.h"

typedef void (*test_body)(const test_case *test);

typedef struct test_entry {
    char name[160];
    test_body body;
    test_case test;
} test_entry;

/* The command line's choice of tests. */
typedef struct test_selection {
    bool is_full;
    size_t shard_index, shard_count; /* `shard_index` counts from 0. */
    char **patterns;                 /* No patterns select every test. */
    size_t pattern_count;
} test_selection;

constexpr size_t MAX_TEST_COUNT = 16384;
constexpr size_t MAX_PATTERN_COUNT = 256;

/* Applies to the tests that are added afterwards. */
void select_tests(const test_selection *new_selection);

/* Returns the selected tests of this shard, and sets `*count` to their number. */
test_entry *get_selected_tests(size_t *count);

/* Returns whether the pattern at `pattern_index` matches a test in any shard. */
bool has_pattern_matched(size_t pattern_index);

/* Returns whether `--full` was given. An expensive test repeats less often without it. */
bool is_full_run(void);

/* Returns the environment variable `name` as a number, or `default_value` if it is not set. */
uint64_t get_environment_number(const char *name, uint64_t default_value);

/* Returns the number of inputs that a fuzz test generates. */
uint64_t get_fuzz_round_count(void);

void add_test(const char *title, test_body body, test_case test);

/* These add a case for `auto` and for each expected route: from every device to every device, or
 * from every device to itself. */
void add_pair_tests(const char *title, test_body body);
void add_device_tests(const char *title, test_body body);

/* With `--full` the rest equal those two. Without it they add a subset of the cases that match the
 * patterns, which differs from title to title. */

/* In the subset, every device sends and receives on each of its routes. */
void add_pairwise_tests(const char *title, test_body body);

/* In the subset, every device sends, every device receives, and every route is taken. */
void add_sampled_pair_tests(const char *title, test_body body);
void add_sampled_device_tests(const char *title, test_body body);

#endif
