#include "capture/portal/pipewire_frame.h"

/* Reported damage can be wrong: GNOME 49.3 to 50.2 misplace it on a monitor whose top edge is not
 * at y = 0. So the first frames of a stream, and then one in each interval, are compared whole. */
constexpr uint32_t INITIAL_VERIFICATION_COUNT = 32;
constexpr uint64_t VERIFICATION_INTERVAL_NS = TXF_NS_PER_SECOND;

/* Undoes `transform` on `view`, and sets `size` to the resulting size. The compositor applies
 * the flip first, and then the rotation. */
static void apply_inverse_transform(pixman_image_t *view, txf_rect crop, uint32_t transform,
                                    txf_rect *size)
{
    static const int axes[4][4] = {{1, 0, 0, 1}, {0, 1, -1, 0}, {-1, 0, 0, -1}, {0, -1, 1, 0}};
    const int *axis = axes[transform % 4];
    int flip = transform & SPA_META_TRANSFORMATION_Flipped ? -1 : 1;
    int x_x = axis[0] * flip;
    int y_x = axis[2] * flip;
    uint32_t x = crop.x + (x_x + axis[1] < 0 ? crop.width : 0);
    uint32_t y = crop.y + (y_x + axis[3] < 0 ? crop.height : 0);
    const pixman_fixed_t one = pixman_fixed_1;
    pixman_transform_t to_buffer = {{{x_x * one, axis[1] * one, (pixman_fixed_t)x * one},
                                     {y_x * one, axis[3] * one, (pixman_fixed_t)y * one},
                                     {0, 0, one}}};
    pixman_image_set_transform(view, &to_buffer);
    *size = transform % 2 ? (txf_rect){0, 0, crop.height, crop.width}
                          : (txf_rect){0, 0, crop.width, crop.height};
}

/* Copies the changed rows of `rect`, which is in buffer coordinates. */
static void copy_rect(const frame_writer *writer, capture_buffer *output, pixman_image_t *view,
                      txf_rect rect)
{
    txf_rect source = writer->source_rect;
    rect = rect_clip(rect.x, rect.y, rect.width, rect.height, source);
    capture_buffer_copy_changed_rows(
        output, (txf_rect){rect.x - source.x, rect.y - source.y, rect.width, rect.height}, view,
        (int32_t)rect.x, (int32_t)rect.y);
}

static bool contains_rect(txf_rect outer, txf_rect inner)
{
    txf_rect common = rect_clip(inner.x, inner.y, inner.width, inner.height, outer);
    return common.width == inner.width && common.height == inner.height;
}

/* Copies any changes that the damage has missed. If there are some, damage is no longer used. */
static void verify_damage(frame_writer *writer, capture_buffer *output, pixman_image_t *view)
{
    rect_list reported_damage = output->damage;
    output->damage.count = 0;
    copy_rect(writer, output, view, writer->source_rect);
    writer->ignores_damage = output->damage.count > 0;
    for (size_t i = 0; i < reported_damage.count; i++)
        rect_list_add(&output->damage, reported_damage.rects[i]);
    writer->verification_count++;
    writer->next_verification_ns = txf_now_ns() + VERIFICATION_INTERVAL_NS;
}

static void copy_damage(frame_writer *writer, capture_buffer *output, pixman_image_t *view,
                        const rect_list *damage)
{
    bool is_whole_frame = false;
    for (size_t i = 0; i < damage->count; i++) {
        copy_rect(writer, output, view, damage->rects[i]);
        is_whole_frame |= contains_rect(damage->rects[i], writer->source_rect);
    }
    if (!is_whole_frame && (writer->verification_count < INITIAL_VERIFICATION_COUNT ||
                            txf_now_ns() >= writer->next_verification_ns))
        verify_damage(writer, output, view);
}

static txf_result write_pixels(frame_writer *writer, txf_capture *capture, pixman_image_t *view,
                               const pipewire_frame *frame, const pending_update *update,
                               txf_error *error)
{
    txf_rect size = frame->crop;
    if (frame->transform)
        apply_inverse_transform(view, frame->crop, frame->transform, &size);
    txf_rect source_rect;
    capture_buffer *output = &capture->output;
    TXF_TRY(
        resolve_capture_region(capture->desc.region, size.width, size.height, &source_rect, error));
    TXF_TRY(capture_buffer_resize(output, source_rect.width, source_rect.height, true, error));
    source_rect.x += size.x;
    source_rect.y += size.y;
    if (writer->source_rect.width == 0)
        rect_list_add(&output->damage, output->bounds);
    bool is_whole_frame = update->damage_is_unknown || writer->ignores_damage ||
                          writer->needs_whole_frame || frame->transform ||
                          memcmp(&source_rect, &writer->source_rect, sizeof source_rect) != 0;
    writer->source_rect = source_rect;
    writer->needs_whole_frame = frame->transform != 0;
    if (is_whole_frame)
        copy_rect(writer, output, view, source_rect);
    else
        copy_damage(writer, output, view, &update->damage);
    return TXF_OK;
}

txf_result frame_writer_write(frame_writer *writer, txf_capture *capture,
                              const pipewire_frame *frame, const pending_update *update,
                              txf_error *error)
{
    txf_result result = TXF_OK;
    pixman_image_t *view = nullptr;
    if (frame && frame->crop.width)
        TXF_TRY(pipewire_create_view(&frame->rows, &view, error));
    else if (frame)
        writer->needs_whole_frame = true;
    if (!view && writer->source_rect.width == 0)
        return TXF_OK;
    capture_buffer_erase_cursor(&capture->output);
    if (view) {
        result = write_pixels(writer, capture, view, frame, update, error);
        pixman_image_unref(view);
    }
    capture_cursor cursor = capture->desc.hide_cursor ? (capture_cursor){} : update->cursor;
    cursor.x -= (int32_t)writer->source_rect.x;
    cursor.y -= (int32_t)writer->source_rect.y;
    capture_buffer_draw_cursor(&capture->output, &cursor);
    return result;
}
