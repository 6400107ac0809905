#include "capture/x11/paint_probe.h"

#include "capture/x11/window_tree.h"
#include "util/error.h"

#include <stdlib.h>
#include <xcb/shape.h>

typedef struct probed_window {
    unsigned geometry_request, bounding_request, clip_request, damage_request;
    bool has_background;
    int32_t x, y;              /* the origin, in the captured window */
    pixman_region32_t visible; /* excludes the border, and the siblings and children above */
} probed_window;

static unsigned request_shape(xcb_connection_t *connection, xcb_window_t window,
                              xcb_shape_kind_t kind)
{
    xcb_xfixes_region_t region = xcb_generate_id(connection);
    xcb_xfixes_create_region_from_window(connection, region, window, kind);
    unsigned request = xcb_xfixes_fetch_region(connection, region).sequence;
    xcb_xfixes_destroy_region(connection, region);
    return request;
}

/* No request reads a window's background, but ClearArea causes damage only if there is one. The
 * cleared pixels are restored. The grab hides them from other clients and keeps those clients'
 * damage out; it is released without waiting for a reply. Returns the request for the damage from
 * before the probe. */
static unsigned send_requests(x11_connection *x11, const x11_probe_params *params,
                              const x11_window_tree *tree, probed_window *windows)
{
    xcb_connection_t *connection = x11->connection;
    xcb_pixmap_t backup = xcb_generate_id(connection);
    xcb_gcontext_t gc = xcb_generate_id(connection);
    xcb_xfixes_region_t cleared = xcb_generate_id(connection);
    int16_t border = (int16_t)params->border_width;
    xcb_create_pixmap(connection, params->depth, backup, params->window, params->width,
                      params->height);
    xcb_create_gc(connection, gc, backup, XCB_GC_GRAPHICS_EXPOSURES, &(uint32_t){false});
    xcb_xfixes_create_region(connection, cleared, 0, nullptr);

    xcb_grab_server(connection);
    unsigned damage_request = x11_request_damage(x11, params->damage);
    xcb_copy_area(connection, params->pixmap, backup, gc, border, border, 0, 0, params->width,
                  params->height);
    for (size_t i = 0; i < tree->count; i++) {
        xcb_window_t window = tree->nodes[i].id;
        if (!tree->nodes[i].is_viewable)
            continue;
        windows[i].geometry_request = xcb_get_geometry(connection, window).sequence;
        windows[i].bounding_request = request_shape(connection, window, XCB_SHAPE_SK_BOUNDING);
        windows[i].clip_request = request_shape(connection, window, XCB_SHAPE_SK_CLIP);
        xcb_clear_area(connection, false, window, 0, 0, 0, 0);
        windows[i].damage_request = x11_request_damage(x11, params->damage);
        xcb_xfixes_union_region(connection, cleared, params->damage.region, cleared);
    }
    xcb_xfixes_set_gc_clip_region(connection, gc, cleared, border, border);
    xcb_copy_area(connection, backup, params->pixmap, gc, 0, 0, border, border, params->width,
                  params->height);
    xcb_damage_subtract(connection, params->damage.id, XCB_NONE, XCB_NONE);
    xcb_ungrab_server(connection);

    xcb_xfixes_destroy_region(connection, cleared);
    xcb_free_gc(connection, gc);
    xcb_free_pixmap(connection, backup);
    return damage_request;
}

static void send_expose(x11_connection *x11, xcb_window_t window, pixman_box32_t box)
{
    union {
        char bytes[32];
        xcb_expose_event_t expose;
    } event = {};
    event.expose = (xcb_expose_event_t){.response_type = XCB_EXPOSE,
                                        .window = window,
                                        .x = (uint16_t)box.x1,
                                        .y = (uint16_t)box.y1,
                                        .width = (uint16_t)(box.x2 - box.x1),
                                        .height = (uint16_t)(box.y2 - box.y1)};
    xcb_send_event(x11->connection, false, window, XCB_EVENT_MASK_EXPOSURE, event.bytes);
}

/* Receives a shape of `window`, and intersects `region` with it and with `extents`. */
static void clip_to_shape(x11_connection *x11, unsigned request, const probed_window *window,
                          pixman_box32_t extents, pixman_region32_t *region)
{
    pixman_region32_t shape;
    pixman_region32_init(&shape);
    x11_receive_region(x11, request, &shape);
    pixman_region32_intersect_rect(&shape, &shape, extents.x1, extents.y1,
                                   (unsigned)(extents.x2 - extents.x1),
                                   (unsigned)(extents.y2 - extents.y1));
    pixman_region32_translate(&shape, window->x, window->y);
    pixman_region32_intersect(region, region, &shape);
    pixman_region32_fini(&shape);
}

