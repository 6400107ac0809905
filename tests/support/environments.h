/* The known test environments. Each has required devices and a list of expected skips, so that a
 * regression in capability detection fails. TEXFERRY_TEST_ENVIRONMENT names one. */
#ifndef TEST_SUPPORT_ENVIRONMENTS_H
#define TEST_SUPPORT_ENVIRONMENTS_H

#include "support/test_list.h"

typedef struct test_environment test_environment;

/* Returns the environment `name`, or prints the known names and returns null. */
const test_environment *find_environment(const char *name);

/* Prints each device that `environment` requires and that is not open, and returns their number. */
size_t report_missing_devices(const test_environment *environment);

/* Returns whether `entry` may be skipped in `environment`. An environment describes only software
 * and fake devices, so a test of a hardware device may always be skipped. */
bool is_skip_expected(const test_environment *environment, const test_entry *entry);

#endif
