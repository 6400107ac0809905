/* Counts the messages of GL debug output and Vulkan validation. Any message fails the test. */
#ifndef TEST_SUPPORT_DRIVER_LOG_H
#define TEST_SUPPORT_DRIVER_LOG_H

#include <texferry/texferry.h>

/* Options that print and count a device's messages. open_test_devices clears `debug` if Vulkan's
 * validation layer is missing. */
extern txf_device_options debug_options;

/* Returns the number of messages since the previous call. */
unsigned reset_driver_message_count(void);

#endif
