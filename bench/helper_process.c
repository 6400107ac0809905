#include "helper_process.h"

#include "fatal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void *map_memory_file(int fd)
{
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    void *mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED)
        exit_with_error("cannot map a helper's memory file (fd=%d): %s", fd, strerror(errno));
    return mapping;
}

static bool is_socket_connected(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLRDHUP}, 1, 0) <= 0;
}

[[noreturn]] static void report_helper_exit(const helper_process *helper)
{
    exit_with_error("the %s process (pid=%d) exited unexpectedly", helper->subcommand, helper->pid);
}

void helper_process_start(helper_process *helper, const char *subcommand, size_t shared_size)
{
    int socket_fds[2];
    int memory_fd = memfd_create(subcommand, MFD_CLOEXEC);
    if (memory_fd < 0 || ftruncate(memory_fd, (off_t)shared_size) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, socket_fds) != 0)
        exit_with_error("cannot create the %s process's socket and memory file: %s", subcommand,
                        strerror(errno));
    *helper = (helper_process){.subcommand = subcommand,
                               .socket_fd = socket_fds[0],
                               .shared_memory = map_memory_file(memory_fd),
                               .shared_size = shared_size};

    const char *argv[] = {"texferry-bench", subcommand, nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket_fds[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, memory_fd, STDOUT_FILENO);
    int error_number =
        posix_spawn(&helper->pid, "/proc/self/exe", &actions, nullptr, (char **)argv, environ);
    if (error_number != 0)
        exit_with_error("cannot start the %s process: %s", subcommand, strerror(error_number));
    posix_spawn_file_actions_destroy(&actions);
    close(socket_fds[1]);
    close(memory_fd);
}

void helper_process_send(const helper_process *helper, char command)
{
    if (send(helper->socket_fd, &command, 1, MSG_NOSIGNAL) != 1)
        report_helper_exit(helper);
}

void helper_process_wait_for_reply(const helper_process *helper)
{
    if (recv(helper->socket_fd, &(char){}, 1, 0) != 1)
        report_helper_exit(helper);
}

void helper_process_require_running(const helper_process *helper)
{
    if (!is_socket_connected(helper->socket_fd))
        report_helper_exit(helper);
}

void helper_process_stop(helper_process *helper)
{
    close(helper->socket_fd);
    waitpid(helper->pid, nullptr, 0);
    munmap(helper->shared_memory, helper->shared_size);
}

void *connect_to_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!receive_command_from_parent(&(char){}) || !is_parent_connected())
        exit_with_error("this internal subcommand has no parent process on its standard input");
    return map_memory_file(STDOUT_FILENO);
}

bool receive_command_from_parent(char *out_command)
{
    return recv(STDIN_FILENO, out_command, 1, 0) == 1;
}

void send_reply_to_parent(void)
{
    send(STDIN_FILENO, "", 1, MSG_NOSIGNAL);
}

bool is_parent_connected(void)
{
    return is_socket_connected(STDIN_FILENO);
}
