/* Opens the stream of a test case. */
#ifndef TEST_SUPPORT_TEST_STREAM_H
#define TEST_SUPPORT_TEST_STREAM_H

#include "support/test_devices.h"

/* Opens a stream with the route of `test`, and with its devices where `desc` has none. Skips the
 * test if a device is without a capability that the route needs. Any other error, such as a failed
 * route probe, fails the test. */
txf_stream *open_stream(const test_case *test, txf_stream_desc desc);

/* Skips or fails the test as open_stream does. */
void require_route(const test_case *test);

/* Skips the test if `route` needs compute and `device` opened without it. */
void require_compute_for_route(const txf_device *device, txf_route route);

#endif
