/* Captures an X screen, monitor or window, reading the areas that the server reports as damaged. */
#include "capture/source.h"

#include "capture/x11/cursor.h"
#include "capture/x11/host_reader.h"
#include "capture/x11/monitor.h"
#include "capture/x11/texture.h"
#include "capture/x11/window_pixmap.h"
#include "capture/x11/window_search.h"
#include "util/arithmetic.h"

#include <poll.h>
#include <stdlib.h>
#include <xcb/composite.h>
#include <xcb/randr.h>
#include <xcb/shape.h>
#include <xcb/xcbext.h>

/* A server without the DAMAGE extension is polled at this interval. */
constexpr uint64_t POLL_INTERVAL_NS = TXF_NS_PER_SECOND / 60;
/* A server that does not reply within this time is reported as disconnected. */
constexpr uint32_t REPLY_TIMEOUT_MS = 5000;
/* Bounds the retries for a source whose size keeps changing. */
constexpr int MAX_READ_ATTEMPTS = 8;

typedef struct x11_source {
    capture_source base;
    x11_connection x11;
    xcb_window_t window; /* the root window for a screen or a monitor */
    bool is_id, window_exists, tracks_cursor;
    x11_damage damage; /* zero if the server lacks the extension */
    uint8_t damage_event, cursor_event;

    x11_window_pixmap window_pixmap; /* zero for a screen or a monitor */
    xcb_get_geometry_reply_t geometry;
    pixman_format_code_t format;
    txf_rect area; /* the captured area of `window` */

    bool is_geometry_stale, is_damaged;
    bool needs_full_read; /* The output may have the wrong size, or have missed some damage. */
    uint64_t next_poll_ns;
    x11_cursor cursor;
    x11_host_reader host_reader;
} x11_source;

static bool is_screen(const x11_source *source)
{
    return source->window == source->x11.screen->root;
}

static void select_events(x11_source *source)
{
    x11_connection *x11 = &source->x11;
    xcb_connection_t *connection = x11->connection;
    if (is_screen(source)) {
        xcb_change_window_attributes(connection, source->window, XCB_CW_EVENT_MASK,
                                     &(uint32_t){XCB_EVENT_MASK_STRUCTURE_NOTIFY});
        if (x11_has_extension(x11, &xcb_randr_id))
            xcb_randr_select_input(connection, source->window, XCB_RANDR_NOTIFY_MASK_SCREEN_CHANGE);
    }
    if (!x11_has_extension(x11, &xcb_xfixes_id))
        return;
    free(X11_REQUEST(x11, xfixes_query_version, 2, 0));
    source->tracks_cursor = source->cursor.shape_is_stale = !source->base.capture->desc.hide_cursor;
    if (source->tracks_cursor) {
        source->cursor_event = x11_get_first_event(x11, &xcb_xfixes_id) + XCB_XFIXES_CURSOR_NOTIFY;
        xcb_xfixes_select_cursor_input(connection, x11->screen->root,
                                       XCB_XFIXES_CURSOR_NOTIFY_MASK_DISPLAY_CURSOR);
    }
    if (!x11_has_extension(x11, &xcb_damage_id))
        return;
    free(X11_REQUEST(x11, damage_query_version, 1, 1));
    source->damage_event = x11_get_first_event(x11, &xcb_damage_id) + XCB_DAMAGE_NOTIFY;
    if (is_screen(source))
        source->damage = x11_create_damage(x11, source->window);
}

static txf_result report_missing_window(x11_source *source, txf_error *error)
{
    const txf_capture *capture = source->base.capture;
    TXF_TRY(x11_get_error(&source->x11, error));
    if (!capture->has_delivered)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "X display %s has no window 0x%x",
                        source->x11.name, source->window);
    return TXF_FAIL(error, source->is_id ? TXF_ENDED : TXF_ERROR_DEVICE_LOST,
                    "the window has closed");
}

/* Queries the captured area and its pixel format. */
static txf_result query_geometry(x11_source *source, bool *is_viewable, txf_error *error)
{
    const txf_capture_desc *desc = &source->base.capture->desc;
    x11_connection *x11 = &source->x11;
    xcb_get_geometry_reply_t *geometry = X11_REQUEST(x11, get_geometry, source->window);
    xcb_get_window_attributes_reply_t *attributes =
        X11_REQUEST(x11, get_window_attributes, source->window);
    txf_rect bounds = {};
    xcb_visualid_t visual = 0;
    if (geometry && attributes) {
        bounds = (txf_rect){0, 0, geometry->width, geometry->height};
        source->geometry = *geometry;
        visual = attributes->visual;
        *is_viewable = attributes->map_state == XCB_MAP_STATE_VIEWABLE;
    }
    free(geometry);
    free(attributes);
    source->window_exists = bounds.width > 0 && !source->window_pixmap.is_destroyed;
    if (!source->window_exists)
        return report_missing_window(source, error);
    TXF_TRY(x11_get_visual_format(x11, visual, &source->format, error));
    txf_rect rect = bounds;
    if (desc->monitor)
        TXF_TRY(x11_find_monitor(x11, desc->monitor, &rect, error));
    rect = rect_clip(rect.x, rect.y, rect.width, rect.height, bounds);
    if (!rect.width)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                        "the monitor is outside the screen of X display %s", x11->name);
    TXF_TRY(resolve_capture_region(desc->region, rect.width, rect.height, &source->area, error));
    source->area.x += rect.x;
    source->area.y += rect.y;
    return TXF_OK;
}

