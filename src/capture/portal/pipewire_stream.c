#include "capture/portal/pipewire_stream.h"

#include "capture/portal/pipewire_frame.h"
#include "os/thread.h"
#include "util/arithmetic.h"

#include <pipewire/pipewire.h>
#include <poll.h>
#include <spa/param/video/format-utils.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define CURSOR_META_SIZE(width)                                                                    \
    (int)(sizeof(struct spa_meta_cursor) + sizeof(struct spa_meta_bitmap) + 4 * (width) * (width))

/* One is being read, one is the newest, one is arriving, and the producer can fill the last. */
constexpr int PREFERRED_BUFFER_COUNT = 4;
constexpr uint64_t FIRST_FRAME_TIMEOUT_NS = 10'000 * TXF_NS_PER_MS;

/* The pixels of `frame` are in `buffer` or in `copy`. If both are null, there is no frame. */
typedef struct unread_frame {
    pipewire_frame frame;
    struct pw_buffer *buffer;
    pixman_image_t *copy;
    uint32_t later_buffer_count; /* the buffers without pixels that have arrived since */
} unread_frame;

struct pipewire_stream {
    struct pw_thread_loop *loop;
    struct pw_context *context;
    struct pw_core *core;
    struct pw_stream *handle;
    struct spa_hook stream_hook, registry_hook;
    struct pw_registry *registry;
    uint32_t node_id;
    int wakeup_fd;
    uint64_t first_frame_deadline;
    frame_writer writer;
    txf_mutex read_mutex; /* The reader holds this while it accesses `read_buffer`. */

    /* The loop's lock protects the following members. */
    struct spa_video_info_raw video;
    uint32_t buffer_count;
    unread_frame newest;
    struct pw_buffer *read_buffer;
    pending_update pending;
    txf_error error;
};

static void mark_stopped(pipewire_stream *stream, const char *reason)
{
    if (stream->error.code == TXF_OK)
        txf_set_error(&stream->error, TXF_ERROR_NOT_FOUND,
                      "the desktop's stream has stopped: %.300s", reason);
    eventfd_write(stream->wakeup_fd, 1);
}

static void on_state_changed(void *user_data, enum pw_stream_state, enum pw_stream_state state,
                             const char *reason)
{
    if (state == PW_STREAM_STATE_ERROR || state == PW_STREAM_STATE_UNCONNECTED)
        mark_stopped(user_data, reason ? reason : "PipeWire has disconnected it");
}

static void on_global_removed(void *user_data, uint32_t id)
{
    if (id == ((pipewire_stream *)user_data)->node_id)
        mark_stopped(user_data, "its source node was removed");
}

static const struct spa_pod *build_meta_param(struct spa_pod_builder *builder, uint32_t meta_id,
                                              int min_size, int preferred_size, int max_size)
{
    return spa_pod_builder_add_object(builder, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta,
                                      SPA_PARAM_META_type, SPA_POD_Id(meta_id), SPA_PARAM_META_size,
                                      SPA_POD_CHOICE_RANGE_Int(preferred_size, min_size, max_size));
}

static const struct spa_pod *build_buffers_param(struct spa_pod_builder *builder, int min_count)
{
    return spa_pod_builder_add_object(
        builder, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers, SPA_PARAM_BUFFERS_buffers,
        SPA_POD_CHOICE_RANGE_Int(PREFERRED_BUFFER_COUNT, min_count, 16), SPA_PARAM_BUFFERS_dataType,
        SPA_POD_CHOICE_FLAGS_Int(1 << SPA_DATA_MemFd | 1 << SPA_DATA_MemPtr));
}

static bool has_unread_frame(const pipewire_stream *stream)
{
    return stream->newest.buffer || stream->newest.copy;
}

static void discard_newest_frame(pipewire_stream *stream)
{
    if (stream->newest.buffer)
        pw_stream_queue_buffer(stream->handle, stream->newest.buffer);
    if (stream->newest.copy)
        pixman_image_unref(stream->newest.copy);
    stream->newest = (unread_frame){};
}

