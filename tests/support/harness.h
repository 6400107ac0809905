/* Includes what every test file needs. */
#ifndef TEST_SUPPORT_HARNESS_H
#define TEST_SUPPORT_HARNESS_H

#include "support/assertions.h"
#include "support/driver_log.h"
#include "support/suites.h"
#include "support/test_devices.h"
#include "support/test_list.h"
#include "support/test_stream.h"
#include "util/arithmetic.h"

#endif
