/* Captures a monitor with Desktop Duplication: draws its damage upright, with the cursor. */
#include "capture/dxgi/texture.h"
#include "os/clock.h"
#include "util/arithmetic.h"
#include "winsys/monitors_win32.h"

#include <string.h>
#include <texferry/d3d11.h>

/* Frames are polled, because a wait inside DXGI blocks all other threads that use the device. */
constexpr uint64_t POLL_INTERVAL_NS = 2 * TXF_NS_PER_MS;
/* A caller with this much time left can wait for the desktop's next refresh. */
constexpr uint64_t MIN_WAIT_NS = 20 * TXF_NS_PER_MS;

typedef struct dxgi_source {
    capture_source base;
    capture_texture *texture;
    bool stays_on_gpu; /* if true, the capture owns `texture` */
    dxgi_subscriber subscriber;
} dxgi_source;

static txf_result check_status(const dxgi_source *source, HRESULT status, const char *call,
                               txf_error *error)
{
    if (status == E_ACCESSDENIED)
        return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST, "Windows is showing its secure desktop");
    if (status == DXGI_ERROR_SESSION_DISCONNECTED)
        return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST, "the session is disconnected");
    /* After access is lost, calls may also return DXGI_ERROR_INVALID_CALL. */
    if (status == DXGI_ERROR_ACCESS_LOST || status == DXGI_ERROR_INVALID_CALL ||
        status == DXGI_ERROR_MODE_CHANGE_IN_PROGRESS)
        return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST, "the desktop or its mode is changing");
    /* Drivers also report lost access with undocumented codes, and a new duplication may
     * succeed. */
    if (FAILED(status) && status != E_OUTOFMEMORY && source->base.capture->has_delivered)
        return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST, "%s failed with 0x%08lX", call,
                        (unsigned long)status);
    return txf_com_check(status, call, error);
}

/* A failure after the first frame is temporary: for example, it lasts until an application
 * leaves full-screen mode. */
static txf_result get_unavailable_code(const dxgi_source *source)
{
    return source->base.capture->has_delivered ? TXF_ERROR_DEVICE_LOST : TXF_ERROR_UNSUPPORTED;
}

static txf_result open_texture(dxgi_source *source, IDXGIAdapter *adapter, txf_error *error)
{
    txf_capture *capture = source->base.capture;
    txf_error texture_error;
    source->texture = capture->texture;
    if (!source->texture &&
        dxgi_texture_open(adapter, &source->texture, &texture_error) != TXF_OK) {
        texture_error.code = get_unavailable_code(source);
        return txf_forward_error(error, &texture_error);
    }
    source->stays_on_gpu = capture->desc.start == TXF_CAPTURE_ON_GPU;
    if (source->stays_on_gpu)
        capture->texture = source->texture;
    DXGI_ADAPTER_DESC desc;
    COM_TRY(IDXGIAdapter_GetDesc, adapter, &desc);
    if (memcmp(&desc.AdapterLuid,
               &txf_device_get_info(capture_texture_get_device(source->texture))->luid,
               sizeof desc.AdapterLuid) != 0)
        return TXF_FAIL(error, TXF_ERROR_DRIVER,
                        "the monitor has moved to another GPU; open the capture again");
    return TXF_OK;
}

static txf_result subscribe_to_output(dxgi_source *source, const dxgi_output *output,
                                      txf_error *error)
{
    TXF_TRY(open_texture(source, output->adapter, error));
    source->subscriber.shows_cursor = !source->base.capture->desc.hide_cursor;
    dxgi_lock_duplicators();
    dxgi_status subscribed = dxgi_subscribe(
        &source->subscriber, output, txf_d3d11_device(capture_texture_get_device(source->texture)));
    dxgi_unlock_duplicators();
    HRESULT status = subscribed.code;
    if (status == E_INVALIDARG)
        return TXF_FAIL(error, get_unavailable_code(source),
                        "other code in this process is already duplicating the monitor");
    if (status == DXGI_ERROR_NOT_CURRENTLY_AVAILABLE)
        return TXF_FAIL(error, get_unavailable_code(source),
                        "too many programs are duplicating the desktop");
    if (status == DXGI_ERROR_UNSUPPORTED)
        return TXF_FAIL(error, get_unavailable_code(source),
                        "DuplicateOutput does not support this display mode or GPU; on a laptop, "
                        "run this program on the integrated GPU");
    if (status == E_NOTIMPL || status == E_NOINTERFACE)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "this system does not implement DuplicateOutput");
    return check_status(source, status, subscribed.call, error);
}

