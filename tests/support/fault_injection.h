/* Makes the library's allocations and driver calls fail one at a time, and tracks its resources.
 * The linker redirects the calls here (see CMakeLists.txt). */
#ifndef TEST_SUPPORT_FAULT_INJECTION_H
#define TEST_SUPPORT_FAULT_INJECTION_H

#include "os/clock.h"
#include "os/fd.h"
#include "os/library.h"
#include "os/memory.h"
#include "os/thread.h"

#include <stdatomic.h>

typedef enum fault_type {
    FAULT_OUT_OF_MEMORY, /* Memory, a thread, a descriptor or a driver object is not created. */
    FAULT_DEVICE_LOST,   /* A submission or a wait reports that the device is lost. */
    FAULT_GPU_HANG       /* From one wait onwards, no work completes. */
} fault_type;

/* Starts a series of runs. Each run injects one fault of `type`, until every call site has failed
 * at each of its first `max_faults_per_site` calls. */
void fault_injection_plan(fault_type type, unsigned max_faults_per_site);

/* These delimit one run. fault_injection_end returns whether it injected a fault. */
void fault_injection_begin(void);
bool fault_injection_end(void);

/* Returns the name of the function that failed in the last run. */
const char *fault_injection_get_failed_call(void);

/* Returns whether this call of the function `name`, from `call_address`, must fail. */
bool fault_injection_should_fail(fault_type type, const char *name, const void *call_address);
#define SHOULD_INJECT(type) fault_injection_should_fail(type, __func__, __builtin_return_address(0))

/* resource_tracking_end returns the number of heap blocks, mappings, threads and Vulkan allocations
 * that were created after resource_tracking_begin and still exist. */
void resource_tracking_begin(void);
int resource_tracking_end(void);
void track_resource(const void *resource);
void untrack_resource(const void *resource);

/* Returns the number of heap allocations since the program started. */
unsigned get_allocation_count(void);

#endif
