#include "capture/x11/window_pixmap.h"

#include "os/clock.h"
#include "util/arithmetic.h"
#include "util/error.h"

#include <stdlib.h>
#include <xcb/composite.h>
#include <xcb/shape.h>

/* After this time, a window that has not repainted is captured with its mask. */
constexpr uint64_t REPAINT_TIMEOUT_NS = TXF_NS_PER_SECOND;
/* Nothing signals that an application has finished drawing over a background. */
constexpr uint64_t SETTLE_TIME_NS = 50 * TXF_NS_PER_MS;

void x11_window_pixmap_select_events(x11_window_pixmap *pixmap)
{
    uint32_t events = XCB_EVENT_MASK_STRUCTURE_NOTIFY | XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY;
    for (xcb_window_t window = pixmap->params.window; window;) {
        xcb_change_window_attributes(pixmap->x11->connection, window, XCB_CW_EVENT_MASK, &events);
        xcb_query_tree_reply_t *tree = X11_REQUEST(pixmap->x11, query_tree, window);
        xcb_window_t parent = tree ? tree->parent : XCB_NONE;
        free(tree);
        if (window == pixmap->params.window)
            pixmap->parent = parent;
        window = parent;
    }
}

void x11_window_pixmap_open(x11_window_pixmap *pixmap, x11_connection *x11, xcb_window_t window,
                            bool is_reattachment)
{
    xcb_connection_t *connection = x11->connection;
    *pixmap = (x11_window_pixmap){.x11 = x11, .params.window = window};
    pixman_region32_init(&pixmap->probe.shape);
    pixman_region32_init(&pixmap->probe.without_expose);
    pixman_region32_init(&pixmap->painted);
    pixman_region32_init(&pixmap->mask);
    pixman_region32_init(&pixmap->initially_visible);
    pixmap->shape_event = x11_get_first_event(x11, &xcb_shape_id) + XCB_SHAPE_NOTIFY;
    xcb_shape_select_input(connection, window, true);
    x11_window_pixmap_select_events(pixmap);
    free(X11_REQUEST(x11, composite_query_version, 0, 2));

    /* The grab separates the damage that redirection causes from the application's repaint. */
    xcb_grab_server(connection);
    pixmap->params.damage = x11_create_damage(x11, window);
    unsigned visible_request = x11_request_damage(x11, pixmap->params.damage);
    xcb_composite_redirect_window(connection, window, XCB_COMPOSITE_REDIRECT_AUTOMATIC);
    xcb_damage_subtract(connection, pixmap->params.damage.id, XCB_NONE, XCB_NONE);
    xcb_ungrab_server(connection);
    x11_receive_region(x11, visible_request, &pixmap->initially_visible);
    pixmap->is_reallocated = is_reattachment;
}

void x11_window_pixmap_close(x11_window_pixmap *pixmap)
{
    pixman_region32_fini(&pixmap->probe.shape);
    pixman_region32_fini(&pixmap->probe.without_expose);
    pixman_region32_fini(&pixmap->painted);
    pixman_region32_fini(&pixmap->mask);
    pixman_region32_fini(&pixmap->initially_visible);
}

static bool is_resize_event(const x11_window_pixmap *pixmap,
                            const xcb_configure_notify_event_t *event)
{
    const x11_probe_params *params = &pixmap->params;
    return event->window == params->window &&
           (event->width != params->width || event->height != params->height ||
            event->border_width != params->border_width);
}

bool x11_window_pixmap_handle_event(x11_window_pixmap *pixmap, const xcb_generic_event_t *event)
{
    bool is_reallocated = false;
    /* An event that a client has sent has the high bit set, and matches nothing here. */
    switch (event->response_type) {
    case XCB_CONFIGURE_NOTIFY:
        is_reallocated = is_resize_event(pixmap, (const xcb_configure_notify_event_t *)event);
        break;
    case XCB_MAP_NOTIFY:
    case XCB_UNMAP_NOTIFY:
    case XCB_REPARENT_NOTIFY:
    case XCB_DESTROY_NOTIFY: {
        /* These start alike. Only the window and its ancestors report their own changes. */
        const xcb_map_notify_event_t *notification = (const xcb_map_notify_event_t *)event;
        is_reallocated = notification->event == notification->window;
        pixmap->is_destroyed |= event->response_type == XCB_DESTROY_NOTIFY &&
                                notification->window == pixmap->params.window;
        break;
    }
    case XCB_CIRCULATE_NOTIFY:
    case XCB_GRAVITY_NOTIFY:
        break;
    default:
        return event->response_type == pixmap->shape_event;
    }
    pixmap->has_layout_changed = true;
    pixmap->is_reallocated |= is_reallocated;
    return is_reallocated;
}

static txf_result update_mask(x11_window_pixmap *pixmap, txf_error *error)
{
    pixman_box32_t bounds = {0, 0, pixmap->params.width, pixmap->params.height};
    return pixman_region32_inverse(&pixmap->mask, &pixmap->painted, &bounds)
               ? TXF_OK
               : TXF_OUT_OF_MEMORY(error);
}