/* Copies the newest frame out of its buffer, which the caller must then queue or forget. */
static void detach_newest_frame(pipewire_stream *stream)
{
    unread_frame *newest = &stream->newest;
    pixel_rows *rows = &newest->frame.rows;
    newest->buffer = nullptr;
    if (pipewire_copy_rows(rows, &newest->copy, &stream->error) != TXF_OK)
        return;
    rows->bytes = (uint8_t *)pixman_image_get_data(newest->copy);
    rows->stride = pixman_image_get_stride(newest->copy);
    rows->capacity = (size_t)rows->stride * rows->size.height;
}

static void on_param_changed(void *user_data, uint32_t id, const struct spa_pod *format)
{
    pipewire_stream *stream = user_data;
    struct spa_video_info_raw video = {};
    if (id != SPA_PARAM_Format || !format || spa_format_video_raw_parse(format, &video) < 0)
        return;
    stream->video = video;
    stream->pending.has_lost_damage = true;

    const int header_size = sizeof(struct spa_meta_header);
    const int region_size = sizeof(struct spa_meta_region);
    const int transform_size = sizeof(struct spa_meta_videotransform);
    uint8_t pod_storage[2048];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(pod_storage, sizeof pod_storage);
    const struct spa_pod *params[] = {
        /* The producer's default count wins within a range, so only a minimum can raise it. */
        build_buffers_param(&builder, PREFERRED_BUFFER_COUNT),
        build_buffers_param(&builder, 2),
        build_meta_param(&builder, SPA_META_Header, header_size, header_size, header_size),
        build_meta_param(&builder, SPA_META_VideoCrop, region_size, region_size, region_size),
        build_meta_param(&builder, SPA_META_VideoTransform, transform_size, transform_size,
                         transform_size),
        build_meta_param(&builder, SPA_META_VideoDamage, region_size, 16 * region_size,
                         64 * region_size),
        build_meta_param(&builder, SPA_META_Cursor, CURSOR_META_SIZE(1), CURSOR_META_SIZE(256),
                         CURSOR_META_SIZE(1024))};
    pw_stream_update_params(stream->handle, params, TXF_COUNT(params));
}

static void on_buffer_added(void *user_data, struct pw_buffer *)
{
    ((pipewire_stream *)user_data)->buffer_count++;
}

static void on_buffer_removed(void *user_data, struct pw_buffer *buffer)
{
    pipewire_stream *stream = user_data;
    if (stream->newest.buffer == buffer)
        detach_newest_frame(stream);
    if (stream->read_buffer == buffer) {
        txf_mutex_lock(&stream->read_mutex);
        stream->read_buffer = nullptr;
        txf_mutex_unlock(&stream->read_mutex);
    }
    pipewire_unmap_buffer(buffer);
    stream->buffer_count--;
}

/* A producer uses its buffers in rotation, and KWin drops an update if the next one is still held.
 * So when cursor updates are about to complete a rotation, an unread frame gives up its buffer. */
static void count_buffer_without_pixels(pipewire_stream *stream)
{
    struct pw_buffer *held_buffer = stream->newest.buffer;
    if (!held_buffer || ++stream->newest.later_buffer_count + 2 < stream->buffer_count)
        return;
    detach_newest_frame(stream);
    pw_stream_queue_buffer(stream->handle, held_buffer);
}

static void on_process(void *user_data)
{
    pipewire_stream *stream = user_data;
    for (struct pw_buffer *buffer;
         (buffer = pw_stream_dequeue_buffer(stream->handle)) != nullptr;) {
        if (!pipewire_buffer_read_metadata(buffer->buffer, &stream->pending)) {
            /* PipeWire recycles buffers in the order of their return, so the older goes first. */
            count_buffer_without_pixels(stream);
            pw_stream_queue_buffer(stream->handle, buffer);
            continue;
        }
        discard_newest_frame(stream);
        stream->newest.buffer = buffer;
        if (pipewire_buffer_get_frame(buffer, &stream->video, &stream->newest.frame,
                                      &stream->error) != TXF_OK)
            discard_newest_frame(stream);
    }
    eventfd_write(stream->wakeup_fd, 1);
}

