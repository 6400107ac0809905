/* texferry view: presents the layer's share in a child window of the program's window. See
 * run/protocol.h. */
#include "cli/commands/command.h"
#include "cli/device_list.h"
#include "cli/errors.h"
#include "cli/frame_pacer.h"
#include "cli/report.h"
#include "os/clock.h"
#include "run/protocol.h"
#include "util/arithmetic.h"
#include "util/gpu_identity.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <X11/Xlib.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <texferry/window.h>
#include <unistd.h>

constexpr uint32_t POLL_INTERVAL_MS = 20;
constexpr int DEFAULT_REFRESH_RATE = 60;
/* Hiding is delayed, so that the window does not flicker when a swapchain is recreated. */
constexpr uint32_t HIDE_DELAY_MS = 300;
/* A failure is not reported if the layer ends the viewer within this time, because the program has
 * then destroyed its window. */
constexpr int SHUTDOWN_GRACE_MS = 200;

enum {
    OPERAND_DISPLAY,
    OPERAND_PARENT_WINDOW,
    OPERAND_WINDOW_NUMBER,
    OPERAND_SHARE_NAME,
    OPERAND_GPU_UUID,
    OPERAND_COUNT
};

typedef struct viewer_state {
    uint64_t parent_window;
    const char *share_name, *gpu_uuid;
    viewer_command command; /* The last command that selected a present mode or ended the viewer. */
    txf_window *window;
    txf_device_info device_info;
    txf_stream *stream;
    txf_frame frame;
    frame_pacer pacer;
    /* When the layer asked to hide the window, or 0 if a frame has been sent since. */
    uint64_t hide_requested_ns;
    bool is_hidden;
    frame_stats stats;
} viewer_state;

/* The program may destroy its window, and thereby this child window, at any time. */
static int ignore_x11_error(Display *, XErrorEvent *)
{
    return 0;
}

static void read_command(viewer_state *viewer, int timeout_ms)
{
    char command = VIEWER_NO_COMMAND;
    if (viewer->command == VIEWER_NO_COMMAND &&
        poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, timeout_ms) > 0 &&
        read(STDIN_FILENO, &command, 1) != 1)
        command = VIEWER_EXIT;
    if (command == VIEWER_HIDE)
        viewer->hide_requested_ns = txf_now_ns();
    else if (command != VIEWER_NO_COMMAND)
        viewer->command = (viewer_command)command;
}

static const txf_device_info *find_source_device(const char *uuid)
{
    size_t device_count = 0;
    const txf_device_info *devices = get_device_list(&device_count);
    for (size_t i = 0; i < device_count; i++) {
        if (devices[i].api == TXF_API_VULKAN &&
            strcmp(txf_format_uuid(devices[i].uuid).digits, uuid) == 0)
            return &devices[i];
    }
    return nullptr;
}

/* Prefers a GPU other than the one with `uuid`, and falls back to X shared memory. */
static txf_window *open_window(txf_window_desc desc, const char *uuid, txf_error *error)
{
    desc.device = getenv(RUN_ENV_TO);
    if (desc.device)
        return txf_window_open(&desc, error);
    const txf_device_info *second_gpu = find_gpu(find_source_device(uuid));
    desc.device = second_gpu ? second_gpu->name : nullptr;
    txf_window *window = second_gpu ? txf_window_open(&desc, nullptr) : nullptr;
    desc.device = "cpu";
    return window ? window : txf_window_open(&desc, error);
}

static uint64_t get_refresh_interval_ns(void)
{
    int monitor_count = 0;
    int max_refresh_rate = 0;
    GLFWmonitor **monitors = glfwGetMonitors(&monitor_count);
    for (int i = 0; i < monitor_count; i++) {
        const GLFWvidmode *mode = glfwGetVideoMode(monitors[i]);
        max_refresh_rate = TXF_MAX(max_refresh_rate, mode ? mode->refreshRate : 0);
    }
    return TXF_NS_PER_SECOND /
           (uint64_t)(max_refresh_rate > 0 ? max_refresh_rate : DEFAULT_REFRESH_RATE);
}

/* Neither X shared memory nor a driver on a virtual display waits for a refresh. */
static void wait_for_refresh(viewer_state *viewer)
{
    frame_pacer_wait(&viewer->pacer, UINT64_MAX);
    frame_pacer_schedule_by_cost(&viewer->pacer, viewer->pacer.interval_ns);
}

static txf_result present_frame(viewer_state *viewer, txf_error *error)
{
    const txf_frame *frame = &viewer->frame;
    if (frame->sent_ns > viewer->hide_requested_ns)
        viewer->hide_requested_ns = 0;
    if (viewer->is_hidden && !viewer->hide_requested_ns) {
        glfwShowWindow(txf_window_glfw(viewer->window));
        viewer->is_hidden = false;
    }
    TXF_TRY(txf_window_update(viewer->window, frame->image, frame->changed, frame->changed_count,
                              error));
    stats_add_frame(&viewer->stats, frame);
    return TXF_OK;
}

static txf_result process_window_events(viewer_state *viewer, txf_error *error)
{
    TXF_TRY(txf_window_get_error(viewer->window, error));
    if (viewer->hide_requested_ns && !viewer->is_hidden &&
        txf_now_ns() > viewer->hide_requested_ns + HIDE_DELAY_MS * TXF_NS_PER_MS) {
        glfwHideWindow(txf_window_glfw(viewer->window));
        viewer->is_hidden = true;
    }
    return txf_window_poll(viewer->window, 0) == TXF_WINDOW_STALE && viewer->frame.image
               ? txf_window_show(viewer->window, viewer->frame.image, error)
               : TXF_OK;
}

/* Presents frames until a command changes the present mode or ends the viewer, and then presents
 * the frames that are still queued. */
static txf_result present_frames(viewer_state *viewer, txf_error *error)
{
    for (viewer->command = VIEWER_NO_COMMAND;; read_command(viewer, 0)) {
        bool is_draining = viewer->command != VIEWER_NO_COMMAND;
        if (viewer->pacer.interval_ns && !is_draining)
            wait_for_refresh(viewer);
        txf_result result = txf_stream_acquire(viewer->stream, &viewer->frame,
                                               &(txf_acquire_options){.replace = true},
                                               is_draining ? 0 : POLL_INTERVAL_MS, error);
        if (result < 0 || (result != TXF_OK && is_draining))
            return result < 0 ? result : TXF_OK;
        if (result == TXF_OK)
            TXF_TRY(present_frame(viewer, error));
        TXF_TRY(process_window_events(viewer, error));
    }
}

static txf_result open_window_and_stream(viewer_state *viewer, txf_error *error)
{
    bool is_immediate = viewer->command == VIEWER_MODE_IMMEDIATE;
    viewer->window =
        open_window((txf_window_desc){.parent = viewer->parent_window, .no_vsync = is_immediate},
                    viewer->gpu_uuid, error);
    if (!viewer->window)
        return error->code;
    XSetErrorHandler(ignore_x11_error);
    viewer->pacer.interval_ns = is_immediate ? 0 : get_refresh_interval_ns();
    viewer->device_info = *txf_device_get_info(txf_window_device(viewer->window));
    /* The format is not sRGB, so that no driver applies the transfer function again. */
    txf_stream_desc desc = {.to = txf_window_device(viewer->window),
                            .delivery = viewer->command == VIEWER_MODE_FIFO ? TXF_DELIVER_EVERY
                                                                            : TXF_DELIVER_NEWEST,
                            .format = TXF_FORMAT_BGRX8,
                            .share = viewer->share_name};
    viewer->stream = txf_stream_open(&desc, error);
    if (!viewer->stream)
        return error->code;
    send(STDIN_FILENO, &(pid_t){getpid()}, sizeof(pid_t), MSG_NOSIGNAL);
    return TXF_OK;
}

static void close_window_and_stream(viewer_state *viewer)
{
    txf_stream_stats stream_stats = txf_stream_get_stats(viewer->stream);
    txf_stream_stats *totals = &viewer->stats.stream;
    totals->dropped += stream_stats.dropped;
    totals->bytes += stream_stats.bytes;
    totals->raw_bytes += stream_stats.raw_bytes;
    totals->cpu_copies += stream_stats.cpu_copies;
    txf_stream_close(viewer->stream);
    txf_window_close(viewer->window);
    viewer->stream = nullptr;
    viewer->window = nullptr;
    viewer->frame.image = nullptr;
    viewer->is_hidden = false;
}

static txf_result run_viewer(viewer_state *viewer, txf_error *error)
{
    txf_result result = TXF_OK;
    for (read_command(viewer, -1); result == TXF_OK && viewer->command != VIEWER_EXIT;
         close_window_and_stream(viewer)) {
        result = open_window_and_stream(viewer, error);
        if (result != TXF_OK)
            continue;
        result = present_frames(viewer, error);
        if (result != TXF_OK) {
            read_command(viewer, SHUTDOWN_GRACE_MS);
            result = viewer->command == VIEWER_EXIT ? TXF_OK : result;
        }
    }
    return result;
}

static txf_result write_report(viewer_state *viewer, const char *path, txf_result result,
                               txf_error *error)
{
    const txf_device_info *source = find_source_device(viewer->gpu_uuid);
    viewer->stats.from_name = source ? source->name : "vk";
    viewer->stats.to_name = viewer->device_info.name;
    return finish_report(path, &viewer->stats, result, error);
}

static int execute_view(const command_options *options)
{
    char *const *operands = options->operands;
    if (options->operand_count != OPERAND_COUNT)
        return report_usage_error(
            "view is an internal command, which the layer of `texferry run` starts");
    /* The viewer detaches, because the program may wait for all of its child processes. */
    if (fork() > 0)
        _exit(EXIT_SUCCESS);
    if (operands[OPERAND_DISPLAY][0])
        setenv("DISPLAY", operands[OPERAND_DISPLAY], true);
    unsetenv(RUN_ENV_ENABLE);
    unsetenv("WAYLAND_DISPLAY");
    unsetenv("XDG_SESSION_TYPE");
    viewer_state viewer = {.parent_window = strtoull(operands[OPERAND_PARENT_WINDOW], nullptr, 10),
                           .share_name = operands[OPERAND_SHARE_NAME],
                           .gpu_uuid = operands[OPERAND_GPU_UUID]};
    bool is_first_window = strcmp(operands[OPERAND_WINDOW_NUMBER], "1") == 0;
    const char *report_path = is_first_window ? getenv(RUN_ENV_REPORT) : nullptr;
    txf_error error;
    txf_result result = run_viewer(&viewer, &error);
    if (report_path)
        result = write_report(&viewer, report_path, result, &error);
    return result == TXF_OK ? EXIT_SUCCESS : report_failure(&error);
}

const command_info view_command = {.name = "view", .execute = execute_view};
