/* The directory, private to the user, in which the ends of shares find each other. Nothing blocks.
 *
 * A share's files are named by a hash, so that the share's name can be any text. */
#ifndef TXF_IPC_DIRECTORY_H
#define TXF_IPC_DIRECTORY_H

#include <texferry/texferry.h>

typedef struct txf_file_name {
    char text[48];
} txf_file_name;

/* Opens the directory, and creates it if necessary. The caller closes `*directory_fd`. */
[[nodiscard]] txf_result txf_directory_open(int *directory_fd, txf_error *error);

/* Returns the hash of `share_name`, followed by `suffix`. */
txf_file_name txf_make_file_name(const char *share_name, const char *suffix);

/* Calls `visit` with the name of each file. */
void txf_directory_for_each(int directory_fd, void (*visit)(void *user, const char *file_name),
                            void *user);

/* The remaining functions return a socket, or TXF_NO_FD with `errno` set. */

/* Listens at `file_name`, which it replaces. Up to `backlog` connections wait to be accepted. */
int txf_directory_listen(int directory_fd, const char *file_name, int backlog);

/* These refuse a peer that is another user. */
int txf_directory_connect(int directory_fd, const char *file_name);
int txf_directory_accept(int listener_fd);

#endif
