#include "capture/portal/pipewire_buffer.h"

#define FIND_META(buffer, meta_id, type)                                                           \
    ((type *)spa_buffer_find_meta_data(buffer, meta_id, sizeof(type)))

static const struct {
    uint32_t spa_format;
    pixman_format_code_t opaque, with_alpha;
} formats[PIPEWIRE_FORMAT_COUNT] = {
    {SPA_VIDEO_FORMAT_BGRx, PIXMAN_x8r8g8b8, PIXMAN_x8r8g8b8},
    {SPA_VIDEO_FORMAT_BGRA, PIXMAN_x8r8g8b8, PIXMAN_a8r8g8b8},
    {SPA_VIDEO_FORMAT_RGBx, PIXMAN_x8b8g8r8, PIXMAN_x8b8g8r8},
    {SPA_VIDEO_FORMAT_RGBA, PIXMAN_x8b8g8r8, PIXMAN_a8b8g8r8},
    {SPA_VIDEO_FORMAT_xRGB_210LE, PIXMAN_x2r10g10b10, PIXMAN_x2r10g10b10},
    {SPA_VIDEO_FORMAT_xBGR_210LE, PIXMAN_x2b10g10r10, PIXMAN_x2b10g10r10}};

/* Older SPA headers lack SPA_VIDEO_TRANSFER_SMPTE2084 and SPA_VIDEO_TRANSFER_ARIB_STD_B67. */
constexpr uint32_t TRANSFER_PQ = 14;
constexpr uint32_t TRANSFER_HLG = 15;

static const txf_rect max_bounds = {0, 0, TXF_MAX_SIZE, TXF_MAX_SIZE};

uint32_t pipewire_get_format(size_t index)
{
    return formats[index].spa_format;
}

/* Returns 0 if `spa_format` is not supported. */
static pixman_format_code_t to_pixman_format(uint32_t spa_format, bool with_alpha)
{
    for (size_t i = 0; i < PIPEWIRE_FORMAT_COUNT; i++) {
        if (formats[i].spa_format == spa_format)
            return with_alpha ? formats[i].with_alpha : formats[i].opaque;
    }
    return 0;
}

/* Reads the spa_meta_bitmap at `offset` in `meta`. Returns null if it is empty or invalid. */
static pixman_image_t *create_cursor_view(const struct spa_meta *meta, size_t offset)
{
    struct spa_meta_bitmap bitmap;
    memcpy(&bitmap, (uint8_t *)meta->data + offset, sizeof bitmap);
    offset += bitmap.offset;
    if (bitmap.offset < sizeof bitmap || offset >= meta->size)
        return nullptr;
    pixman_image_t *shape = nullptr;
    pixel_rows rows = {(uint8_t *)meta->data + offset, meta->size - offset, bitmap.stride,
                       bitmap.size, to_pixman_format(bitmap.format, true)};
    return rows.format && pipewire_create_view(&rows, &shape, nullptr) == TXF_OK ? shape : nullptr;
}

static void read_cursor_metadata(struct spa_buffer *buffer, capture_cursor *cursor)
{
    const struct spa_meta *meta = spa_buffer_find_meta(buffer, SPA_META_Cursor);
    const struct spa_meta_cursor *cursor_meta =
        FIND_META(buffer, SPA_META_Cursor, struct spa_meta_cursor);
    if (!cursor_meta)
        return;
    /* Mutter and KWin send an ID of 0 while the cursor is hidden or elsewhere. They do not send
     * the shape again when it returns. */
    if (cursor_meta->id == 0) {
        cursor->x = cursor->y = INT16_MIN;
        return;
    }
    cursor->x = SPA_CLAMP(cursor_meta->position.x, INT16_MIN, INT16_MAX);
    cursor->y = SPA_CLAMP(cursor_meta->position.y, INT16_MIN, INT16_MAX);
    size_t offset = cursor_meta->bitmap_offset;
    if (offset < sizeof *cursor_meta || offset + sizeof(struct spa_meta_bitmap) > meta->size)
        return;
    pixman_image_t *shape = create_cursor_view(meta, offset);
    capture_cursor_set_shape(cursor, shape, SPA_CLAMP(cursor_meta->hotspot.x, INT16_MIN, INT16_MAX),
                             SPA_CLAMP(cursor_meta->hotspot.y, INT16_MIN, INT16_MAX));
    if (shape)
        pixman_image_unref(shape);
}

