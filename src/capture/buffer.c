#include "capture/buffer.h"

#include "util/arithmetic.h"
#include "util/error.h"

#include <string.h>

/* Rows are converted in batches that are small enough to stay in the CPU cache. */
constexpr uint32_t BATCH_ROW_COUNT = 8;

static void release_image(pixman_image_t **image)
{
    if (*image)
        pixman_image_unref(*image);
    *image = nullptr;
}

static pixman_image_t *duplicate_rect(pixman_image_t *source, txf_rect rect)
{
    pixman_image_t *copy =
        pixman_image_create_bits(PIXMAN_a8r8g8b8, (int)rect.width, (int)rect.height, nullptr, 0);
    if (copy)
        copy_pixels(copy, (txf_rect){0, 0, rect.width, rect.height}, source, (int32_t)rect.x,
                    (int32_t)rect.y);
    return copy;
}

void capture_cursor_set_shape(capture_cursor *cursor, pixman_image_t *shape, int32_t hotspot_x,
                              int32_t hotspot_y)
{
    release_image(&cursor->shape);
    if (shape)
        cursor->shape =
            duplicate_rect(shape, (txf_rect){0, 0, (uint32_t)pixman_image_get_width(shape),
                                             (uint32_t)pixman_image_get_height(shape)});
    cursor->hotspot_x = hotspot_x;
    cursor->hotspot_y = hotspot_y;
    cursor->shape_changed = true;
}

txf_result resolve_capture_region(txf_rect region, uint32_t width, uint32_t height, txf_rect *crop,
                                  txf_error *error)
{
    *crop = region.width ? region : (txf_rect){0, 0, width, height};
    if ((uint64_t)crop->x + crop->width <= width && (uint64_t)crop->y + crop->height <= height)
        return TXF_OK;
    return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                    "the region %ux%u+%u+%u extends outside the source, which is %ux%u",
                    region.width, region.height, region.x, region.y, width, height);
}

txf_result capture_buffer_resize(capture_buffer *buffer, uint32_t width, uint32_t height,
                                 bool with_pixels, txf_error *error)
{
    if (width == buffer->bounds.width && height == buffer->bounds.height)
        return TXF_OK;
    if (!buffer->previous_pixels.image) {
        buffer->previous_pixels = buffer->pixels;
        buffer->pixels = (pixman_buffer){};
    }
    release_image(&buffer->row_buffer);
    release_image(&buffer->saved_pixels);
    buffer->cursor_rect = (txf_rect){};
    buffer->bounds = (txf_rect){0, 0, width, height};
    buffer->damage = (rect_list){1, {buffer->bounds}};
    if (!with_pixels)
        return TXF_OK;
    TXF_TRY(pixman_buffer_reserve(&buffer->pixels, buffer->cpu_device, width, height,
                                  PIXMAN_x8r8g8b8, error));
    buffer->row_buffer =
        pixman_image_create_bits(PIXMAN_x8r8g8b8, (int)width, BATCH_ROW_COUNT, nullptr, 0);
    return buffer->row_buffer ? TXF_OK : TXF_OUT_OF_MEMORY(error);
}

void capture_buffer_erase_cursor(capture_buffer *buffer)
{
    if (buffer->saved_pixels)
        copy_pixels(buffer->pixels.view, buffer->cursor_rect, buffer->saved_pixels, 0, 0);
    release_image(&buffer->saved_pixels);
}

void capture_buffer_draw_cursor(capture_buffer *buffer, capture_cursor *cursor)
{
    int32_t x = cursor->x - cursor->hotspot_x;
    int32_t y = cursor->y - cursor->hotspot_y;
    txf_rect new_rect = {};
    if (cursor->shape)
        new_rect = rect_clip(x, y, pixman_image_get_width(cursor->shape),
                             pixman_image_get_height(cursor->shape), buffer->bounds);
    if (cursor->shape_changed || x != buffer->cursor_x || y != buffer->cursor_y ||
        new_rect.width != buffer->cursor_rect.width) {
        rect_list_add(&buffer->damage, buffer->cursor_rect);
        rect_list_add(&buffer->damage, new_rect);
    }
    cursor->shape_changed = false;
    buffer->cursor_x = x;
    buffer->cursor_y = y;
    buffer->cursor_rect = new_rect;
    if (new_rect.width && buffer->pixels.view)
        buffer->saved_pixels = duplicate_rect(buffer->pixels.view, new_rect);
    if (buffer->saved_pixels)
        pixman_image_composite32(PIXMAN_OP_OVER, cursor->shape, nullptr, buffer->pixels.view, 0, 0,
                                 0, 0, x, y, pixman_image_get_width(cursor->shape),
                                 pixman_image_get_height(cursor->shape));
}

/* Ignores the padding byte of each pixel, whose value is undefined. */
static bool rows_differ(const uint32_t *a, const uint32_t *b, uint32_t width)
{
    if (memcmp(a, b, width * sizeof *a) == 0)
        return false;
    for (uint32_t i = 0; i < width; i++) {
        if ((a[i] ^ b[i]) << 8)
            return true;
    }
    return false;
}

void capture_buffer_copy_changed_rows(capture_buffer *buffer, txf_rect area, pixman_image_t *source,
                                      int32_t x, int32_t y)
{
    const uint32_t *row_buffer = pixman_image_get_data(buffer->row_buffer);
    uint32_t *pixels = pixman_image_get_data(buffer->pixels.view);
    size_t pitch = buffer->bounds.width;
    txf_rect changed_rows = {area.x, area.y, area.width, 0};
    for (uint32_t row = 0; row < area.height; row++) {
        if (row % BATCH_ROW_COUNT == 0)
            copy_pixels(buffer->row_buffer,
                        (txf_rect){0, 0, area.width, TXF_MIN(BATCH_ROW_COUNT, area.height - row)},
                        source, x, y + (int32_t)row);
        const uint32_t *new_row = row_buffer + row % BATCH_ROW_COUNT * pitch;
        uint32_t *old_row = pixels + (area.y + row) * pitch + area.x;
        if (rows_differ(old_row, new_row, area.width)) {
            memcpy(old_row, new_row, area.width * sizeof *old_row);
            changed_rows.height++;
        } else {
            rect_list_add(&buffer->damage, changed_rows);
            changed_rows = (txf_rect){area.x, area.y + row + 1, area.width, 0};
        }
    }
    rect_list_add(&buffer->damage, changed_rows);
}

bool capture_buffer_publish(capture_buffer *buffer, txf_capture_frame *frame)
{
    if (buffer->damage.count == 0)
        return false;
    pixman_buffer_release(&buffer->previous_pixels);
    buffer->published_damage = buffer->damage;
    buffer->damage.count = 0;
    *frame = (txf_capture_frame){.image = buffer->pixels.image,
                                 .damage = buffer->published_damage.rects,
                                 .damage_count = buffer->published_damage.count};
    return true;
}

void capture_buffer_release(capture_buffer *buffer)
{
    release_image(&buffer->row_buffer);
    release_image(&buffer->saved_pixels);
    pixman_buffer_release(&buffer->pixels);
    pixman_buffer_release(&buffer->previous_pixels);
}
