#include "compositor.h"

#include "buffer_memory.h"

#include <pipewire/pipewire.h>
#include <spa/param/video/format-utils.h>

constexpr int MAX_BUFFER_COUNT = 16;
constexpr uint32_t TRANSFER_PQ = 14; /* SPA_VIDEO_TRANSFER_SMPTE2084 */
constexpr int CURSOR_SIZE = 8;
constexpr int CURSOR_META_SIZE = sizeof(struct spa_meta_cursor) + sizeof(struct spa_meta_bitmap) +
                                 sizeof(uint32_t[CURSOR_SIZE][CURSOR_SIZE]);

typedef enum buffer_content {
    CONTENT_FRAME,
    CONTENT_CORRUPT_FRAME,
    CONTENT_MUTTER_CURSOR,
    CONTENT_KWIN_CURSOR
} buffer_content;

static struct pw_thread_loop *loop;
static struct pw_stream *stream;
static uint32_t pixels[MAX_FRAME_SIZE][MAX_FRAME_SIZE];
static struct spa_rectangle size = {96, 64};
static struct spa_point cursor_position = {-99, -99};
static struct spa_video_info_raw video;
static struct spa_buffer *buffers[MAX_BUFFER_COUNT];
static size_t buffer_count;
static uint64_t sequence, cycle_count;
static int cycle_timeout_ticks; /* This is 0 unless a cycle of the graph is running. */
static bool is_cursor_shape_sent, is_cursor_hidden;

static const char *get_setting(const char *name, const char *default_value)
{
    const char *value = getenv(name);
    return value ? value : default_value;
}

static void write_cursor_metadata(struct spa_meta_cursor *cursor)
{
    *cursor = (struct spa_meta_cursor){
        .id = !is_cursor_hidden, .position = cursor_position, .hotspot = {2, 3}};
    if (is_cursor_shape_sent)
        return;
    is_cursor_shape_sent = true;
    cursor->bitmap_offset = sizeof *cursor;
    struct spa_meta_bitmap *bitmap = (void *)(cursor + 1);
    *bitmap = (struct spa_meta_bitmap){
        SPA_VIDEO_FORMAT_RGBA, {CURSOR_SIZE, CURSOR_SIZE}, 4 * CURSOR_SIZE, sizeof *bitmap};
    /* The top half is red, and the bottom half is transparent. */
    for (int i = 0; i < CURSOR_SIZE * CURSOR_SIZE; i++)
        ((uint32_t *)(bitmap + 1))[i] = i < CURSOR_SIZE * CURSOR_SIZE / 2 ? 0xFF0000FF : 0;
}

static uint32_t encode_pixel(uint32_t colour)
{
    if (video.format == SPA_VIDEO_FORMAT_BGRx)
        return colour;
    uint32_t pixel = 0;
    for (int i = 0; i < 3; i++) {
        uint32_t level = (colour >> 8 * i & 255) * 1023 / 255;
        /* This is not the PQ curve, but it also differs from sRGB. */
        pixel |= (video.transfer_function == TRANSFER_PQ ? level / 2 : level) << 10 * i;
    }
    return pixel;
}

/* Returns false if no buffer is free. A buffer whose pixels are not valid is filled with a pattern
 * that the consumer must not show. */
static bool try_send_buffer(buffer_content content, struct spa_region damage)
{
    static uint32_t encoded_pixels[MAX_FRAME_SIZE][MAX_FRAME_SIZE];
    struct pw_buffer *stream_buffer = pw_stream_dequeue_buffer(stream);
    if (!stream_buffer)
        return false;
    struct spa_buffer *buffer = stream_buffer->buffer;
    struct spa_meta_header *header =
        spa_buffer_find_meta_data(buffer, SPA_META_Header, sizeof *header);
    struct spa_region *regions =
        spa_buffer_find_meta_data(buffer, SPA_META_VideoDamage, 2 * sizeof *regions);
    *header = (struct spa_meta_header){
        .flags = content == CONTENT_CORRUPT_FRAME ? SPA_META_HEADER_FLAG_CORRUPTED : 0,
        .seq = ++sequence};
    regions[0] = damage;
    regions[1] = (struct spa_region){};
    write_cursor_metadata(spa_buffer_find_meta_data(buffer, SPA_META_Cursor, CURSOR_META_SIZE));
    for (size_t y = 0; y < video.size.height; y++) {
        for (size_t x = 0; x < video.size.width; x++)
            encoded_pixels[y][x] =
                content == CONTENT_FRAME ? encode_pixel(pixels[y][x]) : 0x77777777;
    }
    memory_write_frame(buffer->datas, encoded_pixels, video.size);
    if (content != CONTENT_FRAME)
        buffer->datas->chunk->flags = SPA_CHUNK_FLAG_CORRUPTED;
    if (content == CONTENT_MUTTER_CURSOR)
        buffer->datas->chunk->size = 0;
    pw_stream_queue_buffer(stream, stream_buffer);
    return true;
}

