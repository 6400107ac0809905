/* Helper processes: further instances of this program, which run an internal subcommand. A helper
 * has a socket to its parent on its standard input, and a memory file that both map on its standard
 * output. */
#ifndef BENCH_HELPER_PROCESS_H
#define BENCH_HELPER_PROCESS_H

#include <sys/types.h>

typedef struct helper_process {
    const char *subcommand;
    pid_t pid;
    int socket_fd;
    void *shared_memory;
    size_t shared_size;
} helper_process;

/* Starts `subcommand` with `shared_size` bytes of zeroed shared memory. Call it on the main thread.
 * The helper waits for the first helper_process_send, so that the caller can first write its
 * arguments to that memory. */
void helper_process_start(helper_process *helper, const char *subcommand, size_t shared_size);

void helper_process_send(const helper_process *helper, char command);

/* Waits for one send_reply_to_parent, and exits with an error if the helper has exited. */
void helper_process_wait_for_reply(const helper_process *helper);

/* Exits with an error if the helper has exited. */
void helper_process_require_running(const helper_process *helper);

/* Closes the socket, and waits for the helper to exit. */
void helper_process_stop(helper_process *helper);

/* The remaining functions run in the helper. */

/* Waits for the first command, and returns the shared memory. From then on, the helper is killed
 * when its parent exits. */
void *connect_to_parent(void);

/* Waits for a command. Returns false if the parent has closed the socket. */
bool receive_command_from_parent(char *out_command);

void send_reply_to_parent(void);

/* Returns false if the parent has closed the socket. It never blocks. */
bool is_parent_connected(void);

#endif
