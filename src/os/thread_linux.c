#include "os/thread.h"

#include "util/error.h"

#include <sched.h>
#include <signal.h>
#include <string.h>

uint32_t txf_get_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

void txf_run_once(txf_once *once, void (*function)(void))
{
    pthread_once(once, function);
}

void txf_mutex_init(txf_mutex *mutex)
{
    pthread_mutex_init(mutex, nullptr);
}

void txf_mutex_destroy(txf_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void txf_mutex_lock(txf_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

bool txf_mutex_try_lock(txf_mutex *mutex)
{
    return pthread_mutex_trylock(mutex) == 0;
}

void txf_mutex_unlock(txf_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

txf_result txf_thread_start(txf_thread *thread, void *(*function)(void *), void *argument,
                            txf_error *error)
{
    sigset_t blocked_signals;
    sigset_t previous_mask;
    sigfillset(&blocked_signals);
    /* Memory faults must still reach the application's crash handler. */
    sigdelset(&blocked_signals, SIGSEGV);
    sigdelset(&blocked_signals, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked_signals, &previous_mask);
    int status = pthread_create(thread, nullptr, function, argument);
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    if (status != 0)
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "cannot start a thread: %s", strerror(status));
    return TXF_OK;
}

void txf_thread_join(txf_thread thread)
{
    pthread_join(thread, nullptr);
}

void txf_thread_detach(txf_thread thread)
{
    pthread_detach(thread);
}

bool txf_thread_is_current(txf_thread thread)
{
    return pthread_equal(thread, pthread_self());
}

void txf_thread_yield(void)
{
    sched_yield();
}