static bool is_streaming(void)
{
    return pw_stream_get_state(stream, nullptr) == PW_STREAM_STATE_STREAMING;
}

/* Waits for the delivery too. PipeWire recycles a buffer before the consumer marks it as busy, so
 * a producer that ran ahead of the graph could overwrite it. */
static void send_buffer(buffer_content content, struct spa_region damage)
{
    while (is_streaming() && !try_send_buffer(content, damage))
        pw_thread_loop_wait(loop);
    for (uint64_t last_cycle = cycle_count + 2; is_streaming() && cycle_count < last_cycle;)
        pw_thread_loop_wait(loop);
}

static bool is_any_buffer_held(void)
{
    for (size_t i = 0; i < buffer_count; i++) {
        struct spa_meta_busy *busy =
            spa_buffer_find_meta_data(buffers[i], SPA_META_Busy, sizeof *busy);
        if (__atomic_load_n(&busy->count, __ATOMIC_SEQ_CST) > 0)
            return true;
    }
    return false;
}

static void on_buffer_added(void *, struct pw_buffer *buffer)
{
    memory_allocate(buffer->buffer->datas);
    buffers[buffer_count++] = buffer->buffer;
}

/* PipeWire always removes all buffers together. */
static void on_buffer_removed(void *, struct pw_buffer *buffer)
{
    memory_free(buffer->buffer->datas);
    buffer_count = 0;
}

static void on_state_changed(void *, enum pw_stream_state, enum pw_stream_state, const char *)
{
    is_cursor_shape_sent = false;
    cycle_timeout_ticks = 0;
    pw_thread_loop_signal(loop, false);
}

static const struct spa_pod *build_meta_param(struct spa_pod_builder *builder, uint32_t type,
                                              int size_bytes)
{
    return spa_pod_builder_add_object(builder, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta,
                                      SPA_PARAM_META_type, SPA_POD_Id(type), SPA_PARAM_META_size,
                                      SPA_POD_Int(size_bytes));
}

static void on_param_changed(void *, uint32_t id, const struct spa_pod *format)
{
    int default_count = 0;
    int min_count = 0;
    int max_count = 0;
    /* NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion) */
    sscanf(get_setting("FAKE_BUFFERS", "3 2 4"), "%d %d %d", &default_count, &min_count,
           &max_count);
    uint8_t pod_storage[1024];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(pod_storage, sizeof pod_storage);
    const struct spa_pod *params[] = {
        spa_pod_builder_add_object(
            &builder, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers, SPA_PARAM_BUFFERS_buffers,
            SPA_POD_CHOICE_RANGE_Int(default_count, min_count, max_count), SPA_PARAM_BUFFERS_blocks,
            SPA_POD_Int(1), SPA_PARAM_BUFFERS_size, SPA_POD_Int(DEFAULT_BUFFER_SIZE),
            SPA_PARAM_BUFFERS_stride, SPA_POD_Int(DEFAULT_STRIDE)),
        build_meta_param(&builder, SPA_META_Header, sizeof(struct spa_meta_header)),
        build_meta_param(&builder, SPA_META_VideoDamage, 4 * sizeof(struct spa_region)),
        build_meta_param(&builder, SPA_META_Cursor, CURSOR_META_SIZE)};
    if (id != SPA_PARAM_Format || !format)
        return;
    video = (struct spa_video_info_raw){};
    spa_format_video_raw_parse(format, &video);
    is_cursor_shape_sent = false;
    pw_stream_update_params(stream, params, SPA_N_ELEMENTS(params));
}

static void offer_formats(void)
{
    uint8_t pod_storage[1024];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(pod_storage, sizeof pod_storage);
    const struct spa_pod *formats[3];
    uint32_t format_count = 0;
    for (const char *names = get_setting("FAKE_FORMATS", "8-bit"); names;
         names = strchr(names, ' ')) {
        names += *names == ' ';
        formats[format_count++] = spa_pod_builder_add_object(
            &builder, SPA_TYPE_OBJECT_Format, SPA_PARAM_EnumFormat, SPA_FORMAT_mediaType,
            SPA_POD_Id(SPA_MEDIA_TYPE_video), SPA_FORMAT_mediaSubtype,
            SPA_POD_Id(SPA_MEDIA_SUBTYPE_raw), SPA_FORMAT_VIDEO_format,
            SPA_POD_Id(*names == '8' ? SPA_VIDEO_FORMAT_BGRx : SPA_VIDEO_FORMAT_xRGB_210LE),
            SPA_FORMAT_VIDEO_size, SPA_POD_Rectangle(&size), SPA_FORMAT_VIDEO_framerate,
            SPA_POD_Fraction(&SPA_FRACTION(0, 1)), SPA_FORMAT_VIDEO_transferFunction,
            SPA_POD_Id(*names == 'p' ? TRANSFER_PQ : SPA_VIDEO_TRANSFER_SRGB));
    }
    pw_stream_update_params(stream, formats, format_count);
}

