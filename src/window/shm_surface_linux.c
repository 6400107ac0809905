/* The X11 implementation, which uses MIT-SHM if the server supports it. */
#include "window/shm_surface.h"

#include "winsys/x11_connection.h"

#include <stdlib.h>

struct shm_surface {
    x11_connection x11;
    xcb_window_t window;
    xcb_gcontext_t gc;
    x11_segment segments[SHM_SOURCE_COUNT];
    shm_surface_source source;
    unsigned sync_request; /* The sequence number of the request that follows the last frame. */
};

txf_result shm_surface_open(uintptr_t window, shm_surface **opened_surface,
                            pixman_format_code_t *format, txf_error *error)
{
    if (!window)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "a cpu window needs X11; use gl or vk");
    shm_surface *surface = *opened_surface = calloc(1, sizeof *surface);
    if (!surface)
        return TXF_OUT_OF_MEMORY(error);
    x11_connection *x11 = &surface->x11;
    TXF_TRY(x11_open(x11, nullptr, error));
    surface->window = (xcb_window_t)window;
    surface->gc = xcb_generate_id(x11->connection);
    xcb_create_gc(x11->connection, surface->gc, x11->screen->root, XCB_GC_FOREGROUND,
                  &x11->screen->black_pixel);
    return x11_get_visual_format(x11, x11->screen->root_visual, format, error);
}

void shm_surface_close(shm_surface *surface)
{
    if (surface)
        x11_close(&surface->x11);
    free(surface);
}

bool shm_surface_set_source(shm_surface *surface, shm_surface_source source, const txf_image *image)
{
    surface->source = source;
    return (source == SHM_SOURCE_BACK_BUFFER || txf_image_get_desc(image)->pitch <= UINT16_MAX) &&
           x11_attach_image(&surface->x11, &surface->segments[source], image);
}

void shm_surface_put_image(shm_surface *surface, txf_rect target_rect, pixman_image_t *source_view,
                           uint32_t x, uint32_t y)
{
    if (target_rect.width)
        x11_put_image(&surface->x11, surface->window, surface->gc, target_rect.x, target_rect.y,
                      source_view, &surface->segments[surface->source],
                      (txf_rect){x, y, target_rect.width, target_rect.height});
}

void shm_surface_fill_black(shm_surface *surface, txf_rect area)
{
    xcb_rectangle_t rectangle = {(int16_t)area.x, (int16_t)area.y, (uint16_t)area.width,
                                 (uint16_t)area.height};
    xcb_poly_fill_rectangle(surface->x11.connection, surface->window, surface->gc, 1, &rectangle);
}

txf_result shm_surface_finish_frame(shm_surface *surface, bool allows_tearing, txf_error *error)
{
    xcb_connection_t *connection = surface->x11.connection;
    unsigned previous_request = surface->sync_request;
    surface->sync_request = xcb_get_input_focus(connection).sequence;
    xcb_flush(connection);
    if (!allows_tearing || previous_request)
        free(x11_wait_for_reply(&surface->x11,
                                allows_tearing ? previous_request : surface->sync_request));
    for (xcb_generic_event_t *event; (event = xcb_poll_for_queued_event(connection)) != nullptr;)
        free(event);
    return x11_get_error(&surface->x11, error);
}
