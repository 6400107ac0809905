#include "cli/process.h"

#include "cli/errors.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

constexpr int POLL_INTERVAL_MS = 100;
constexpr int BLOCKED_WRITE_TIMEOUT_MS = 1000;
constexpr int PIPE_CAPACITY_BYTES = 1 << 20;

atomic_bool is_stop_requested;

static void (*volatile interrupt_callback)(void);
static volatile sig_atomic_t timeout_exit_status;

void prepare_process(void)
{
    /* Without this, a window on NVIDIA's GLX patches libglvnd's dispatch table, and no other
     * vendor's GL works in the process. */
    setenv("__GLVND_DISALLOW_PATCHING", "1", false);
    /* A closed standard stream must keep failing, and its descriptor must not be reused for the
     * next file that is opened. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

static void handle_alarm(int)
{
    _exit(write(STDERR_FILENO, WATCHDOG_MESSAGE, sizeof WATCHDOG_MESSAGE - 1) < 0 ||
          timeout_exit_status);
}

static void handle_interrupt_signal(int signal_number)
{
    static _Atomic uint64_t first_interrupt_ns;
    if (first_interrupt_ns == 0) {
        first_interrupt_ns = txf_now_ns();
        interrupt_callback();
    } else if (txf_now_ns() - first_interrupt_ns > SIGNAL_DEBOUNCE_NS) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}

void install_interrupt_handler(void (*callback)(void), int watchdog_exit_status)
{
    struct sigaction action = {.sa_handler = handle_interrupt_signal};
    interrupt_callback = callback;
    timeout_exit_status = watchdog_exit_status;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* Under nohup, SIGHUP stays ignored. */
        sigaction(SIGHUP, &action, nullptr);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGALRM, handle_alarm);
}

void set_watchdog(unsigned seconds)
{
    alarm(seconds);
}

bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

int get_terminal_width(void)
{
    struct winsize window_size = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window_size);
    return window_size.ws_col;
}

bool is_own_screen(const char *x11_display)
{
    const char *own_display = getenv("DISPLAY");
    return own_display && (x11_display ? !x11_display[0] || strcmp(x11_display, own_display) == 0
                                       : !getenv("WAYLAND_DISPLAY"));
}

void prepare_frame_pipe(FILE *stream)
{
    /* A larger pipe needs fewer context switches. This has no effect on other files. */
    fcntl(fileno(stream), F_SETPIPE_SZ, PIPE_CAPACITY_BYTES);
}

txf_result read_standard_input(void *bytes, size_t size, size_t *read_size, txf_error *error)
{
    while (!is_stop_requested) {
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, POLL_INTERVAL_MS) <= 0)
            continue;
        ssize_t result = read(STDIN_FILENO, bytes, size);
        *read_size = (size_t)result;
        if (result >= 0)
            return TXF_OK;
        if (errno != EINTR && errno != EAGAIN)
            return fail_with_errno(error, "read", "standard input");
    }
    return TXF_ENDED;
}

txf_result write_standard_output(const char *bytes, size_t size, bool allow_broken_pipe,
                                 txf_error *error)
{
    while (size > 0) {
        if (is_stop_requested &&
            poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, BLOCKED_WRITE_TIMEOUT_MS) == 0)
            return TXF_FAIL(error, ERROR_IO, "%s", BLOCKED_OUTPUT_MESSAGE);
        ssize_t written_size = write(STDOUT_FILENO, bytes, size);
        if (written_size >= 0) {
            bytes += written_size;
            size -= (size_t)written_size;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, -1);
        } else if (errno != EINTR) {
            return errno == EPIPE && allow_broken_pipe
                       ? TXF_ENDED
                       : fail_with_errno(error, "write", "standard output");
        }
    }
    return TXF_OK;
}
