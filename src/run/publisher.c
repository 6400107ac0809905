#include "run/publisher.h"

#include "run/share_name.h"
#include "util/error.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

/* A stalled receiver of the share must not stop the application. */
constexpr uint32_t RECEIVER_TIMEOUT_MS = 2000;

static pthread_rwlock_t publishers_lock = PTHREAD_RWLOCK_INITIALIZER;
static window_publisher *publishers;

void publisher_init(window_publisher *publisher, const publisher_desc *desc)
{
    pthread_rwlock_wrlock(&publishers_lock);
    *publisher = (window_publisher){.desc = *desc, .next = publishers};
    publishers = publisher;
    pthread_rwlock_unlock(&publishers_lock);
}

void publisher_destroy(window_publisher *publisher)
{
    pthread_rwlock_wrlock(&publishers_lock);
    window_publisher **link = &publishers;
    while (*link != publisher)
        link = &(*link)->next;
    *link = publisher->next;
    pthread_rwlock_unlock(&publishers_lock);
    publisher_close_stream(publisher);
    viewer_stop(&publisher->session.viewer);
}

/* A window keeps its viewer, and so its share name and statistics, from one surface to the next. */
static void inherit_session(window_publisher *publisher)
{
    for (window_publisher *other = publishers; other; other = other->next) {
        if (other->desc.window_id == publisher->desc.window_id &&
            other->desc.connection == publisher->desc.connection && !other->is_active &&
            other->session.window_number) {
            publisher_close_stream(other);
            publisher->session = other->session;
            other->session = (window_session){};
            return;
        }
    }
}

static bool is_window_number_used(unsigned window_number)
{
    for (const window_publisher *other = publishers; other; other = other->next) {
        if (other->session.window_number == window_number)
            return true;
    }
    return false;
}

/* A new session gets the lowest number that no other window has, in this process or in another of
 * the application's. */
static void assign_session(window_publisher *publisher)
{
    static pthread_mutex_t session_mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&session_mutex);
    pthread_rwlock_rdlock(&publishers_lock);
    inherit_session(publisher);
    for (unsigned number = 1; !publisher->session.window_number; number++) {
        window_session candidate = {.window_number = number};
        format_share_name(number, candidate.share_name, sizeof candidate.share_name);
        if (!is_window_number_used(number) && !is_share_published(candidate.share_name))
            publisher->session = candidate;
    }
    pthread_rwlock_unlock(&publishers_lock);
    pthread_mutex_unlock(&session_mutex);
}

txf_result publisher_start_viewer(window_publisher *publisher, viewer_command present_mode,
                                  const char *display_name, const char *gpu_uuid, txf_error *error)
{
    window_session *session = &publisher->session;
    if (!session->window_number)
        assign_session(publisher);
    if (viewer_has_exited(&session->viewer))
        viewer_stop(&session->viewer);
    else if (session->viewer.present_mode == present_mode)
        return TXF_OK;
    publisher_close_stream(publisher);
    viewer_arguments arguments = {.display_name = display_name,
                                  .window_id = publisher->desc.window_id,
                                  .window_number = session->window_number,
                                  .share_name = session->share_name,
                                  .gpu_uuid = gpu_uuid};
    if (!session->viewer.owner_pid)
        TXF_TRY(viewer_start(&session->viewer, &arguments, error));
    return viewer_set_present_mode(&session->viewer, present_mode, error);
}

txf_result publisher_check_viewer(window_publisher *publisher, txf_error *error)
{
    if (!viewer_has_exited(&publisher->session.viewer))
        return TXF_OK;
    viewer_stop(&publisher->session.viewer);
    return TXF_FAIL(error, TXF_ERROR_DRIVER, "the viewer of window 0x%x has exited",
                    publisher->desc.window_id);
}

void publisher_set_active(window_publisher *publisher, bool is_active)
{
    publisher->is_active = is_active;
    if (!is_active)
        viewer_send_command(&publisher->session.viewer, VIEWER_HIDE);
}

txf_result publisher_open_stream(window_publisher *publisher, txf_device *device, txf_error *error)
{
    /* With a depth of 1, FIFO adds no more latency than a driver's swapchain would. */
    txf_stream_desc desc = {.from = device,
                            .share = publisher->session.share_name,
                            .depth = 1,
                            .receiver_timeout_ms = RECEIVER_TIMEOUT_MS};
    if (publisher->session.viewer.present_mode != VIEWER_MODE_FIFO)
        desc.delivery = TXF_DELIVER_NEWEST;
    publisher->device = device;
    publisher->stream = txf_stream_open(&desc, error);
    publisher->reported_drop_count = 0;
    return publisher->stream ? TXF_OK : error->code;
}

static uint64_t get_drop_count(const window_publisher *publisher)
{
    return publisher->stream ? txf_stream_get_stats(publisher->stream).dropped : 0;
}

static void report_dropped_frames(window_publisher *publisher)
{
    uint64_t drop_count = get_drop_count(publisher);
    if (drop_count > publisher->reported_drop_count)
        fprintf(stderr,
                "texferry: a receiver of \"%s\" is too slow for the program; frames skipped for it "
                "so far: %" PRIu64 "\n",
                publisher->session.share_name, drop_count);
    publisher->reported_drop_count = drop_count;
}

void publisher_close_stream(window_publisher *publisher)
{
    report_dropped_frames(publisher);
    txf_stream_close(publisher->stream);
    publisher->desc.release_images(publisher->desc.user);
    txf_device_close(publisher->device);
    publisher->stream = nullptr;
    publisher->device = nullptr;
}

txf_result publisher_send_frame(window_publisher *publisher, txf_image *image, txf_error *error)
{
    /* The receiver timeout and the device's stall timeout bound this wait. */
    TXF_TRY(txf_stream_send(publisher->stream, image, nullptr, UINT32_MAX, error));
    if (publisher->reported_drop_count == 0)
        report_dropped_frames(publisher);
    return TXF_OK;
}

/* This lets the viewers write their reports before an application that destroys nothing exits. */
[[gnu::destructor]] static void stop_all_viewers(void)
{
    pthread_rwlock_rdlock(&publishers_lock);
    for (window_publisher *publisher = publishers; publisher; publisher = publisher->next) {
        report_dropped_frames(publisher);
        viewer_stop(&publisher->session.viewer);
    }
    pthread_rwlock_unlock(&publishers_lock);
}