static txf_result open_source(capture_source *base, txf_error *error)
{
    dxgi_source *source = (dxgi_source *)base;
    HMONITOR monitor = nullptr;
    dxgi_output output = {};
    TXF_TRY(monitor_find(base->capture->desc.monitor, &monitor, &(RECT){}, error));
    txf_result result = dxgi_output_open(&output, monitor)
                            ? subscribe_to_output(source, &output, error)
                            : TXF_FAIL(error, get_unavailable_code(source),
                                       "no DXGI adapter is connected to the monitor");
    dxgi_output_close(&output);
    return result;
}

static dxgi_draw_params get_draw_params(const dxgi_desktop *desktop, txf_rect crop,
                                        bool shows_cursor)
{
    dxgi_draw_params params = {.transform = desktop->transform,
                               .white_level = desktop->white_level};
    dxgi_transform *transform = &params.transform;
    LONG x = (LONG)crop.x;
    LONG y = (LONG)crop.y;
    transform->origin.x += x * transform->x_step.x + y * transform->y_step.x;
    transform->origin.y += x * transform->x_step.y + y * transform->y_step.y;
    if (shows_cursor && dxgi_get_cursor_rect(desktop).width) {
        POINT cursor_position = desktop->cursor.position.Position;
        params.cursor_origin = (POINT){cursor_position.x - x, cursor_position.y - y};
        params.cursor_width = desktop->cursor.width;
        params.cursor_height = desktop->cursor.height;
    }
    return params;
}

/* Polls the desktop, draws its damage to the texture, and adds that to `drawn_rects`. */
static txf_result update_texture(dxgi_source *source, bool will_wait, rect_list *drawn_rects,
                                 txf_error *error)
{
    txf_capture *capture = source->base.capture;
    dxgi_subscriber *subscriber = &source->subscriber;
    dxgi_status status = dxgi_poll_desktop(subscriber, will_wait);
    TXF_TRY(check_status(source, status.code, status.call, error));
    const dxgi_desktop *desktop = dxgi_get_desktop(subscriber);
    if (!desktop || subscriber->damage.count == 0)
        return TXF_OK;
    txf_rect crop;
    TXF_TRY(resolve_capture_region(capture->desc.region, desktop->bounds.width,
                                   desktop->bounds.height, &crop, error));
    TXF_TRY(dxgi_texture_resize(source->texture, crop.width, crop.height, error));
    TXF_TRY(capture_buffer_resize(&capture->output, crop.width, crop.height, !source->stays_on_gpu,
                                  error));
    dxgi_draw_params params = get_draw_params(desktop, crop, subscriber->shows_cursor);
    while (subscriber->damage.count > 0) {
        txf_rect rect = subscriber->damage.rects[--subscriber->damage.count];
        params.rect = rect_clip((int64_t)rect.x - crop.x, (int64_t)rect.y - crop.y, rect.width,
                                rect.height, capture->output.bounds);
        if (params.rect.width)
            dxgi_texture_draw(source->texture, &params, desktop);
        rect_list_add(drawn_rects, params.rect);
    }
    return TXF_OK;
}

static txf_result update_source(capture_source *base, uint64_t deadline, txf_error *error)
{
    dxgi_source *source = (dxgi_source *)base;
    capture_buffer *output = &base->capture->output;
    rect_list drawn_rects = {};
    uint64_t remaining_ns = txf_get_remaining_ns(deadline);
    dxgi_lock_duplicators();
    txf_result result = update_texture(source, remaining_ns >= MIN_WAIT_NS, &drawn_rects, error);
    dxgi_unlock_duplicators();
    TXF_TRY(result);
    if (drawn_rects.count == 0)
        txf_sleep_ns(TXF_MIN(remaining_ns, POLL_INTERVAL_NS));
    for (size_t i = 0; i < drawn_rects.count; i++) {
        txf_rect rect = drawn_rects.rects[i];
        rect_list_add(&output->damage, rect);
        if (!source->stays_on_gpu)
            TXF_TRY(txf_copy(output->pixels.image, capture_texture_get_image(source->texture),
                             &(txf_copy_options){rect, rect.x, .y = rect.y}, error));
    }
    return TXF_OK;
}

static void close_source(capture_source *base)
{
    dxgi_source *source = (dxgi_source *)base;
    dxgi_lock_duplicators();
    dxgi_unsubscribe(&source->subscriber);
    dxgi_unlock_duplicators();
    if (!source->stays_on_gpu)
        capture_texture_close(source->texture);
}

const capture_backend txf_dxgi_capture_backend = {sizeof(dxgi_source), open_source, update_source,
                                                  close_source};