/* The root window of a rootless Xwayland has no pixels. */
static txf_result check_screen(x11_source *source, txf_error *error)
{
    x11_connection *x11 = &source->x11;
    xcb_get_image_reply_t *pixel = X11_REQUEST(x11, get_image, XCB_IMAGE_FORMAT_Z_PIXMAP,
                                               source->window, 0, 0, 1, 1, UINT32_MAX);
    bool has_failed = !pixel;
    free(pixel);
    if (has_failed && x11_is_xwayland(x11))
        return TXF_FAIL(
            error, TXF_ERROR_UNSUPPORTED,
            "X display %s is Xwayland, whose screen is always black; capture the screen "
            "through the portal, or specify an X window",
            x11->name);
    return TXF_OK;
}

static txf_result redirect_window(x11_source *source, txf_error *error)
{
    xcb_extension_t *const extensions[] = {&xcb_composite_id, &xcb_damage_id, &xcb_xfixes_id,
                                           &xcb_shape_id};
    for (size_t i = 0; i < TXF_COUNT(extensions); i++) {
        if (!x11_has_extension(&source->x11, extensions[i]))
            return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                            "X display %s lacks the %s extension, which window capture requires; "
                            "capture a region instead",
                            source->x11.name, extensions[i]->name);
    }
    x11_window_pixmap_open(&source->window_pixmap, &source->x11, source->window,
                           source->base.capture->has_delivered);
    source->damage = source->window_pixmap.params.damage;
    return TXF_OK;
}

static txf_result open_source(capture_source *base, txf_error *error)
{
    x11_source *source = (x11_source *)base;
    const txf_capture_desc *desc = &base->capture->desc;
    x11_connection *x11 = &source->x11;
    x11->reply_timeout_ms = REPLY_TIMEOUT_MS;
    TXF_TRY(x11_open(x11, desc->x11_display, error));
    source->window = x11->screen->root;
    source->is_id = desc->window && x11_parse_window_id(desc->window, &source->window);
    if (desc->window && !source->is_id)
        TXF_TRY(x11_find_window(x11, desc->window, &base->capture->window, &source->window, error));
    /* A source is reopened only on a new connection, and a restarted server reuses window IDs. */
    if (source->is_id && base->capture->has_delivered)
        return TXF_FAIL(error, TXF_ENDED, "the window was destroyed when its X server exited");
    base->capture->is_x11_window = !is_screen(source);
    select_events(source);
    TXF_TRY(is_screen(source) ? check_screen(source, error) : redirect_window(source, error));
    source->is_geometry_stale = true;
    return query_geometry(source, &(bool){false}, error);
}

static void process_events(x11_source *source)
{
    for (xcb_generic_event_t *event;
         (event = xcb_poll_for_event(source->x11.connection)) != nullptr;) {
        uint8_t event_type = event->response_type & 0x7F;
        if (event_type != 0 && event_type == source->damage_event)
            source->is_damaged = true;
        else if (event_type != 0 && event_type == source->cursor_event)
            source->cursor.shape_is_stale = true;
        else if (!is_screen(source))
            source->is_geometry_stale |=
                x11_window_pixmap_handle_event(&source->window_pixmap, event);
        else if (event_type != 0 && event_type != XCB_MAPPING_NOTIFY)
            source->is_geometry_stale = true;
        free(event);
    }
    /* Fetching the damage now keeps it apart from what the application draws later. */
    source->is_damaged |= source->window_pixmap.has_layout_changed;
    uint64_t now = txf_now_ns();
    if (!source->damage.id && now >= source->next_poll_ns) {
        source->is_damaged = true;
        source->next_poll_ns = now + POLL_INTERVAL_NS;
    }
}