/* Returns whether the damage is known. An empty list carries no information, and a full list may
 * be truncated. */
static bool read_damage_metadata(struct spa_buffer *buffer, rect_list *damage)
{
    const struct spa_meta *meta = spa_buffer_find_meta(buffer, SPA_META_VideoDamage);
    const struct spa_meta_region *rects = meta ? meta->data : nullptr;
    for (size_t i = 0; rects && i < meta->size / sizeof *rects; i++) {
        struct spa_region rect = rects[i].region;
        if (!rect.size.width || !rect.size.height)
            return i > 0;
        rect_list_add(damage, rect_clip(rect.position.x, rect.position.y, rect.size.width,
                                        rect.size.height, max_bounds));
    }
    return false;
}

bool pipewire_buffer_read_metadata(struct spa_buffer *buffer, pending_update *pending)
{
    const struct spa_meta_header *header =
        FIND_META(buffer, SPA_META_Header, struct spa_meta_header);
    if (header && (header->flags & SPA_META_HEADER_FLAG_CORRUPTED)) {
        pending->has_lost_damage = true;
        return false;
    }
    read_cursor_metadata(buffer, &pending->cursor);
    if (header) {
        /* A gap in the sequence means that a buffer was dropped, with its damage. */
        pending->has_lost_damage |=
            header->seq > pending->sequence + 1 || (header->flags & SPA_META_HEADER_FLAG_DISCONT);
        pending->sequence = header->seq;
    }
    if (buffer->n_datas == 0 || buffer->datas->chunk->size == 0)
        return false;
    /* Under a valid header, this flag is how KWin marks a buffer that only moves the cursor. */
    if ((uint32_t)buffer->datas->chunk->flags & SPA_CHUNK_FLAG_CORRUPTED) {
        pending->has_lost_damage |= !header;
        return false;
    }
    pending->damage_is_unknown |=
        pending->has_lost_damage || !read_damage_metadata(buffer, &pending->damage);
    pending->has_lost_damage = false;
    return true;
}

txf_result pipewire_buffer_get_frame(struct pw_buffer *buffer,
                                     const struct spa_video_info_raw *video, pipewire_frame *frame,
                                     txf_error *error)
{
    const struct spa_meta_region *crop =
        FIND_META(buffer->buffer, SPA_META_VideoCrop, struct spa_meta_region);
    const struct spa_meta_videotransform *transform =
        FIND_META(buffer->buffer, SPA_META_VideoTransform, struct spa_meta_videotransform);
    *frame = (pipewire_frame){
        .rows = {.size = video->size, .format = to_pixman_format(video->format, false)},
        .crop = {0, 0, video->size.width, video->size.height},
        .transform = transform ? transform->transform : 0};
    if (!frame->rows.format)
        return TXF_FAIL(error, TXF_ERROR_DRIVER,
                        "the desktop sends SPA video format %u, which was not requested",
                        video->format);
    if (video->transfer_function == TRANSFER_PQ || video->transfer_function == TRANSFER_HLG)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "the desktop offers only HDR frames (%s), and capture requires SDR",
                        video->transfer_function == TRANSFER_PQ ? "PQ" : "HLG");
    if (crop && spa_meta_region_is_valid(crop))
        frame->crop = rect_clip(crop->region.position.x, crop->region.position.y,
                                crop->region.size.width, crop->region.size.height, frame->crop);
    return pipewire_map_buffer(buffer, &frame->rows, error);
}
