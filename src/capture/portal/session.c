/* libportal's callbacks run on a private main context, and only during calls to this file. */
#include "capture/portal/session.h"

#include "util/arithmetic.h"

#include <errno.h>
#include <libportal/portal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr uint32_t DEFAULT_CONSENT_TIMEOUT_MS = 120000;
/* The first call may have to wait for D-Bus to start the portal. */
constexpr int PROPERTIES_TIMEOUT_MS = 25000;

/* libportal 0.6 leaks its reference to a session's main context, which owns a file descriptor,
 * so the contexts are reused. */
static GSList *free_contexts;
static GMutex free_contexts_mutex;

/* Each pending call holds a reference, because its callback may run after a later session has
 * reused the main context. */
struct portal_session {
    txf_capture *capture; /* null after portal_session_close */
    GMainContext *context;
    GCancellable *cancellable;
    GDBusConnection *bus;
    XdpPortal *portal;
    XdpSession *xdp_session;
    char *token_path, *token;
    bool hides_cursor, may_discard_token;
    uint32_t source_types, cursor_modes;
    uint32_t timeout_ms;
    uint64_t deadline;
    bool is_granted;
    txf_error error;
};

static GMainContext *acquire_context(void)
{
    g_mutex_lock(&free_contexts_mutex);
    GMainContext *context = free_contexts ? free_contexts->data : g_main_context_new();
    free_contexts = g_slist_remove(free_contexts, context);
    g_mutex_unlock(&free_contexts_mutex);
    return context;
}

static void release_context(GMainContext *context)
{
    g_mutex_lock(&free_contexts_mutex);
    free_contexts = g_slist_prepend(free_contexts, context);
    g_mutex_unlock(&free_contexts_mutex);
}

/* Returns the session, or null if it was closed while the call was pending. */
static portal_session *release_callback_reference(void *user_data)
{
    portal_session *session = ((portal_session *)user_data)->capture ? user_data : nullptr;
    g_rc_box_release(user_data);
    return session;
}