static txf_result update_geometry(x11_source *source, txf_error *error)
{
    txf_capture *capture = source->base.capture;
    bool is_viewable = false;
    source->is_geometry_stale = false;
    source->needs_full_read = true;
    if (!is_screen(source))
        x11_window_pixmap_select_events(&source->window_pixmap);
    txf_result result = query_geometry(source, &is_viewable, error);
    if (result == TXF_OK && !is_viewable)
        result = TXF_FAIL(error, TXF_ERROR_DEVICE_LOST, "the window is minimised or hidden");
    /* The source stays open, because a new search by title might match another window. */
    source->base.is_suspended = result != TXF_OK && source->window_exists && !is_screen(source);
    if (result != TXF_OK || is_screen(source))
        return result;
    if (capture->texture)
        x11_texture_unbind(capture->texture);
    TXF_TRY(x11_window_pixmap_update(&source->window_pixmap, &source->geometry, error));
    process_events(source);
    return TXF_OK;
}

static txf_result resize_output(x11_source *source, txf_error *error)
{
    txf_capture *capture = source->base.capture;
    capture_buffer *output = &capture->output;
    source->cursor.next_poll_ns = 0;
    TXF_TRY(capture_buffer_resize(output, source->area.width, source->area.height,
                                  !capture->texture, error));
    rect_list_add(&output->damage, output->bounds);
    if (capture->texture)
        return TXF_OK;
    return x11_host_reader_configure(&source->host_reader, &source->x11, output, source->format,
                                     error);
}

/* Damage is fetched before the pixels, so that anything drawn in between is reported again. */
static txf_result fetch_damage(x11_source *source, rect_list *rects, txf_error *error)
{
    x11_window_pixmap *window_pixmap = &source->window_pixmap;
    bool had_layout_changed = window_pixmap->has_layout_changed;
    window_pixmap->has_layout_changed = source->is_damaged = false;
    txf_rect bounds = {0, 0, source->area.width, source->area.height};
    if (!source->damage.id) {
        rect_list_add(rects, bounds);
        return TXF_OK;
    }
    pixman_region32_t damage;
    pixman_region32_init(&damage);
    x11_receive_region(&source->x11, x11_request_damage(&source->x11, source->damage), &damage);
    int box_count = 0;
    const pixman_box32_t *boxes = pixman_region32_rectangles(&damage, &box_count);
    for (int i = 0; i < box_count; i++)
        rect_list_add(rects,
                      rect_clip((int64_t)boxes[i].x1 - source->area.x,
                                (int64_t)boxes[i].y1 - source->area.y, boxes[i].x2 - boxes[i].x1,
                                boxes[i].y2 - boxes[i].y1, bounds));
    txf_result result = TXF_OK;
    if (!is_screen(source)) {
        process_events(source);
        bool is_reliable = !had_layout_changed && !window_pixmap->has_layout_changed;
        if (!source->is_geometry_stale)
            result = x11_window_pixmap_add_damage(window_pixmap, &damage, is_reliable,
                                                  &source->needs_full_read, error);
    }
    pixman_region32_fini(&damage);
    return result;
}

static txf_result read_to_host(x11_source *source, const rect_list *rects, txf_error *error)
{
    capture_buffer *output = &source->base.capture->output;
    x11_read_params params = {source->window, source->area.x, source->area.y,
                              source->geometry.border_width, .is_polled = !source->damage.id};
    if (!is_screen(source)) {
        params.drawable = source->window_pixmap.params.pixmap;
        params.mask = &source->window_pixmap.mask;
    }
    txf_result result = TXF_OK;
    capture_buffer_erase_cursor(output);
    for (size_t i = 0; i < rects->count && result == TXF_OK; i++)
        result = x11_host_reader_read(&source->host_reader, &params, rects->rects[i], error);
    capture_buffer_draw_cursor(output, &source->cursor.state);
    return result;
}

static txf_result draw_to_texture(x11_source *source, const rect_list *rects, txf_error *error)
{
    txf_capture *capture = source->base.capture;
    bool shape_changed = source->cursor.state.shape_changed;
    for (size_t i = 0; i < rects->count; i++)
        rect_list_add(&capture->output.damage, rects->rects[i]);
    capture_buffer_draw_cursor(&capture->output, &source->cursor.state);
    source->cursor.state.shape_changed = shape_changed;
    if (capture->output.damage.count == 0 && !shape_changed)
        return TXF_OK;
    xcb_pixmap_t pixmap = source->window_pixmap.params.pixmap;
    xcb_get_geometry_reply_t *geometry = X11_REQUEST(&source->x11, get_geometry, pixmap);
    x11_draw_params params = {.pixmap = pixmap,
                              .depth = source->geometry.depth,
                              .width = geometry ? geometry->width : 0,
                              .height = geometry ? geometry->height : 0,
                              .rect = source->area,
                              .mask = &source->window_pixmap.mask,
                              .mask_x = (int32_t)source->area.x,
                              .mask_y = (int32_t)source->area.y};
    free(geometry);
    params.rect.x += source->geometry.border_width;
    params.rect.y += source->geometry.border_width;
    if (resolve_capture_region(params.rect, params.width, params.height, &params.rect, nullptr) !=
        TXF_OK)
        return TXF_FAIL(error, TXF_ERROR_DRIVER, "the window was resized while it was being read");
    return x11_texture_draw(capture->texture, &params, &source->cursor.state, error);
}

