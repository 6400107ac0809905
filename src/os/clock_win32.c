#include "os/clock.h"

#include "util/arithmetic.h"

#include <windows.h>

/* This is CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which older MinGW headers do not define. */
constexpr DWORD HIGH_RESOLUTION_TIMER = 2;
constexpr uint64_t NS_PER_TIMER_UNIT = 100;

uint64_t txf_get_time_ns(void)
{
    LARGE_INTEGER counter;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)counter.QuadPart;
    uint64_t ticks_per_second = (uint64_t)frequency.QuadPart;
    return ticks / ticks_per_second * TXF_NS_PER_SECOND +
           ticks % ticks_per_second * TXF_NS_PER_SECOND / ticks_per_second;
}

/* Sleep() is only the fallback, because it rounds up to the scheduler's 15 ms tick. */
void txf_sleep_ns(uint64_t duration_ns)
{
    HANDLE timer =
        CreateWaitableTimerExW(nullptr, nullptr, HIGH_RESOLUTION_TIMER, TIMER_ALL_ACCESS);
    LARGE_INTEGER due_time = {.QuadPart = -(LONGLONG)TXF_DIVIDE_UP(duration_ns, NS_PER_TIMER_UNIT)};
    if (timer && SetWaitableTimer(timer, &due_time, 0, nullptr, nullptr, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep((DWORD)TXF_DIVIDE_UP(duration_ns, TXF_NS_PER_MS));
    if (timer)
        CloseHandle(timer);
}
