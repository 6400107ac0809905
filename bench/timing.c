#include "timing.h"

#include "fatal.h"

#include <errno.h>
#include <stdlib.h>
#include <texferry/texferry.h>
#include <time.h>

double get_time_ms(void)
{
    return (double)txf_now_ns() / 1e6;
}

static double read_cpu_clock_ms(clockid_t clock)
{
    struct timespec cpu_time;
    clock_gettime(clock, &cpu_time);
    return (double)cpu_time.tv_sec * 1e3 + (double)cpu_time.tv_nsec / 1e6;
}

double get_cpu_time_ms(void)
{
    return read_cpu_clock_ms(CLOCK_PROCESS_CPUTIME_ID);
}

double get_process_cpu_time_ms(pid_t pid)
{
    clockid_t clock = 0;
    if (clock_getcpuclockid(pid, &clock) != 0)
        exit_with_error("cannot read the CPU time of process %d", pid);
    return read_cpu_clock_ms(clock);
}

void sleep_until_ms(double time_ms)
{
    int64_t time_ns = (int64_t)(time_ms * 1e6);
    struct timespec time = {time_ns / 1'000'000'000, time_ns % 1'000'000'000};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr) == EINTR)
        continue;
}

static int compare_doubles(const void *a, const void *b)
{
    double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

double sort_and_get_percentile(double *values, size_t count, size_t percentile)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count * percentile / 100];
}

double sort_and_get_median(double *values, size_t count)
{
    return sort_and_get_percentile(values, count, 50);
}