/* Moves the area of `window` out of `parent->visible`, and adds its border to `painted`. */
static void receive_geometry(x11_connection *x11, probed_window *window, probed_window *parent,
                             bool is_captured_window, pixman_region32_t *painted)
{
    xcb_get_geometry_reply_t *reply = x11_wait_for_reply(x11, window->geometry_request);
    xcb_get_geometry_reply_t geometry = reply ? *reply : (xcb_get_geometry_reply_t){};
    free(reply);
    int32_t border_width = geometry.border_width;
    if (!is_captured_window) {
        window->x = parent->x + geometry.x + border_width;
        window->y = parent->y + geometry.y + border_width;
    }
    pixman_region32_t border;
    pixman_region32_init(&border);
    pixman_region32_copy(&border, &parent->visible);
    clip_to_shape(x11, window->bounding_request, window,
                  (pixman_box32_t){-border_width, -border_width, geometry.width + border_width,
                                   geometry.height + border_width},
                  &border);
    pixman_region32_subtract(&parent->visible, &parent->visible, &border);
    pixman_region32_copy(&window->visible, &border);
    clip_to_shape(x11, window->clip_request, window,
                  (pixman_box32_t){0, 0, geometry.width, geometry.height}, &window->visible);
    pixman_region32_subtract(&border, &border, &window->visible);
    pixman_region32_union(painted, painted, &border);
    pixman_region32_fini(&border);
}

static bool receive_has_damage(x11_connection *x11, unsigned request)
{
    xcb_xfixes_fetch_region_reply_t *reply = x11_wait_for_reply(x11, request);
    bool has_damage = reply && xcb_xfixes_fetch_region_rectangles_length(reply) > 0;
    free(reply);
    return has_damage;
}

static void request_repaint(x11_connection *x11, xcb_window_t id, probed_window *window,
                            pixman_region32_t *painted)
{
    pixman_region32_t unpainted;
    pixman_region32_init(&unpainted);
    pixman_region32_subtract(&unpainted, &window->visible, painted);
    pixman_region32_translate(&unpainted, -window->x, -window->y);
    if (pixman_region32_not_empty(&unpainted))
        send_expose(x11, id, *pixman_region32_extents(&unpainted));
    pixman_region32_fini(&unpainted);
}

static void probe_tree(x11_connection *x11, const x11_probe_params *params,
                       const x11_window_tree *tree, probed_window *windows,
                       pixman_region32_t *painted, x11_probe_result *result)
{
    result->had_damage = receive_has_damage(x11, send_requests(x11, params, tree, windows));
    /* This acts as the captured window's parent, and is left with the area outside the shape. */
    probed_window frame = {};
    pixman_region32_init_rect(&frame.visible, 0, 0, params->width, params->height);
    pixman_region32_copy(&result->shape, &frame.visible);
    for (size_t i = 0; i < tree->count; i++) {
        pixman_region32_init(&windows[i].visible);
        if (!tree->nodes[i].is_viewable)
            continue;
        receive_geometry(x11, &windows[i], i ? &windows[tree->nodes[i].parent_index] : &frame,
                         i == 0, painted);
        windows[i].has_background = receive_has_damage(x11, windows[i].damage_request);
    }
    pixman_region32_subtract(&result->shape, &result->shape, &frame.visible);
    pixman_region32_fini(&frame.visible);
    pixman_region32_intersect(painted, painted, &result->shape);

    result->has_background = false;
    pixman_region32_clear(&result->without_expose);
    for (size_t i = 0; i < tree->count; i++) {
        pixman_region32_t *visible = &windows[i].visible;
        result->has_background |= windows[i].has_background;
        if (windows[i].has_background)
            pixman_region32_union(painted, painted, visible);
        if (tree->nodes[i].event_mask & XCB_EVENT_MASK_EXPOSURE)
            request_repaint(x11, tree->nodes[i].id, &windows[i], painted);
        else
            pixman_region32_union(&result->without_expose, &result->without_expose, visible);
        pixman_region32_fini(visible);
    }
    xcb_flush(x11->connection);
}

txf_result x11_probe_window(x11_connection *x11, const x11_probe_params *params,
                            pixman_region32_t *painted, x11_probe_result *result, txf_error *error)
{
    x11_window_tree tree;
    txf_result status = x11_query_window_tree(x11, params->window, &tree, error);
    probed_window *windows = status == TXF_OK ? calloc(tree.count, sizeof *windows) : nullptr;
    if (windows)
        probe_tree(x11, params, &tree, windows, painted, result);
    else if (status == TXF_OK)
        status = TXF_OUT_OF_MEMORY(error);
    free(windows);
    free(tree.nodes);
    return status;
}