/* Offers the formats from `first_index` to before `end_index`. No modifiers are listed, so the
 * compositor sends shared memory and not dma-bufs. */
static const struct spa_pod *build_format_param(struct spa_pod_builder *builder, size_t first_index,
                                                size_t end_index)
{
    struct spa_pod_frame object;
    struct spa_pod_frame choice;
    spa_pod_builder_push_object(builder, &object, SPA_TYPE_OBJECT_Format, SPA_PARAM_EnumFormat);
    spa_pod_builder_add(builder, SPA_FORMAT_mediaType, SPA_POD_Id(SPA_MEDIA_TYPE_video),
                        SPA_FORMAT_mediaSubtype, SPA_POD_Id(SPA_MEDIA_SUBTYPE_raw), 0);
    spa_pod_builder_prop(builder, SPA_FORMAT_VIDEO_format, 0);
    spa_pod_builder_push_choice(builder, &choice, SPA_CHOICE_Enum, 0);
    /* The default precedes the alternatives. */
    spa_pod_builder_id(builder, pipewire_get_format(first_index));
    for (size_t i = first_index; i < end_index; i++)
        spa_pod_builder_id(builder, pipewire_get_format(i));
    spa_pod_builder_pop(builder, &choice);
    return spa_pod_builder_pop(builder, &object);
}

static bool connect_stream(pipewire_stream *stream, int socket_fd)
{
    static const struct pw_stream_events stream_events = {
        PW_VERSION_STREAM_EVENTS,           .state_changed = on_state_changed,
        .param_changed = on_param_changed,  .add_buffer = on_buffer_added,
        .remove_buffer = on_buffer_removed, .process = on_process};
    static const struct pw_registry_events registry_events = {PW_VERSION_REGISTRY_EVENTS,
                                                              .global_remove = on_global_removed};
    stream->loop = pw_thread_loop_new("texferry", nullptr);
    if (stream->loop)
        stream->context = pw_context_new(pw_thread_loop_get_loop(stream->loop), nullptr, 0);
    if (!stream->context) {
        close(socket_fd);
        return false;
    }
    stream->core = pw_context_connect_fd(stream->context, socket_fd, nullptr, 0);
    if (!stream->core)
        return false;
    stream->registry = pw_core_get_registry(stream->core, PW_VERSION_REGISTRY, 0);
    stream->handle =
        pw_stream_new(stream->core, "texferry",
                      pw_properties_new(PW_KEY_MEDIA_TYPE, "Video", PW_KEY_MEDIA_CATEGORY,
                                        "Capture", PW_KEY_MEDIA_ROLE, "Screen", nullptr));
    if (!stream->registry || !stream->handle)
        return false;
    pw_proxy_add_object_listener((struct pw_proxy *)stream->registry, &stream->registry_hook,
                                 &registry_events, stream);
    pw_stream_add_listener(stream->handle, &stream->stream_hook, &stream_events, stream);
    uint8_t pod_storage[512];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(pod_storage, sizeof pod_storage);
    /* Within one parameter the producer's order wins, and its 10-bit formats may be HDR. */
    const struct spa_pod *formats[] = {
        build_format_param(&builder, 0, PIPEWIRE_8_BIT_FORMAT_COUNT),
        build_format_param(&builder, PIPEWIRE_8_BIT_FORMAT_COUNT, PIPEWIRE_FORMAT_COUNT)};
    /* Without DONT_RECONNECT, the session manager might connect the stream to a camera. */
    return pw_stream_connect(stream->handle, PW_DIRECTION_INPUT, stream->node_id,
                             PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_DONT_RECONNECT, formats,
                             TXF_COUNT(formats)) >= 0 &&
           pw_thread_loop_start(stream->loop) >= 0;
}

