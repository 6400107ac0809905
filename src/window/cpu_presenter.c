/* Presents without a graphics driver, by passing the changed pixels to the window system. */
#include "util/arithmetic.h"
#include "window/glfw_window.h"
#include "window/shm_surface.h"

typedef struct cpu_window {
    txf_window base;
    shm_surface *surface;
    pixman_format_code_t format;
    bool allows_tearing;
    pixman_buffer back_buffer; /* For an image that is scaled, converted or captioned. */
} cpu_window;

static txf_result open_window(txf_window *base, const txf_window_desc *desc, txf_error *error)
{
    cpu_window *window = (cpu_window *)base;
    window->allows_tearing = desc->no_vsync;
    TXF_TRY(txf_window_open_device(base, desc, error));
    if (txf_device_get_info(base->device)->api != TXF_API_CPU)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "device %s cannot draw a window; use a gl, vk or cpu device", desc->device);
    return shm_surface_open(base->handle, &window->surface, &window->format, error);
}

static void draw_letterbox(const cpu_window *window, viewport_layout layout)
{
    txf_rect image_rect = layout.image_rect;
    uint32_t right = image_rect.x + image_rect.width;
    uint32_t bottom = image_rect.y + image_rect.height;
    const txf_rect bars[] = {{0, 0, layout.width, image_rect.y},
                             {0, 0, image_rect.x, layout.height},
                             {0, bottom, layout.width, layout.height - bottom},
                             {right, 0, layout.width - right, layout.height}};
    for (size_t i = 0; i < TXF_COUNT(bars); i++)
        shm_surface_fill_black(window->surface, bars[i]);
}

/* Returns the framebuffer pixels that `rect` of `image` affects when it is drawn in
 * `image_rect`, including those that the scaling filter reaches. */
static txf_rect map_to_framebuffer(txf_rect rect, const txf_image_desc *image, txf_rect image_rect)
{
    int64_t filter_radius = image_rect.width != image->width || image_rect.height != image->height;
    int64_t left = (rect.x - filter_radius) * image_rect.width / image->width - filter_radius;
    int64_t top = (rect.y - filter_radius) * image_rect.height / image->height - filter_radius;
    int64_t right =
        (filter_radius + rect.x + rect.width) * image_rect.width / image->width + filter_radius;
    int64_t bottom =
        (filter_radius + rect.y + rect.height) * image_rect.height / image->height + filter_radius;
    return rect_clip(image_rect.x + left, image_rect.y + top, right - left, bottom - top,
                     image_rect);
}

static txf_result put_through_back_buffer(cpu_window *window, pixman_image_t *view,
                                          const rect_list *dirty_rects, viewport_layout layout,
                                          txf_error *error)
{
    pixman_buffer *back_buffer = &window->back_buffer;
    TXF_TRY(pixman_buffer_reserve(back_buffer, window->base.device, layout.width, layout.height,
                                  window->format, error));
    shm_surface_set_source(window->surface, SHM_SOURCE_BACK_BUFFER, back_buffer->image);
    for (size_t i = 0; i < dirty_rects->count; i++)
        scale_pixels(back_buffer->view, layout.image_rect, view, dirty_rects->rects[i]);
    pixman_image_t *caption = layout.caption ? create_pixman_view(layout.caption) : nullptr;
    if (caption) {
        copy_pixels(back_buffer->view, layout.caption_rect, caption, 0, 0);
        pixman_image_unref(caption);
        shm_surface_put_image(window->surface, layout.caption_rect, back_buffer->view, 0, 0);
    }
    for (size_t i = 0; i < dirty_rects->count; i++) {
        txf_rect rect = dirty_rects->rects[i];
        shm_surface_put_image(window->surface, rect, back_buffer->view, rect.x, rect.y);
    }
    return TXF_OK;
}

static txf_result show_image(txf_window *base, txf_image *image, viewport_layout layout,
                             txf_error *error)
{
    cpu_window *window = (cpu_window *)base;
    const txf_image_desc *desc = txf_image_get_desc(image);
    txf_rect image_rect = layout.image_rect;
    pixman_image_t *view = create_pixman_view(image);
    if (!view)
        return TXF_OUT_OF_MEMORY(error);
    rect_list dirty_rects = {layout.changed ? 0 : 1, {image_rect}};
    for (size_t i = 0; layout.changed && i < layout.changed_count; i++)
        rect_list_add(&dirty_rects, map_to_framebuffer(layout.changed[i], desc, image_rect));
    if (!layout.changed)
        draw_letterbox(window, layout);

    txf_result result = TXF_OK;
    if (image_rect.width == desc->width && image_rect.height == desc->height && !layout.caption &&
        pixman_image_get_format(view) == window->format &&
        shm_surface_set_source(window->surface, SHM_SOURCE_IMAGE, image)) {
        for (size_t i = 0; i < dirty_rects.count; i++) {
            txf_rect rect = dirty_rects.rects[i];
            shm_surface_put_image(window->surface, rect, view, rect.x - image_rect.x,
                                  rect.y - image_rect.y);
        }
    } else {
        result = put_through_back_buffer(window, view, &dirty_rects, layout, error);
    }
    pixman_image_unref(view);
    txf_result finish_result = shm_surface_finish_frame(window->surface, window->allows_tearing,
                                                        result == TXF_OK ? error : nullptr);
    return result == TXF_OK ? finish_result : result;
}

static void close_window(txf_window *base)
{
    cpu_window *window = (cpu_window *)base;
    shm_surface_close(window->surface);
    pixman_buffer_release(&window->back_buffer);
    txf_device_close(base->device);
}

const presenter txf_cpu_presenter = {sizeof(cpu_window), open_window, show_image, close_window};
