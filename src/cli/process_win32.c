#include "cli/process.h"

#include "cli/errors.h"
#include "cli/file_system_win32.h"
#include "os/clock.h"
#include "util/arithmetic.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <windows.h>

/* Writes are split, so that a slow reader is not mistaken for a blocked one. */
constexpr size_t MAX_TRANSFER_SIZE = 1 << 20;
constexpr DWORD BLOCKED_WRITE_TIMEOUT_MS = 1000;
constexpr DWORD POLL_INTERVAL_MS = 100;
/* Windows terminates a process five seconds after its console is closed. */
constexpr DWORD SHUTDOWN_GRACE_MS = 4000;

atomic_bool is_stop_requested;

static void (*interrupt_callback)(void);
static int timeout_exit_status;
static PTP_TIMER watchdog_timer;
static UINT original_code_page;

/* The start time of the pending read of standard input or write to standard output, or 0. Only
 * another thread can cancel these calls. */
static _Atomic uint64_t read_start_ns, write_start_ns;

static void restore_console(void)
{
    SetConsoleOutputCP(original_code_page);
}

/* The application manifest already makes arguments and paths UTF-8. */
void prepare_process(void)
{
    DWORD mode = 0;
    setvbuf(stderr, nullptr, _IONBF, 0);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    if (GetConsoleMode(get_stream_handle(stderr), &mode))
        SetConsoleMode(get_stream_handle(stderr), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    original_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
}

static void CALLBACK handle_watchdog_timeout(PTP_CALLBACK_INSTANCE, void *, PTP_TIMER)
{
    fputs(WATCHDOG_MESSAGE, stderr);
    TerminateProcess(GetCurrentProcess(), (UINT)timeout_exit_status);
}

/* Windows calls this on a new thread. */
static BOOL WINAPI handle_console_event(DWORD event)
{
    static _Atomic uint64_t first_interrupt_ns;
    if (first_interrupt_ns != 0)
        return txf_now_ns() - first_interrupt_ns <= SIGNAL_DEBOUNCE_NS;
    first_interrupt_ns = txf_now_ns();
    interrupt_callback();
    if (event == CTRL_CLOSE_EVENT) /* The process ends when this function returns. */
        Sleep(SHUTDOWN_GRACE_MS);
    return TRUE;
}

static void CALLBACK cancel_blocked_io(PTP_CALLBACK_INSTANCE, void *, PTP_TIMER)
{
    uint64_t start_ns = write_start_ns;
    if (is_stop_requested && read_start_ns)
        CancelIoEx(get_stream_handle(stdin), nullptr);
    if (is_stop_requested && start_ns &&
        txf_now_ns() - start_ns > BLOCKED_WRITE_TIMEOUT_MS * TXF_NS_PER_MS)
        CancelIoEx(get_stream_handle(stdout), nullptr);
}

static void set_timer(PTP_TIMER timer, LONGLONG delay_ms, DWORD period_ms)
{
    ULARGE_INTEGER due_time = {.QuadPart = (ULONGLONG)(-delay_ms * 10000)};
    if (timer)
        SetThreadpoolTimer(timer,
                           delay_ms ? &(FILETIME){due_time.LowPart, due_time.HighPart} : nullptr,
                           period_ms, 0);
}

void install_interrupt_handler(void (*callback)(void), int watchdog_exit_status)
{
    interrupt_callback = callback;
    timeout_exit_status = watchdog_exit_status;
    watchdog_timer = CreateThreadpoolTimer(handle_watchdog_timeout, nullptr, nullptr);
    SetConsoleCtrlHandler(handle_console_event, TRUE);
}

void set_watchdog(unsigned seconds)
{
    set_timer(watchdog_timer, seconds * 1000LL, 0);
}

bool is_terminal(FILE *stream)
{
    return GetConsoleMode(get_stream_handle(stream), &(DWORD){});
}

int get_terminal_width(void)
{
    CONSOLE_SCREEN_BUFFER_INFO console = {};
    GetConsoleScreenBufferInfo(get_stream_handle(stderr), &console);
    return console.dwSize.X;
}

bool is_own_screen(const char *x11_display)
{
    return !x11_display;
}

void prepare_frame_pipe(FILE *)
{
    set_timer(CreateThreadpoolTimer(cancel_blocked_io, nullptr, nullptr), POLL_INTERVAL_MS,
              POLL_INTERVAL_MS);
}

txf_result read_standard_input(void *bytes, size_t size, size_t *read_size, txf_error *error)
{
    DWORD transferred_size = 0;
    read_start_ns = txf_now_ns();
    bool succeeded = !is_stop_requested &&
                     ReadFile(get_stream_handle(stdin), bytes,
                              (DWORD)TXF_MIN(size, MAX_TRANSFER_SIZE), &transferred_size, nullptr);
    DWORD error_code = GetLastError();
    read_start_ns = 0;
    *read_size = transferred_size;
    if (is_stop_requested)
        return TXF_ENDED;
    return succeeded || error_code == ERROR_BROKEN_PIPE
               ? TXF_OK
               : TXF_FAIL(error, ERROR_IO, "cannot read standard input: error %lu", error_code);
}

txf_result write_standard_output(const char *bytes, size_t size, bool allow_broken_pipe,
                                 txf_error *error)
{
    for (DWORD transferred_size = 0; size > 0;
         bytes += transferred_size, size -= transferred_size) {
        write_start_ns = txf_now_ns();
        bool succeeded =
            WriteFile(get_stream_handle(stdout), bytes, (DWORD)TXF_MIN(size, MAX_TRANSFER_SIZE),
                      &transferred_size, nullptr);
        DWORD error_code = GetLastError();
        write_start_ns = 0;
        if (succeeded)
            continue;
        if (error_code == ERROR_OPERATION_ABORTED)
            return TXF_FAIL(error, ERROR_IO, "%s", BLOCKED_OUTPUT_MESSAGE);
        errno = error_code == ERROR_DISK_FULL ? ENOSPC : EPIPE;
        return errno == EPIPE && allow_broken_pipe
                   ? TXF_ENDED
                   : fail_with_errno(error, "write", "standard output");
    }
    return TXF_OK;
}