pipewire_stream *pipewire_stream_open(int socket_fd, uint32_t node_id, txf_error *error)
{
    pipewire_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        close(socket_fd);
        (void)TXF_OUT_OF_MEMORY(error);
        return nullptr;
    }
    pw_init(nullptr, nullptr);
    txf_mutex_init(&stream->read_mutex);
    stream->node_id = node_id;
    stream->wakeup_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    stream->first_frame_deadline = txf_now_ns() + FIRST_FRAME_TIMEOUT_NS;
    if (connect_stream(stream, socket_fd) && stream->wakeup_fd >= 0)
        return stream;
    txf_set_error(error, TXF_ERROR_NOT_FOUND, "cannot connect to PipeWire: %s", strerror(errno));
    pipewire_stream_close(stream);
    return nullptr;
}

/* Takes the pending changes, with a reference to the cursor's shape. Damage stays pending until
 * there is a frame to read it from. */
static pending_update take_update(pending_update *pending, bool has_frame)
{
    pending_update update = *pending;
    if (update.cursor.shape)
        pixman_image_ref(update.cursor.shape);
    pending->cursor.shape_changed = false;
    if (has_frame) {
        pending->damage.count = 0;
        pending->damage_is_unknown = false;
    }
    return update;
}

/* The caller holds the loop's lock. It is released during the copy, so that the loop can return
 * other buffers to the producer. */
static txf_result read_newest_frame(pipewire_stream *stream, txf_capture *capture, txf_error *error)
{
    bool has_frame = has_unread_frame(stream);
    unread_frame newest = stream->newest;
    pending_update update = take_update(&stream->pending, has_frame);
    stream->newest = (unread_frame){};
    stream->read_buffer = newest.buffer;
    txf_mutex_lock(&stream->read_mutex);
    pw_thread_loop_unlock(stream->loop);
    txf_result result = frame_writer_write(&stream->writer, capture,
                                           has_frame ? &newest.frame : nullptr, &update, error);
    txf_mutex_unlock(&stream->read_mutex);
    if (newest.copy)
        pixman_image_unref(newest.copy);
    pw_thread_loop_lock(stream->loop);
    /* pixman's reference counts are not atomic. */
    capture_cursor_set_shape(&update.cursor, nullptr, 0, 0);
    if (stream->read_buffer)
        pw_stream_queue_buffer(stream->handle, stream->read_buffer);
    stream->read_buffer = nullptr;
    return result;
}

txf_result pipewire_stream_update(pipewire_stream *stream, txf_capture *capture, uint64_t deadline,
                                  txf_error *error)
{
    poll(&(struct pollfd){stream->wakeup_fd, POLLIN, 0}, 1, txf_get_remaining_ms(deadline));
    pw_thread_loop_lock(stream->loop);
    eventfd_read(stream->wakeup_fd, &(eventfd_t){});
    bool has_frame = has_unread_frame(stream);
    if (!has_frame && stream->writer.source_rect.width == 0 &&
        txf_now_ns() > stream->first_frame_deadline)
        mark_stopped(stream,
                     "no frame arrived within 10 s; is PipeWire's session manager running?");
    txf_result result = !has_frame && stream->error.code != TXF_OK
                            ? txf_forward_error(error, &stream->error)
                            : read_newest_frame(stream, capture, error);
    pw_thread_loop_unlock(stream->loop);
    return result;
}

void pipewire_stream_close(pipewire_stream *stream)
{
    if (!stream)
        return;
    if (stream->loop)
        pw_thread_loop_stop(stream->loop);
    discard_newest_frame(stream);
    if (stream->handle)
        pw_stream_destroy(stream->handle);
    if (stream->registry)
        pw_proxy_destroy((struct pw_proxy *)stream->registry);
    if (stream->core)
        pw_core_disconnect(stream->core);
    if (stream->context)
        pw_context_destroy(stream->context);
    if (stream->loop)
        pw_thread_loop_destroy(stream->loop);
    if (stream->wakeup_fd >= 0)
        close(stream->wakeup_fd);
    capture_cursor_set_shape(&stream->pending.cursor, nullptr, 0, 0);
    txf_mutex_destroy(&stream->read_mutex);
    free(stream);
}
