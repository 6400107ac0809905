#include "capture/x11/host_reader.h"

#include "util/arithmetic.h"
#include "util/error.h"

txf_result x11_host_reader_configure(x11_host_reader *reader, x11_connection *x11,
                                     capture_buffer *output, pixman_format_code_t format,
                                     txf_error *error)
{
    reader->x11 = x11;
    reader->output = output;
    TXF_TRY(pixman_buffer_reserve(&reader->scratch, output->cpu_device, output->bounds.width,
                                  output->bounds.height, format, error));
    x11_attach_image(x11, &reader->output_segment, output->pixels.image);
    x11_attach_image(x11, &reader->scratch_segment, reader->scratch.image);
    return TXF_OK;
}

/* Fills `mask` with black in `view`, whose origin is at `x`, `y` in `mask`. */
static bool apply_mask(pixman_image_t *view, pixman_region32_t *mask, int32_t x, int32_t y)
{
    pixman_region32_t clipped;
    pixman_region32_init(&clipped);
    bool has_memory =
        pixman_region32_intersect_rect(&clipped, mask, x, y, (unsigned)pixman_image_get_width(view),
                                       (unsigned)pixman_image_get_height(view));
    pixman_region32_translate(&clipped, -x, -y);
    int box_count = 0;
    const pixman_box32_t *boxes = pixman_region32_rectangles(&clipped, &box_count);
    has_memory &=
        pixman_image_fill_boxes(PIXMAN_OP_CLEAR, view, &(pixman_color_t){}, box_count, boxes);
    pixman_region32_fini(&clipped);
    return has_memory;
}

/* The server can write directly to the output only in full rows. Other rectangles are read into
 * the scratch buffer and compared, as are masked pixels, because other processes map the output. */
txf_result x11_host_reader_read(x11_host_reader *reader, const x11_read_params *params,
                                txf_rect rect, txf_error *error)
{
    capture_buffer *output = reader->output;
    pixman_format_code_t format = pixman_image_get_format(reader->scratch.view);
    bool is_masked = params->mask && pixman_region32_not_empty(params->mask);
    bool is_direct = !params->is_polled && !is_masked && format == PIXMAN_x8r8g8b8 &&
                     rect.width >= output->bounds.width - output->bounds.width / 4;
    if (is_direct)
        rect = (txf_rect){0, rect.y, output->bounds.width, rect.height};
    uint32_t x = params->x + rect.x;
    uint32_t y = params->y + rect.y;
    txf_rect drawable_rect = {params->border_width + x, params->border_width + y, rect.width,
                              rect.height};
    size_t pitch = TXF_ROUND_UP(rect.width * PIXMAN_FORMAT_BPP(format) / 8, 4);
    if (is_direct) {
        rect_list_add(&output->damage, rect);
        return x11_get_image(reader->x11, params->drawable, drawable_rect, output->pixels.image,
                             &reader->output_segment, rect.y * pitch, pitch, error);
    }
    TXF_TRY(x11_get_image(reader->x11, params->drawable, drawable_rect, reader->scratch.image,
                          &reader->scratch_segment, 0, pitch, error));
    pixman_image_t *view =
        pixman_image_create_bits(format, (int)rect.width, (int)rect.height,
                                 pixman_image_get_data(reader->scratch.view), (int)pitch);
    if (!view)
        return TXF_OUT_OF_MEMORY(error);
    bool has_memory = !is_masked || apply_mask(view, params->mask, (int32_t)x, (int32_t)y);
    if (has_memory)
        capture_buffer_copy_changed_rows(output, rect, view, 0, 0);
    pixman_image_unref(view);
    return has_memory ? TXF_OK : TXF_OUT_OF_MEMORY(error);
}

void x11_host_reader_release(x11_host_reader *reader)
{
    pixman_buffer_release(&reader->scratch);
}
