/* Threads, mutexes and one-time initialization. */
#ifndef TXF_OS_THREAD_H
#define TXF_OS_THREAD_H

#include <texferry/texferry.h>

#ifdef _WIN32
/* These have the layout of INIT_ONCE, SRWLOCK and HANDLE, so that users need no <windows.h>. */
typedef struct txf_once {
    void *state;
} txf_once;
typedef struct txf_mutex {
    void *state;
} txf_mutex;
typedef void *txf_thread;
#define TXF_ONCE_INIT                                                                              \
    {                                                                                              \
    }
#else
#include <pthread.h>
typedef pthread_once_t txf_once;
typedef pthread_mutex_t txf_mutex;
typedef pthread_t txf_thread;
#define TXF_ONCE_INIT PTHREAD_ONCE_INIT
#endif

/* Returns the number of CPU cores that the calling thread may run on. */
uint32_t txf_get_core_count(void);

/* Calls `function` the first time. Concurrent callers block until it has returned. */
void txf_run_once(txf_once *once, void (*function)(void));

void txf_mutex_init(txf_mutex *mutex);
void txf_mutex_destroy(txf_mutex *mutex);
void txf_mutex_lock(txf_mutex *mutex);
[[nodiscard]] bool txf_mutex_try_lock(txf_mutex *mutex);
void txf_mutex_unlock(txf_mutex *mutex);

/* Starts a thread that blocks asynchronous signals, so that the application still receives them. */
[[nodiscard]] txf_result txf_thread_start(txf_thread *thread, void *(*function)(void *),
                                          void *argument, txf_error *error);
void txf_thread_join(txf_thread thread);
void txf_thread_detach(txf_thread thread);
bool txf_thread_is_current(txf_thread thread);
void txf_thread_yield(void);

#endif
