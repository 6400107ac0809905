/* Signals, the shutdown watchdog and the standard streams. */
#ifndef TXF_CLI_PROCESS_H
#define TXF_CLI_PROCESS_H

#include <stdatomic.h>
#include <stdio.h>
#include <texferry/texferry.h>

constexpr unsigned WATCHDOG_TIMEOUT_SECONDS = 4;
constexpr char WATCHDOG_MESSAGE[] = "texferry: the display did not respond within 4 s; exiting\n";
constexpr char BLOCKED_OUTPUT_MESSAGE[] =
    "interrupted while the reader of standard output was not reading";

/* A second signal within this time is ignored, because programs such as `timeout` send two. */
constexpr uint64_t SIGNAL_DEBOUNCE_NS = 500'000'000;

/* Set by a signal, or when the relay's main loop ends. */
extern atomic_bool is_stop_requested;

/* Sets up the environment and the standard streams. Call it before any driver is loaded. */
void prepare_process(void);

/* The first interrupt calls `callback`, which must be async-signal-safe, and a later one terminates
 * the process. `watchdog_exit_status` is the exit status if the watchdog expires. */
void install_interrupt_handler(void (*callback)(void), int watchdog_exit_status);

/* Terminates the process after `seconds`. Zero cancels the watchdog. */
void set_watchdog(unsigned seconds);

bool is_terminal(FILE *stream);

/* Returns the width in columns of the terminal on standard error, or 0 if it is unknown. */
int get_terminal_width(void);

/* Returns whether a capture of `x11_display`, or of the desktop if that is null, includes the
 * windows of this process. */
bool is_own_screen(const char *x11_display);

/* Prepares the standard stream `stream` to carry raw frames. */
void prepare_frame_pipe(FILE *stream);

/* Waits for input, and reads up to `size` bytes. `*read_size` is 0 at the end of the input. Returns
 * TXF_ENDED once a stop is requested. */
[[nodiscard]] txf_result read_standard_input(void *bytes, size_t size, size_t *read_size,
                                             txf_error *error);

/* Writes `size` bytes. A broken pipe is TXF_ENDED if `allow_broken_pipe` is set, and otherwise an
 * error. */
[[nodiscard]] txf_result write_standard_output(const char *bytes, size_t size,
                                               bool allow_broken_pipe, txf_error *error);

#endif