/* A buffer is delivered only when the graph runs, and each cycle delivers only one. A cycle
 * that started before the last had ended could lose one. */
static void on_timer(void *, uint64_t)
{
    pw_thread_loop_signal(loop, false);
    if (cycle_timeout_ticks > 0)
        cycle_timeout_ticks--;
    if (!is_streaming() || cycle_timeout_ticks > 0)
        return;
    if (!is_cursor_shape_sent) /* The consumer is new, or has new buffers. */
        try_send_buffer(CONTENT_FRAME, (struct spa_region){.size = size});
    cycle_timeout_ticks = 200;
    pw_stream_trigger_process(stream);
}

static void on_cycle_done(void *)
{
    cycle_timeout_ticks = 0;
    cycle_count++;
}

uint32_t compositor_start(void)
{
    static const struct pw_stream_events events = {
        PW_VERSION_STREAM_EVENTS,           .state_changed = on_state_changed,
        .param_changed = on_param_changed,  .add_buffer = on_buffer_added,
        .remove_buffer = on_buffer_removed, .trigger_done = on_cycle_done};
    pw_init(nullptr, nullptr);
    loop = pw_thread_loop_new("compositor", nullptr);
    stream = pw_stream_new_simple(pw_thread_loop_get_loop(loop), "compositor",
                                  pw_properties_new(PW_KEY_MEDIA_CLASS, "Video/Source", nullptr),
                                  &events, nullptr);
    pw_stream_connect(stream, PW_DIRECTION_OUTPUT, PW_ID_ANY,
                      PW_STREAM_FLAG_DRIVER | (memory_init() ? PW_STREAM_FLAG_ALLOC_BUFFERS
                                                             : PW_STREAM_FLAG_MAP_BUFFERS),
                      nullptr, 0);
    offer_formats();
    struct timespec interval = {.tv_nsec = 5000000};
    struct pw_loop *event_loop = pw_thread_loop_get_loop(loop);
    pw_loop_update_timer(event_loop, pw_loop_add_timer(event_loop, on_timer, nullptr), &interval,
                         &interval, false);
    pw_thread_loop_start(loop);
    pw_thread_loop_lock(loop);
    while (pw_stream_get_state(stream, nullptr) == PW_STREAM_STATE_CONNECTING)
        pw_thread_loop_wait(loop);
    uint32_t node_id = pw_stream_get_node_id(stream);
    pw_thread_loop_unlock(loop);
    return node_id;
}

void compositor_execute(const char *command)
{
    char name[32] = "";
    int name_length = 0;
    uint32_t colour = 0;
    struct spa_region rect = {};
    pw_thread_loop_lock(loop);
    /* The tests send only numbers that are in range.
     * NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion) */
    sscanf(command, "%31s%n", name, &name_length);
    const char *arguments = command + name_length;
    if (strcmp(name, "fill") == 0 || strcmp(name, "draw") == 0) {
        sscanf(arguments, "%x %d %d %u %u", &colour, &rect.position.x, &rect.position.y,
               &rect.size.width, &rect.size.height);
        for (uint32_t i = 0; i < rect.size.width * rect.size.height; i++)
            pixels[(uint32_t)rect.position.y + i / rect.size.width]
                  [(uint32_t)rect.position.x + i % rect.size.width] = colour;
        if (strcmp(name, "fill") == 0)
            send_buffer(CONTENT_FRAME, rect);
    } else if (strcmp(name, "cursor") == 0 || strcmp(name, "kwin-cursor") == 0) {
        if (sscanf(arguments, "%d %d", &cursor_position.x, &cursor_position.y) == 2)
            is_cursor_hidden = false;
        send_buffer(strcmp(name, "cursor") == 0 ? CONTENT_MUTTER_CURSOR : CONTENT_KWIN_CURSOR,
                    rect);
    } else if (strcmp(name, "hide") == 0) {
        is_cursor_hidden = true;
    } else if (strcmp(name, "corrupt") == 0) {
        send_buffer(CONTENT_CORRUPT_FRAME, (struct spa_region){.size = size});
    } else if (strcmp(name, "size") == 0) {
        sscanf(arguments, "%u %u", &size.width, &size.height);
        offer_formats();
    } else if (strcmp(name, "drain") == 0) {
        while (is_any_buffer_held())
            pw_thread_loop_wait(loop);
    } else if (strcmp(name, "sync") == 0) {
        printf("synced %zu\n", buffer_count);
    } else {
        abort();
    }
    /* NOLINTEND(bugprone-unchecked-string-to-number-conversion) */
    pw_thread_loop_unlock(loop);
}
