#include "support/driver_log.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* The validation layer sometimes loses a race with vkSignalSemaphore, and reports its own timeout
 * under an identifier with this ending. The log callback receives no separate identifier. */
static const char LAYER_TIMEOUT_ID_SUFFIX[] = "-state-timeout ]";

static atomic_uint message_count;

static void log_driver_message(void *, const char *message)
{
    fprintf(stderr, "driver: %s\n", message);
    message_count += !strstr(message, LAYER_TIMEOUT_ID_SUFFIX);
}

txf_device_options debug_options = {.log = log_driver_message, .debug = true};

unsigned reset_driver_message_count(void)
{
    return atomic_exchange(&message_count, 0);
}
