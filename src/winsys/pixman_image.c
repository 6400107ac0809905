#include "winsys/pixman_image.h"

#include "util/arithmetic.h"
#include "util/error.h"

/* The fixed cost of one more rectangle, as the number of pixels that take as long to copy. */
constexpr int64_t RECT_COST_PIXELS = 8192;

txf_result pixman_buffer_reserve(pixman_buffer *buffer, txf_device *cpu_device, uint32_t width,
                                 uint32_t height, pixman_format_code_t format, txf_error *error)
{
    if (buffer->view && buffer->width == width && buffer->height == height &&
        pixman_image_get_format(buffer->view) == format)
        return TXF_OK;
    pixman_buffer_release(buffer);
    txf_error create_error;
    uint32_t row_words = TXF_DIVIDE_UP(width * PIXMAN_FORMAT_BPP(format), 32);
    txf_image_desc desc = {.width = row_words,
                           .height = height,
                           .format =
                               format == PIXMAN_a8b8g8r8 ? TXF_FORMAT_RGBA8 : TXF_FORMAT_BGRX8,
                           .shareable = true};
    buffer->image = txf_image_create(cpu_device, &desc, &create_error);
    if (!buffer->image)
        return txf_forward_error(error, &create_error);
    buffer->view =
        pixman_image_create_bits(format, (int)width, (int)height,
                                 txf_image_get_desc(buffer->image)->pixels, (int)row_words * 4);
    if (!buffer->view)
        return TXF_OUT_OF_MEMORY(error);
    buffer->width = width;
    buffer->height = height;
    return TXF_OK;
}

void pixman_buffer_release(pixman_buffer *buffer)
{
    if (buffer->view)
        pixman_image_unref(buffer->view);
    txf_image_destroy(buffer->image);
    *buffer = (pixman_buffer){};
}

pixman_image_t *create_pixman_view(const txf_image *image)
{
    const txf_image_desc *desc = txf_image_get_desc(image);
    bool is_bgra = desc->format == TXF_FORMAT_BGRA8 || desc->format == TXF_FORMAT_BGRX8;
    return pixman_image_create_bits(is_bgra ? PIXMAN_x8r8g8b8 : PIXMAN_x8b8g8r8, (int)desc->width,
                                    (int)desc->height, desc->pixels, (int)desc->pitch);
}

void copy_pixels(pixman_image_t *destination, txf_rect destination_rect, pixman_image_t *source,
                 int32_t x, int32_t y)
{
    pixman_image_composite32(PIXMAN_OP_SRC, source, nullptr, destination, x, y, 0, 0,
                             (int32_t)destination_rect.x, (int32_t)destination_rect.y,
                             (int32_t)destination_rect.width, (int32_t)destination_rect.height);
}

void scale_pixels(pixman_image_t *destination, txf_rect destination_rect, pixman_image_t *source,
                  txf_rect clip)
{
    pixman_transform_t scale;
    pixman_transform_init_scale(
        &scale,
        pixman_double_to_fixed((double)pixman_image_get_width(source) / destination_rect.width),
        pixman_double_to_fixed((double)pixman_image_get_height(source) / destination_rect.height));
    pixman_image_set_transform(source, &scale);
    pixman_image_set_filter(source, PIXMAN_FILTER_BILINEAR, nullptr, 0);
    pixman_image_set_repeat(source, PIXMAN_REPEAT_PAD);
    copy_pixels(destination, clip, source, (int32_t)(clip.x - destination_rect.x),
                (int32_t)(clip.y - destination_rect.y));
}

txf_rect rect_fit(const txf_image_desc *image, uint32_t width, uint32_t height)
{
    txf_rect rect = {0, 0, width, height};
    if ((uint64_t)image->width * height > (uint64_t)image->height * width)
        rect.height = TXF_MAX(1, image->height * width / image->width);
    else
        rect.width = TXF_MAX(1, image->width * height / image->height);
    rect.x = (width - rect.width) / 2;
    rect.y = (height - rect.height) / 2;
    return rect;
}

txf_rect rect_clip(int64_t x, int64_t y, int64_t width, int64_t height, txf_rect bounds)
{
    int64_t left = TXF_MAX(x, bounds.x);
    int64_t top = TXF_MAX(y, bounds.y);
    int64_t right = TXF_MIN(x + width, (int64_t)bounds.x + bounds.width);
    int64_t bottom = TXF_MIN(y + height, (int64_t)bounds.y + bounds.height);
    if (left >= right || top >= bottom)
        return (txf_rect){};
    return (txf_rect){(uint32_t)left, (uint32_t)top, (uint32_t)(right - left),
                      (uint32_t)(bottom - top)};
}

static int64_t get_area(txf_rect rect)
{
    return (int64_t)rect.width * rect.height;
}

void rect_list_add(rect_list *list, txf_rect rect)
{
    while (get_area(rect) > 0) {
        size_t best_index = 0;
        int64_t min_overhead = INT64_MAX;
        for (size_t i = 0; i < list->count; i++) {
            txf_rect other = list->rects[i];
            int64_t overhead =
                get_area(txf_rect_join(rect, other)) - get_area(rect) - get_area(other);
            if (overhead < min_overhead) {
                min_overhead = overhead;
                best_index = i;
            }
        }
        if (min_overhead > RECT_COST_PIXELS && list->count < RECT_LIST_CAPACITY) {
            list->rects[list->count++] = rect;
            return;
        }
        /* The merged rectangle may now be near another, so the search repeats. */
        rect = txf_rect_join(rect, list->rects[best_index]);
        list->rects[best_index] = list->rects[--list->count];
    }
}