static txf_result run_probe(x11_window_pixmap *pixmap, txf_error *error)
{
    pixmap->has_layout_changed = false;
    TXF_TRY(
        x11_probe_window(pixmap->x11, &pixmap->params, &pixmap->painted, &pixmap->probe, error));
    return update_mask(pixmap, error);
}

static bool contains_region(pixman_region32_t *outer, pixman_region32_t *inner)
{
    pixman_region32_t remainder;
    pixman_region32_init(&remainder);
    pixman_region32_subtract(&remainder, inner, outer);
    bool is_contained = !pixman_region32_not_empty(&remainder);
    pixman_region32_fini(&remainder);
    return is_contained;
}

/* Returns whether any of `region` is inside the shape and masked. */
static bool has_unpainted_pixels(x11_window_pixmap *pixmap, pixman_region32_t *region)
{
    pixman_region32_t shaped;
    pixman_region32_init(&shaped);
    pixman_region32_intersect(&shaped, region, &pixmap->probe.shape);
    bool is_painted = contains_region(&pixmap->painted, &shaped);
    pixman_region32_fini(&shaped);
    return !is_painted;
}

static void start_settling(x11_window_pixmap *pixmap)
{
    pixmap->expects_repaint = false;
    if (pixmap->probe.has_background && !pixmap->settle_deadline_ns)
        pixmap->settle_deadline_ns = txf_now_ns() + SETTLE_TIME_NS;
}

txf_result x11_window_pixmap_update(x11_window_pixmap *pixmap,
                                    const xcb_get_geometry_reply_t *geometry, txf_error *error)
{
    xcb_connection_t *connection = pixmap->x11->connection;
    x11_probe_params *params = &pixmap->params;
    /* The events of a resize that `geometry` already reflects may not have been handled yet. */
    bool is_reallocated = pixmap->is_reallocated ||
                          (params->pixmap && (geometry->width != params->width ||
                                              geometry->height != params->height ||
                                              geometry->border_width != params->border_width));
    bool is_first_update = !params->pixmap;
    pixmap->is_reallocated = false;
    if (is_reallocated) {
        pixman_region32_clear(&pixmap->painted);
        pixman_region32_clear(&pixmap->initially_visible);
    }
    if (params->pixmap)
        xcb_free_pixmap(connection, params->pixmap);
    params->pixmap = xcb_generate_id(connection);
    params->width = geometry->width;
    params->height = geometry->height;
    params->border_width = geometry->border_width;
    params->depth = geometry->depth;
    xcb_composite_name_window_pixmap(connection, params->window, params->pixmap);
    TXF_TRY(run_probe(pixmap, error));

    uint64_t now = txf_now_ns();
    if (now >= pixmap->repaint_deadline_ns) {
        pixmap->repaint_deadline_ns = now + REPAINT_TIMEOUT_NS;
        pixmap->settle_deadline_ns = 0;
    }
    pixmap->expects_repaint = is_first_update &&
                              !contains_region(&pixmap->initially_visible, &pixmap->probe.shape) &&
                              !contains_region(&pixmap->probe.without_expose, &pixmap->probe.shape);
    if (is_reallocated || (pixmap->expects_repaint && pixmap->probe.had_damage))
        start_settling(pixmap);
    return TXF_OK;
}

txf_result x11_window_pixmap_add_damage(x11_window_pixmap *pixmap, pixman_region32_t *damage,
                                        bool is_reliable, bool *is_damage_lost, txf_error *error)
{
    if (pixmap->expects_repaint && pixman_region32_not_empty(damage))
        start_settling(pixmap);
    if (!has_unpainted_pixels(pixmap, damage))
        return TXF_OK;
    if (!is_reliable) {
        *is_damage_lost = true;
        return run_probe(pixmap, error);
    }
    pixman_region32_union(&pixmap->painted, &pixmap->painted, damage);
    pixman_region32_intersect(&pixmap->painted, &pixmap->painted, &pixmap->probe.shape);
    return update_mask(pixmap, error);
}

uint64_t x11_window_pixmap_get_ready_ns(x11_window_pixmap *pixmap, txf_rect area)
{
    pixman_region32_t region;
    pixman_region32_init_rect(&region, (int)area.x, (int)area.y, area.width, area.height);
    bool is_incomplete = pixmap->expects_repaint || has_unpainted_pixels(pixmap, &region);
    pixman_region32_fini(&region);
    return is_incomplete ? pixmap->repaint_deadline_ns
                         : TXF_MIN(pixmap->settle_deadline_ns, pixmap->repaint_deadline_ns);
}

txf_result x11_window_pixmap_end_delay(x11_window_pixmap *pixmap, txf_error *error)
{
    pixman_region32_t *accepted = &pixmap->initially_visible;
    pixman_region32_intersect(accepted, accepted, &pixmap->probe.without_expose);
    pixman_region32_union(&pixmap->painted, &pixmap->painted, accepted);
    pixman_region32_clear(accepted);
    pixmap->expects_repaint = false;
    pixmap->repaint_deadline_ns = pixmap->settle_deadline_ns = 0;
    return update_mask(pixmap, error);
}
