/* Helpers for texferry devices. They exit on failure. */
#ifndef BENCH_DEVICES_H
#define BENCH_DEVICES_H

#include <texferry/texferry.h>

/* The timeout of every wait for a device or a stream. */
constexpr uint32_t TIMEOUT_MS = 60'000;

/* The options with which open_device opens every device. */
extern txf_device_options device_options;

[[nodiscard]] txf_device *open_device(const char *name);

/* Waits until all work that was submitted to `device` is complete. */
void wait_for_device(txf_device *device);

/* Calls `function(user)` as an application's render thread would. On a GL device, that is with the
 * context current, so that the library must save and restore the GL state. */
void call_as_application(txf_device *device, void (*function)(void *user), void *user);

#endif
