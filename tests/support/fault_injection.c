#include "support/fault_injection.h"

#include "util/error.h"

#include <stdlib.h>

constexpr size_t MAX_CALL_SITES = 512;
constexpr int MAX_TRACKED_RESOURCES = 4096;

typedef struct call_site {
    const void *address;
    unsigned call_count;  /* In this run. */
    unsigned fault_count; /* In all runs of the plan. */
} call_site;

/* A spin lock needs no initialization, so the allocator can take it at any time. */
static atomic_flag spin_lock = ATOMIC_FLAG_INIT;
static atomic_bool is_injecting, is_tracking;
static atomic_uint allocation_count;
static struct {
    fault_type type;
    unsigned max_faults_per_site;
    bool has_injected;
    const char *failed_call;
    call_site sites[MAX_CALL_SITES];
} plan;
static const void *tracked_resources[MAX_TRACKED_RESOURCES];
static int tracked_count;
/* Every thread is tracked under this one address. */
static const char thread_resource;

static void acquire_lock(void)
{
    while (atomic_flag_test_and_set(&spin_lock))
        txf_thread_yield();
}

static void release_lock(void)
{
    atomic_flag_clear(&spin_lock);
}

void fault_injection_plan(fault_type type, unsigned max_faults_per_site)
{
    plan.type = type;
    plan.max_faults_per_site = max_faults_per_site;
    for (size_t i = 0; i < MAX_CALL_SITES; i++)
        plan.sites[i] = (call_site){};
}

void fault_injection_begin(void)
{
    for (size_t i = 0; i < MAX_CALL_SITES; i++)
        plan.sites[i].call_count = 0;
    plan.has_injected = false;
    plan.failed_call = "no call";
    is_injecting = true;
}

bool fault_injection_end(void)
{
    acquire_lock();
    is_injecting = false;
    release_lock();
    return plan.has_injected;
}

const char *fault_injection_get_failed_call(void)
{
    return plan.failed_call;
}

/* The sites that do not fit share the last entry. */
static call_site *get_call_site(const void *address)
{
    call_site *site = plan.sites;
    while (site->address && site->address != address && site < &plan.sites[MAX_CALL_SITES - 1])
        site++;
    site->address = address;
    return site;
}

/* Injects at the first call of the site that has not yet failed in this plan. */
static bool inject_if_due(const char *name, const void *call_address)
{
    call_site *site = get_call_site(call_address);
    if (site->call_count++ != site->fault_count || site->fault_count >= plan.max_faults_per_site)
        return false;
    site->fault_count++;
    plan.has_injected = true;
    plan.failed_call = name;
    return true;
}

bool fault_injection_should_fail(fault_type type, const char *name, const void *call_address)
{
    if (!is_injecting)
        return false;
    acquire_lock();
    bool should_fail =
        is_injecting && type == plan.type &&
        (plan.has_injected ? type == FAULT_GPU_HANG : inject_if_due(name, call_address));
    release_lock();
    return should_fail;
}

void resource_tracking_begin(void)
{
    tracked_count = 0;
    is_tracking = true;
}

int resource_tracking_end(void)
{
    acquire_lock();
    is_tracking = false;
    release_lock();
    return tracked_count;
}

void track_resource(const void *resource)
{
    if (!is_tracking || !resource)
        return;
    acquire_lock();
    if (tracked_count < MAX_TRACKED_RESOURCES)
        tracked_resources[tracked_count++] = resource;
    release_lock();
}

void untrack_resource(const void *resource)
{
    if (!is_tracking)
        return;
    acquire_lock();
    int index = 0;
    while (index < tracked_count && tracked_resources[index] != resource)
        index++;
    if (index < tracked_count)
        tracked_resources[index] = tracked_resources[--tracked_count];
    release_lock();
}

unsigned get_allocation_count(void)
{
    return allocation_count;
}

static void *track_memory(void *memory)
{
    track_resource(memory);
    return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses) */
#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

WRAP(void *, calloc, (size_t count, size_t size))
{
    allocation_count++;
    return SHOULD_INJECT(FAULT_OUT_OF_MEMORY) ? nullptr : track_memory(__real_calloc(count, size));
}

WRAP(void *, malloc, (size_t size))
{
    allocation_count++;
    return SHOULD_INJECT(FAULT_OUT_OF_MEMORY) ? nullptr : track_memory(__real_malloc(size));
}

WRAP(void, free, (void *block))
{
    untrack_resource(block);
    __real_free(block);
}

WRAP(void *, txf_map_private_memory, (size_t size))
{
    return SHOULD_INJECT(FAULT_OUT_OF_MEMORY) ? nullptr
                                              : track_memory(__real_txf_map_private_memory(size));
}

WRAP(void *, txf_map_shared_memory, (size_t size, int *fd))
{
    return SHOULD_INJECT(FAULT_OUT_OF_MEMORY)
               ? nullptr
               : track_memory(__real_txf_map_shared_memory(size, fd));
}

#if TXF_HAS_FD_SHARING
WRAP(void *, txf_map_memory_fd, (int fd, size_t *size, bool is_writable))
{
    return SHOULD_INJECT(FAULT_OUT_OF_MEMORY)
               ? nullptr
               : track_memory(__real_txf_map_memory_fd(fd, size, is_writable));
}
#endif

WRAP(void, txf_unmap_memory, (void *base, size_t size))
{
    untrack_resource(base);
    __real_txf_unmap_memory(base, size);
}

WRAP(int, txf_fd_duplicate, (int fd))
{
    return SHOULD_INJECT(FAULT_OUT_OF_MEMORY) ? TXF_NO_FD : __real_txf_fd_duplicate(fd);
}

WRAP(txf_result, txf_thread_start,
     (txf_thread * thread, void *(*function)(void *), void *argument, txf_error *error))
{
    if (SHOULD_INJECT(FAULT_OUT_OF_MEMORY))
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "injected failure to start a thread");
    TXF_TRY(__real_txf_thread_start(thread, function, argument, error));
    track_resource(&thread_resource);
    return TXF_OK;
}

WRAP(void, txf_thread_join, (txf_thread thread))
{
    untrack_resource(&thread_resource);
    __real_txf_thread_join(thread);
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */
