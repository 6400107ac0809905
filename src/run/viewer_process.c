#include "run/viewer_process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int START_TIMEOUT_MS = 60'000; /* The viewer may first load every driver. */
constexpr int EXIT_TIMEOUT_MS = 5000;

/* Returns 0 or an errno value. The child gets its own process group, so that only the application
 * receives a Ctrl-C. */
static int spawn_process(const char *const *argv, int stdin_fd, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t empty_mask;
    sigemptyset(&empty_mask);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, stdin_fd, STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &empty_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int status = posix_spawnp(pid, argv[0], &actions, &attributes, (char **)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

/* The socket becomes readable when the viewer replies or exits. */
static bool wait_until_readable(const viewer_process *viewer, int timeout_ms)
{
    struct pollfd request = {.fd = viewer->socket_fd, .events = POLLIN};
    int ready_count = 0;
    while ((ready_count = poll(&request, 1, timeout_ms)) < 0 && errno == EINTR)
        continue;
    return ready_count > 0;
}

txf_result viewer_start(viewer_process *viewer, const viewer_arguments *arguments, txf_error *error)
{
    char window_id[16];
    char window_number[16];
    snprintf(window_id, sizeof window_id, "%u", arguments->window_id);
    snprintf(window_number, sizeof window_number, "%u", arguments->window_number);
    const char *program = getenv(RUN_ENV_COMMAND);
    if (!program)
        program = "texferry";
    const char *argv[] = {program,
                          "view",
                          arguments->display_name,
                          window_id,
                          window_number,
                          arguments->share_name,
                          arguments->gpu_uuid,
                          nullptr};

    int socket_fds[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, socket_fds) != 0)
        return TXF_FAIL(error, TXF_ERROR_DRIVER, "cannot create a socket for the viewer: %s",
                        strerror(errno));
    pid_t child_pid = 0;
    int status = spawn_process(argv, socket_fds[1], &child_pid);
    close(socket_fds[1]);
    if (status != 0) {
        close(socket_fds[0]);
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "cannot start %s as the viewer: %s", program,
                        strerror(status));
    }
    /* The child forks the viewer and exits at once, so that the application never waits for it. */
    while (waitpid(child_pid, nullptr, 0) < 0 && errno == EINTR)
        continue;
    viewer->socket_fd = socket_fds[0];
    viewer->owner_pid = getpid();
    return TXF_OK;
}

void viewer_send_command(const viewer_process *viewer, viewer_command command)
{
    if (viewer->owner_pid)
        send(viewer->socket_fd, &(char){(char)command}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

txf_result viewer_set_present_mode(viewer_process *viewer, viewer_command present_mode,
                                   txf_error *error)
{
    viewer->present_mode = present_mode;
    viewer_send_command(viewer, present_mode);
    bool is_readable = wait_until_readable(viewer, START_TIMEOUT_MS);
    if (is_readable &&
        read(viewer->socket_fd, &viewer->pid, sizeof viewer->pid) == sizeof viewer->pid)
        return TXF_OK;
    viewer_stop(viewer);
    if (is_readable)
        return TXF_FAIL(error, TXF_ERROR_DRIVER, "the viewer exited before it could draw");
    return TXF_FAIL(error, TXF_ERROR_DRIVER, "the viewer did not start within %d ms",
                    START_TIMEOUT_MS);
}

bool viewer_has_exited(const viewer_process *viewer)
{
    return !viewer->owner_pid || wait_until_readable(viewer, 0);
}

void viewer_stop(viewer_process *viewer)
{
    if (viewer->owner_pid != getpid())
        return;
    shutdown(viewer->socket_fd, SHUT_WR);
    if (!wait_until_readable(viewer, EXIT_TIMEOUT_MS) && viewer->pid > 0)
        kill(viewer->pid, SIGKILL);
    close(viewer->socket_fd);
    viewer->owner_pid = viewer->pid = 0;
}
