/* Clocks and statistics. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stddef.h>
#include <sys/types.h>

/* Returns the time of the monotonic clock. */
double get_time_ms(void);

/* Returns the CPU time that all threads of this process have used. */
double get_cpu_time_ms(void);

/* The same for the running process `pid`. */
double get_process_cpu_time_ms(pid_t pid);

/* Sleeps until get_time_ms() reaches `time_ms`. */
void sleep_until_ms(double time_ms);

/* Sorts `values` in ascending order and returns the element at index `count` * `percentile` / 100.
 * `percentile` is less than 100. */
double sort_and_get_percentile(double *values, size_t count, size_t percentile);

/* Sorts `values` in ascending order and returns the element at index `count` / 2. */
double sort_and_get_median(double *values, size_t count);

#endif
