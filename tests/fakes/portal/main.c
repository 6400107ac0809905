/* texferry-fake-portal grant|cancel|ignore|fail [RESTORE_TOKEN]
 *
 * A fake ScreenCast portal, for behaviour that a real one cannot be made to show. The first
 * argument is its response to Start. RESTORE_TOKEN is accepted as if an earlier session had
 * issued it.
 *
 * It prints "ready" when it owns the bus name, and one of "prompted", "restored" and "rejected"
 * for each SelectSources call. It reads commands from standard input: "close", which closes the
 * session, and those of compositor_execute. */
#include "compositor.h"

#include <gio/gio.h>
#include <gio/gunixfdlist.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#define PORTAL_PATH "/org/freedesktop/portal/desktop"

static const char interface_xml[] =
    "<node><interface name='org.freedesktop.portal.ScreenCast'>"
    "<method name='CreateSession'><arg type='a{sv}'/><arg type='o' direction='out'/></method>"
    "<method name='SelectSources'><arg type='o'/><arg type='a{sv}'/>"
    "<arg type='o' direction='out'/></method>"
    "<method name='Start'><arg type='o'/><arg type='s'/><arg type='a{sv}'/>"
    "<arg type='o' direction='out'/></method>"
    "<method name='OpenPipeWireRemote'><arg type='o'/><arg type='a{sv}'/>"
    "<arg type='h' direction='out'/></method>"
    "<property name='version' type='u' access='read'/>"
    "<property name='AvailableCursorModes' type='u' access='read'/>"
    "</interface></node>";

/* The codes of the Request.Response signal. NO_RESPONSE omits the signal. */
typedef enum response_code {
    RESPONSE_SUCCESS,
    RESPONSE_CANCELLED,
    RESPONSE_FAILED,
    NO_RESPONSE
} response_code;

static const char *mode;
static GDBusConnection *bus;
static uint32_t node_id;
static char client_name[64], session_path[256], valid_token[64];

static void send_response(GDBusMethodInvocation *call, GVariant *options, response_code code,
                          GVariant *results)
{
    const char *handle_token = "";
    char path[256];
    g_variant_lookup(options, "handle_token", "&s", &handle_token);
    snprintf(path, sizeof path, PORTAL_PATH "/request/%s/%s", client_name + 1, handle_token);
    g_strdelimit(path, ".", '_');
    g_dbus_method_invocation_return_value(call, g_variant_new("(o)", path));
    if (code != NO_RESPONSE)
        g_dbus_connection_emit_signal(
            bus, client_name, path, "org.freedesktop.portal.Request", "Response",
            g_variant_new("(u@a{sv})", code, results ? results : g_variant_new("a{sv}", nullptr)),
            nullptr);
}

static void select_sources(GDBusMethodInvocation *call, GVariant *options)
{
    const char *restore_token = nullptr;
    g_variant_lookup(options, "restore_token", "&s", &restore_token);
    if (restore_token && !g_uuid_string_is_valid(restore_token)) {
        puts("rejected");
        g_dbus_method_invocation_return_dbus_error(
            call, "org.freedesktop.portal.Error.InvalidArgument", "restore_token is not a UUID");
        return;
    }
    puts(g_strcmp0(restore_token, valid_token) == 0 ? "restored" : "prompted");
    send_response(call, options, RESPONSE_SUCCESS, nullptr);
}

static void start_session(GDBusMethodInvocation *call, GVariant *options)
{
    if (strcmp(mode, "grant") != 0) {
        response_code code = strcmp(mode, "cancel") == 0 ? RESPONSE_CANCELLED : RESPONSE_FAILED;
        send_response(call, options, strcmp(mode, "ignore") == 0 ? NO_RESPONSE : code, nullptr);
        return;
    }
    char *new_token = g_uuid_string_random();
    g_strlcpy(valid_token, new_token, sizeof valid_token);
    g_free(new_token);
    send_response(
        call, options, RESPONSE_SUCCESS,
        g_variant_new_parsed(
            "{'streams': <[(%u, @a{sv} {})]>, 'persist_mode': <@u 2>, 'restore_token': <%s>}",
            node_id, valid_token));
}

static void open_remote(GDBusMethodInvocation *call)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/pipewire-0", g_get_user_runtime_dir());
    int remote_fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (remote_fd < 0 || connect(remote_fd, (struct sockaddr *)&address, sizeof address) != 0)
        perror("failed to connect to PipeWire");
    GUnixFDList *fd_list = g_unix_fd_list_new_from_array(&remote_fd, 1);
    g_dbus_method_invocation_return_value_with_unix_fd_list(call, g_variant_new("(h)", 0), fd_list);
    g_object_unref(fd_list);
}

static void on_method_call(GDBusConnection *, const char *sender, const char *, const char *,
                           const char *method, GVariant *arguments, GDBusMethodInvocation *call,
                           void *)
{
    GVariant *options = g_variant_get_child_value(arguments, g_variant_n_children(arguments) - 1);
    g_strlcpy(client_name, sender, sizeof client_name);
    if (strcmp(method, "CreateSession") == 0) {
        send_response(call, options, RESPONSE_SUCCESS, nullptr);
    } else if (strcmp(method, "SelectSources") == 0) {
        const char *new_session_path = nullptr;
        g_variant_get_child(arguments, 0, "&o", &new_session_path);
        g_strlcpy(session_path, new_session_path, sizeof session_path);
        select_sources(call, options);
    } else if (strcmp(method, "Start") == 0) {
        start_session(call, options);
    } else {
        open_remote(call);
    }
    g_variant_unref(options);
}

static GVariant *on_get_property(GDBusConnection *, const char *, const char *, const char *,
                                 const char *property, GError **, void *)
{
    /* Version 4 has restore tokens, and 7 is the set of all cursor modes. */
    return g_variant_new_uint32(strcmp(property, "version") == 0 ? 4 : 7);
}

static gboolean on_input(GIOChannel *input, GIOCondition, void *)
{
    char *line = nullptr;
    if (g_io_channel_read_line(input, &line, nullptr, nullptr, nullptr) != G_IO_STATUS_NORMAL)
        return G_SOURCE_REMOVE;
    if (strcmp(line, "close\n") == 0)
        g_dbus_connection_emit_signal(bus, client_name, session_path,
                                      "org.freedesktop.portal.Session", "Closed", nullptr, nullptr);
    else
        compositor_execute(line);
    g_free(line);
    return G_SOURCE_CONTINUE;
}

static void on_name_acquired(GDBusConnection *, const char *, void *)
{
    puts("ready");
}

int main(int argc, char **argv)
{
    static const GDBusInterfaceVTable vtable = {on_method_call, .get_property = on_get_property};
    mode = argc > 1 ? argv[1] : "grant";
    if (argc > 2)
        g_strlcpy(valid_token, argv[2], sizeof valid_token);
    setlinebuf(stdout);
    node_id = compositor_start();
    bus = g_bus_get_sync(G_BUS_TYPE_SESSION, nullptr, nullptr);
    g_dbus_connection_register_object(
        bus, PORTAL_PATH, g_dbus_node_info_new_for_xml(interface_xml, nullptr)->interfaces[0],
        &vtable, nullptr, nullptr, nullptr);
    g_bus_own_name_on_connection(bus, "org.freedesktop.portal.Desktop", G_BUS_NAME_OWNER_FLAGS_NONE,
                                 on_name_acquired, nullptr, nullptr, nullptr);
    g_io_add_watch(g_io_channel_unix_new(0), G_IO_IN, on_input, nullptr);
    g_main_loop_run(g_main_loop_new(nullptr, FALSE));
}