static void record_portal_error(portal_session *session, txf_result code, GError *glib_error)
{
    g_dbus_error_strip_remote_error(glib_error);
    if (g_error_matches(glib_error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        txf_set_error(&session->error, TXF_ERROR_UNSUPPORTED,
                      "screen sharing was cancelled in the desktop's dialog");
    else
        txf_set_error(&session->error, code,
                      "the ScreenCast portal failed (%.300s); see the log of the desktop's "
                      "xdg-desktop-portal back end",
                      glib_error->message);
    g_error_free(glib_error);
}

/* A restore token is valid once, so each start returns a new one. A failure to write the file is
 * ignored, because it only causes the dialog to be shown again. */
static void save_token(const portal_session *session)
{
    char *token = xdp_session_get_restore_token(session->xdp_session);
    char *token_directory = g_path_get_dirname(session->token_path);
    free(session->capture->restore_token);
    session->capture->restore_token = token ? strdup(token) : nullptr;
    /* Without a token the user declined persistence, so an older token must not be restored. */
    if (!token)
        remove(session->token_path);
    else if (g_mkdir_with_parents(token_directory, 0700) == 0)
        g_file_set_contents_full(session->token_path, token, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                 0600, nullptr);
    g_free(token_directory);
    g_free(token);
}

static void on_started(GObject *xdp_session, GAsyncResult *result, void *user_data)
{
    portal_session *session = release_callback_reference(user_data);
    GError *glib_error = nullptr;
    if (!session)
        return;
    session->is_granted = xdp_session_start_finish(XDP_SESSION(xdp_session), result, &glib_error);
    if (session->is_granted)
        save_token(session);
    else /* The error is permanent, because GNOME reports a closed dialog as a failure. */
        record_portal_error(session, TXF_ERROR_UNSUPPORTED, glib_error);
}

static void create_session(portal_session *session);

static void on_created(GObject *portal, GAsyncResult *result, void *user_data)
{
    portal_session *session = release_callback_reference(user_data);
    GError *glib_error = nullptr;
    if (!session)
        return;
    session->xdp_session =
        xdp_portal_create_screencast_session_finish(XDP_PORTAL(portal), result, &glib_error);
    if (session->xdp_session) {
        xdp_session_start(session->xdp_session, nullptr, session->cancellable, on_started,
                          g_rc_box_acquire(session));
    } else if (session->token && session->may_discard_token &&
               !g_error_matches(glib_error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        g_error_free(glib_error); /* The token may be the cause, so retry without it. */
        g_free(session->token);
        session->token = nullptr;
        create_session(session);
    } else {
        record_portal_error(session, TXF_ERROR_NOT_FOUND, glib_error);
    }
}

/* The portal closes the session if a mode that it does not list is requested. */
static XdpCursorMode choose_cursor_mode(const portal_session *session)
{
    if (!session->hides_cursor && (session->cursor_modes & XDP_CURSOR_MODE_METADATA))
        return XDP_CURSOR_MODE_METADATA;
    if (!session->hides_cursor && (session->cursor_modes & XDP_CURSOR_MODE_EMBEDDED))
        return XDP_CURSOR_MODE_EMBEDDED;
    return XDP_CURSOR_MODE_HIDDEN;
}

static void create_session(portal_session *session)
{
    xdp_portal_create_screencast_session(
        session->portal, XDP_OUTPUT_MONITOR | (session->source_types & XDP_OUTPUT_WINDOW),
        XDP_SCREENCAST_FLAG_NONE, choose_cursor_mode(session), XDP_PERSIST_MODE_PERSISTENT,
        session->token, session->cancellable, on_created, g_rc_box_acquire(session));
}

static void on_properties(GObject *bus, GAsyncResult *result, void *user_data)
{
    portal_session *session = release_callback_reference(user_data);
    GError *glib_error = nullptr;
    if (!session)
        return;
    GVariant *reply = g_dbus_connection_call_finish(G_DBUS_CONNECTION(bus), result, &glib_error);
    if (!reply) {
        g_dbus_error_strip_remote_error(glib_error);
        txf_set_error(
            &session->error, TXF_ERROR_NOT_FOUND,
            "no ScreenCast portal responded (%.200s); Wayland needs xdg-desktop-portal, and "
            "the desktop's back end for it",
            glib_error->message);
        g_error_free(glib_error);
        return;
    }
    GVariant *properties = g_variant_get_child_value(reply, 0);
    g_variant_lookup(properties, "AvailableSourceTypes", "u", &session->source_types);
    g_variant_lookup(properties, "AvailableCursorModes", "u", &session->cursor_modes);
    g_variant_unref(properties);
    g_variant_unref(reply);
    create_session(session);
}

portal_session *portal_session_open(txf_capture *capture, txf_error *error)
{
    const txf_capture_desc *desc = &capture->desc;
    bool is_first_session = !capture->has_delivered;
    GError *glib_error = nullptr;
    GDBusConnection *bus = g_bus_get_sync(G_BUS_TYPE_SESSION, nullptr, &glib_error);
    if (!bus) { /* Without a bus, xdp_portal_new would crash. */
        txf_set_error(error, TXF_ERROR_NOT_FOUND,
                      "the ScreenCast portal needs the session's D-Bus: %.300s",
                      glib_error->message);
        g_error_free(glib_error);
        return nullptr;
    }
    portal_session *session = g_rc_box_new(portal_session);
    *session = (portal_session){
        .capture = capture,
        .context = acquire_context(),
        .cancellable = g_cancellable_new(),
        .bus = bus,
        .portal = xdp_portal_new(),
        .token_path = g_strdup_printf("%s/texferry/%s.token", g_get_user_state_dir(),
                                      program_invocation_short_name),
        .hides_cursor = desc->hide_cursor,
        .may_discard_token = is_first_session,
        .timeout_ms =
            desc->consent_timeout_ms ? desc->consent_timeout_ms : DEFAULT_CONSENT_TIMEOUT_MS};
    session->deadline = txf_now_ns() + session->timeout_ms * UINT64_C(1000000);
    char *file_contents = nullptr;
    if (!is_first_session)
        session->token = g_strdup(capture->restore_token);
    else if (!desc->ask_again &&
             g_file_get_contents(session->token_path, &file_contents, nullptr, nullptr))
        session->token = g_utf8_make_valid(g_strstrip(file_contents), -1);
    g_free(file_contents);

    g_main_context_push_thread_default(session->context);
    g_dbus_connection_call(bus, "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop",
                           "org.freedesktop.DBus.Properties", "GetAll",
                           g_variant_new("(s)", "org.freedesktop.portal.ScreenCast"),
                           G_VARIANT_TYPE("(a{sv})"), G_DBUS_CALL_FLAGS_NONE, PROPERTIES_TIMEOUT_MS,
                           session->cancellable, on_properties, g_rc_box_acquire(session));
    g_main_context_pop_thread_default(session->context);
    return session;
}

static gboolean on_timeout(void *has_timed_out)
{
    *(bool *)has_timed_out = true;
    return G_SOURCE_REMOVE;
}

static void run_loop_until(portal_session *session, bool (*is_done)(const portal_session *session),
                           uint64_t deadline)
{
    bool has_timed_out = false;
    GSource *timer = g_timeout_source_new((guint)txf_get_remaining_ms(deadline));
    g_source_set_callback(timer, on_timeout, &has_timed_out, nullptr);
    g_source_attach(timer, session->context);
    g_main_context_push_thread_default(session->context);
    while (!has_timed_out && !is_done(session))
        g_main_context_iteration(session->context, TRUE);
    g_main_context_pop_thread_default(session->context);
    g_source_destroy(timer);
    g_source_unref(timer);
}

static bool has_response(const portal_session *session)
{
    return session->is_granted || session->error.code != TXF_OK;
}

txf_result portal_session_wait_for_stream(portal_session *session, uint64_t deadline,
                                          int *socket_fd, uint32_t *node_id, txf_error *error)
{
    run_loop_until(session, has_response, TXF_MIN(deadline, session->deadline));
    if (session->error.code != TXF_OK)
        return txf_forward_error(error, &session->error);
    if (!session->is_granted && txf_now_ns() < session->deadline)
        return TXF_TIMEOUT;
    if (!session->is_granted)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "the ScreenCast portal did not respond within %g s; check for its dialog",
                        session->timeout_ms / 1e3);
    GVariant *streams = xdp_session_get_streams(session->xdp_session);
    bool has_stream = streams && g_variant_n_children(streams) > 0;
    if (has_stream)
        g_variant_get_child(streams, 0, "(ua{sv})", node_id, nullptr);
    *socket_fd = has_stream ? xdp_session_open_pipewire_remote(session->xdp_session) : -1;
    if (*socket_fd < 0)
        return TXF_FAIL(
            error, TXF_ERROR_NOT_FOUND,
            "the ScreenCast portal granted access but returned no stream; is PipeWire running?");
    return TXF_OK;
}

static bool is_closed(const portal_session *session)
{
    return xdp_session_get_session_state(session->xdp_session) == XDP_SESSION_CLOSED;
}

bool portal_session_wait_for_close(portal_session *session, uint64_t deadline)
{
    run_loop_until(session, is_closed, deadline);
    return is_closed(session);
}

void portal_session_close(portal_session *session)
{
    if (!session)
        return;
    g_main_context_push_thread_default(session->context);
    g_cancellable_cancel(session->cancellable); /* This closes the dialog. */
    if (session->xdp_session) {
        xdp_session_close(session->xdp_session);
        g_object_unref(session->xdp_session);
    }
    g_main_context_pop_thread_default(session->context);
    g_object_unref(session->portal);
    g_object_unref(session->bus);
    g_object_unref(session->cancellable);
    release_context(session->context);
    g_free(session->token_path);
    g_free(session->token);
    session->capture = nullptr;
    g_rc_box_release(session);
}
