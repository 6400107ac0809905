#include "child_process.h"

#include "fatal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t spawn_process(const char *const *argv, const char *display)
{
    /* A successful exec closes the pipe. After a failed one, the child writes a byte to it. */
    int failure_pipe[2];
    if (pipe2(failure_pipe, O_CLOEXEC) != 0)
        return -1;
    pid_t pid = fork();
    if (pid == 0) {
        int null_fd = open("/dev/null", O_RDWR);
        for (int fd = STDIN_FILENO; null_fd >= 0 && fd <= STDERR_FILENO; fd++)
            dup2(null_fd, fd);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (display)
            setenv("DISPLAY", display, true);
        execvp(argv[0], (char *const *)argv);
        _exit((int)write(failure_pipe[1], "", 1));
    }
    close(failure_pipe[1]);
    bool has_started = pid > 0 && read(failure_pipe[0], &(char){}, 1) == 0;
    close(failure_pipe[0]);
    if (!has_started)
        terminate_process(pid);
    return has_started ? pid : -1;
}

void terminate_process(pid_t pid)
{
    if (pid > 0 && kill(pid, SIGTERM) == 0)
        waitpid(pid, nullptr, 0);
}

bool call_in_child_process(void (*function)(void *data), void *data, size_t size)
{
    void *shared = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        exit_with_error("cannot map %zu bytes of shared memory: %s", size, strerror(errno));
    memcpy(shared, data, size);
    fflush(stdout); /* Otherwise the child would print the buffered output again. */
    pid_t parent_pid = getpid();
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() == parent_pid)
            function(shared);
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (pid < 0 || waitpid(pid, &status, 0) != pid)
        exit_with_error("cannot run a child process: %s", strerror(errno));
    if (WIFSIGNALED(status))
        fprintf(stderr, "texferry-bench: a child process (pid=%d) was terminated: %s\n", pid,
                strsignal(WTERMSIG(status)));
    memcpy(data, shared, size);
    munmap(shared, size);
    return status == 0;
}

void export_texferry_path(void)
{
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) <= 0)
        exit_with_error("cannot read the link /proc/self/exe: %s", strerror(errno));
    strrchr(path, '/')[1] = '\0';
    txf_append_text(path, sizeof path, "texferry");
    setenv("TEXFERRY", path, true);
}
