#include "ipc/registration.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

/* A socket's name is the share's hash, one of these, and the subscriber's id in hexadecimal. */
static const char *const delivery_infixes[] = {[false] = ".newest.", [true] = ".every."};

static txf_file_name make_socket_name(const char *name, const char *infix, uint64_t id)
{
    char suffix[32];
    snprintf(suffix, sizeof suffix, "%s%" PRIx64, infix, id);
    return txf_make_file_name(name, suffix);
}

static bool listen_for_publishers(txf_registration *registration, const char *name,
                                  const txf_subscribe_message *subscription)
{
    /* A waiting connection keeps its frames alive after its publisher has exited, which is
     * worthwhile only for a subscriber that needs them all. */
    int backlog = subscription->needs_every_frame ? SOMAXCONN : 1;
    /* A publisher deletes a socket that refuses it, so this one gets its name after it listens. */
    int directory_fd = registration->directory_fd;
    txf_file_name final_name =
        make_socket_name(name, delivery_infixes[subscription->needs_every_frame], subscription->id);
    registration->socket_name = make_socket_name(name, ".new.", subscription->id);
    registration->listener_fd =
        txf_directory_listen(directory_fd, registration->socket_name.text, backlog);
    if (registration->listener_fd == TXF_NO_FD ||
        renameat(directory_fd, registration->socket_name.text, directory_fd, final_name.text) != 0)
        return false;
    registration->socket_name = final_name;
    return true;
}

txf_result txf_registration_open(txf_registration *registration, const char *name,
                                 txf_subscribe_message *subscription, txf_error *error)
{
    *registration = (txf_registration){TXF_NO_FD, .listener_fd = TXF_NO_FD};
    TXF_TRY(txf_directory_open(&registration->directory_fd, error));
    if (getentropy(&subscription->id, sizeof subscription->id) != 0 ||
        !listen_for_publishers(registration, name, subscription))
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "cannot subscribe to \"%s\": %s", name,
                        strerror(errno));
    return TXF_OK;
}

void txf_registration_close(txf_registration *registration)
{
    if (registration->socket_name.text[0])
        unlinkat(registration->directory_fd, registration->socket_name.text, 0);
    txf_fd_close(registration->listener_fd);
    txf_fd_close(registration->directory_fd);
}

typedef struct connect_args {
    int directory_fd;
    const char *name;
    txf_subscriber_callback *on_connected;
    void *user;
} connect_args;

static bool parse_socket_name(const char *file_name, const char *name,
                              txf_subscribe_message *subscription)
{
    for (uint32_t needs_every_frame = 0; needs_every_frame < 2; needs_every_frame++) {
        txf_file_name prefix = txf_make_file_name(name, delivery_infixes[needs_every_frame]);
        size_t length = strlen(prefix.text);
        if (strncmp(file_name, prefix.text, length) != 0)
            continue;
        *subscription = (txf_subscribe_message){.version = TXF_PROTOCOL_VERSION,
                                                .preferred_routes = TXF_SHARE_ROUTES,
                                                .needs_every_frame = needs_every_frame,
                                                .id = strtoull(file_name + length, nullptr, 16)};
        return true;
    }
    return false;
}

static void connect_to_subscriber(void *user, const char *file_name)
{
    const connect_args *args = user;
    txf_subscribe_message subscription;
    if (!parse_socket_name(file_name, args->name, &subscription))
        return;
    int socket_fd = txf_directory_connect(args->directory_fd, file_name);
    int cause = socket_fd == TXF_NO_FD ? errno : 0;
    if (cause == ECONNREFUSED) /* Its process was killed. */
        unlinkat(args->directory_fd, file_name, 0);
    else if (cause != ENOENT && cause != EACCES)
        args->on_connected(args->user, socket_fd, &subscription);
}

void txf_connect_to_subscribers(int directory_fd, const char *name,
                                txf_subscriber_callback *on_connected, void *user)
{
    txf_directory_for_each(directory_fd, connect_to_subscriber,
                           &(connect_args){directory_fd, name, on_connected, user});
}
