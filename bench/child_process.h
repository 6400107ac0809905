/* Running other programs. */
#ifndef BENCH_CHILD_PROCESS_H
#define BENCH_CHILD_PROCESS_H

#include <sys/types.h>

/* Starts the null-terminated command `argv` with its standard streams on /dev/null, and with
 * $DISPLAY set to `display` unless that is null. The child receives SIGTERM when this process
 * exits. Returns -1 if the program cannot be executed. */
[[nodiscard]] pid_t spawn_process(const char *const *argv, const char *display);

/* Sends SIGTERM to `pid` and waits for it to exit. Does nothing if `pid` is -1. */
void terminate_process(pid_t pid);

/* Calls `function` in a forked process with a copy of the `size` bytes at `data`, and copies them
 * back however that process ends. Returns whether it succeeded. It is killed if this process exits.
 * This process must have only one thread. */
[[nodiscard]] bool call_in_child_process(void (*function)(void *data), void *data, size_t size);

/* Sets $TEXFERRY to the path of the texferry command in this executable's directory. */
void export_texferry_path(void);

#endif