static bool poll_cursor(x11_source *source)
{
    return source->tracks_cursor && x11_cursor_poll(&source->cursor, &source->x11, source->window,
                                                    source->window_pixmap.parent, source->area);
}

/* Returns when the pending full read is due, or UINT64_MAX if there is none. */
static uint64_t get_full_read_ns(x11_source *source)
{
    if (!source->needs_full_read || source->base.is_suspended)
        return UINT64_MAX;
    return is_screen(source) ? 0
                             : x11_window_pixmap_get_ready_ns(&source->window_pixmap, source->area);
}

static txf_result read_changes(x11_source *source, txf_error *error)
{
    capture_buffer *output = &source->base.capture->output;
    rect_list rects = {};
    /* Updating the geometry of a window consumes its damage. */
    if (source->is_damaged && (is_screen(source) || !source->is_geometry_stale))
        TXF_TRY(fetch_damage(source, &rects, error));
    if (source->is_geometry_stale)
        TXF_TRY(update_geometry(source, error));
    if (source->needs_full_read) {
        if (source->is_geometry_stale || txf_now_ns() < get_full_read_ns(source))
            return TXF_OK;
        if (!is_screen(source))
            TXF_TRY(x11_window_pixmap_end_delay(&source->window_pixmap, error));
        TXF_TRY(resize_output(source, error));
        rects = (rect_list){1, {output->bounds}};
        source->needs_full_read = false;
    }
    poll_cursor(source);
    return source->base.capture->texture ? draw_to_texture(source, &rects, error)
                                         : read_to_host(source, &rects, error);
}

static bool has_pending_update(x11_source *source)
{
    if (source->base.is_suspended) {
        process_events(source);
        source->is_geometry_stale |= x11_get_error(&source->x11, nullptr) != TXF_OK;
        return source->is_geometry_stale;
    }
    bool cursor_changed = poll_cursor(source);
    /* This comes last, because waiting for a reply may queue events that poll() would miss. */
    process_events(source);
    return cursor_changed || source->is_geometry_stale || source->is_damaged ||
           source->cursor.shape_is_stale || txf_now_ns() >= get_full_read_ns(source);
}

static txf_result poll_source(capture_source *base, uint64_t deadline, txf_error *error)
{
    x11_source *source = (x11_source *)base;
    if (!has_pending_update(source)) {
        TXF_TRY(x11_get_error(&source->x11, error));
        if (source->tracks_cursor && !base->is_suspended)
            deadline = TXF_MIN(deadline, source->cursor.next_poll_ns);
        if (!source->damage.id)
            deadline = TXF_MIN(deadline, source->next_poll_ns);
        deadline = TXF_MIN(deadline, get_full_read_ns(source));
        poll(&(struct pollfd){xcb_get_file_descriptor(source->x11.connection), POLLIN, 0}, 1,
             txf_get_remaining_ms(deadline));
        if (!has_pending_update(source))
            return TXF_OK;
    }
    /* GetImage fails if the drawable has shrunk since its geometry was queried. */
    txf_result result = read_changes(source, error);
    for (int attempt_count = 1; result == TXF_ERROR_DRIVER && attempt_count < MAX_READ_ATTEMPTS;
         attempt_count++) {
        source->is_geometry_stale = true;
        result = read_changes(source, error);
    }
    return result;
}

/* The connection is kept after a timeout, because a stopped or grabbed server would block a new
 * connection too. */
static txf_result update_source(capture_source *base, uint64_t deadline, txf_error *error)
{
    x11_source *source = (x11_source *)base;
    if (source->x11.has_timed_out &&
        !x11_wait_for_recovery(&source->x11, txf_get_remaining_ms(deadline)))
        return TXF_OK;
    txf_result result = poll_source(base, deadline, error);
    if (!source->x11.has_timed_out)
        return result;
    base->is_suspended = source->is_geometry_stale = source->cursor.shape_is_stale = true;
    return x11_get_error(&source->x11, error);
}

static void close_source(capture_source *base)
{
    x11_source *source = (x11_source *)base;
    if (base->capture->texture)
        x11_texture_unbind(base->capture->texture);
    x11_close(&source->x11);
    x11_window_pixmap_close(&source->window_pixmap);
    capture_cursor_set_shape(&source->cursor.state, nullptr, 0, 0);
    x11_host_reader_release(&source->host_reader);
}

const capture_backend txf_x11_capture_backend = {sizeof(x11_source), open_source, update_source,
                                                 close_source};
