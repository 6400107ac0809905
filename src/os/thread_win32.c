#include "os/thread.h"

#include "util/error.h"

#include <stdlib.h>
#include <windows.h>

static_assert(sizeof(txf_once) == sizeof(INIT_ONCE) && sizeof(txf_mutex) == sizeof(SRWLOCK));

uint32_t txf_get_core_count(void)
{
    SYSTEM_INFO system_info;
    GetSystemInfo(&system_info);
    return system_info.dwNumberOfProcessors;
}

void txf_run_once(txf_once *once, void (*function)(void))
{
    BOOL is_first_call = FALSE;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first_call, nullptr) && is_first_call) {
        function();
        InitOnceComplete((INIT_ONCE *)once, 0, nullptr);
    }
}

void txf_mutex_init(txf_mutex *mutex)
{
    InitializeSRWLock((SRWLOCK *)mutex);
}

/* A slim reader/writer lock owns no resources. */
void txf_mutex_destroy(txf_mutex *)
{
}

void txf_mutex_lock(txf_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool txf_mutex_try_lock(txf_mutex *mutex)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void txf_mutex_unlock(txf_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

typedef struct thread_args {
    void *(*function)(void *);
    void *argument;
} thread_args;

static DWORD WINAPI run_thread(void *allocated_args)
{
    thread_args args = *(thread_args *)allocated_args;
    free(allocated_args);
    args.function(args.argument);
    return 0;
}

txf_result txf_thread_start(txf_thread *thread, void *(*function)(void *), void *argument,
                            txf_error *error)
{
    thread_args *args = malloc(sizeof *args);
    if (!args)
        return TXF_OUT_OF_MEMORY(error);
    *args = (thread_args){function, argument};
    *thread = CreateThread(nullptr, 0, run_thread, args, 0, nullptr);
    if (*thread)
        return TXF_OK;
    txf_set_error(error, TXF_ERROR_NO_MEMORY, "cannot start a thread: error %lu", GetLastError());
    free(args);
    return TXF_ERROR_NO_MEMORY;
}

void txf_thread_join(txf_thread thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

void txf_thread_detach(txf_thread thread)
{
    CloseHandle(thread);
}

bool txf_thread_is_current(txf_thread thread)
{
    return GetThreadId(thread) == GetCurrentThreadId();
}

void txf_thread_yield(void)
{
    SwitchToThread();
}
