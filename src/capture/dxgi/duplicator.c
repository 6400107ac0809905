#include "capture/dxgi/duplicator.h"

#include "capture/dxgi/duplication.h"
#include "os/clock.h"
#include "os/thread.h"
#include "util/arithmetic.h"

#include <stdlib.h>
#include <wchar.h>

/* Returns from the enclosing function if `expression`, a dxgi_status, is a failure. */
#define DXGI_TRY(expression)                                                                       \
    do {                                                                                           \
        dxgi_status try_status = (expression);                                                     \
        if (FAILED(try_status.code))                                                               \
            return try_status;                                                                     \
    } while (0)
#define DXGI_CHECK(code, call) DXGI_TRY(((dxgi_status){code, call}))

/* Frames before the first present may be black, so they are withheld for up to this time. */
constexpr uint64_t FIRST_PRESENT_TIMEOUT_NS = 500 * TXF_NS_PER_MS;
/* The user can switch HDR, or change the SDR white level, at any time. */
constexpr uint64_t COLOUR_POLL_INTERVAL_NS = 1000 * TXF_NS_PER_MS;

typedef struct dxgi_duplicator {
    struct dxgi_duplicator *next;
    dxgi_subscriber *subscribers;
    dxgi_status failure;
    dxgi_output output;
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    IDXGIOutputDuplication *duplication;
    DXGI_MODE_ROTATION rotation;
    bool is_hdr, holds_frame, has_presented;
    float hdr_white_level;
    uint64_t first_present_deadline, next_colour_poll_ns;
    void *metadata;
    UINT metadata_capacity;

    /* The surface is copied because each frame must be released, but the area that the cursor
     * uncovers must be redrawn later. */
    ID3D11Texture2D *surface_copy;
    D3D11_TEXTURE2D_DESC surface_desc;
    dxgi_desktop desktop;
} dxgi_duplicator;

static txf_mutex mutex; /* Zero is an unlocked mutex on Windows. */
static dxgi_duplicator *duplicators;

void dxgi_lock_duplicators(void)
{
    txf_mutex_lock(&mutex);
}

void dxgi_unlock_duplicators(void)
{
    txf_mutex_unlock(&mutex);
}

static void add_damage(dxgi_duplicator *duplicator, txf_rect rect, bool is_cursor)
{
    for (dxgi_subscriber *each = duplicator->subscribers; each; each = each->next) {
        if (each->shows_cursor || !is_cursor)
            rect_list_add(&each->damage, rect);
    }
}

static dxgi_status release_frame(dxgi_duplicator *duplicator)
{
    bool held_frame = duplicator->holds_frame;
    duplicator->holds_frame = false;
    return (dxgi_status){held_frame ? IDXGIOutputDuplication_ReleaseFrame(duplicator->duplication)
                                    : S_OK,
                         "ReleaseFrame"};
}

static void stop_duplication(dxgi_duplicator *duplicator)
{
    release_frame(duplicator);
    COM_RELEASE(duplicator->duplication);
    COM_RELEASE(duplicator->desktop.surface);
    COM_RELEASE(duplicator->surface_copy);
    duplicator->has_presented = false;
    duplicator->first_present_deadline = 0;
}

/* An SDR desktop with automatic colour management is also FP16, but drivers differ in whether its
 * values are linear. So FP16 is accepted only for HDR, and otherwise Windows converts. */
static dxgi_status start_duplication(dxgi_duplicator *duplicator)
{
    DXGI_OUTDUPL_DESC desc;
    duplicator->is_hdr = dxgi_is_hdr(duplicator->output.handle);
    DXGI_CHECK(dxgi_duplicate_output(duplicator->output.handle, duplicator->device,
                                     duplicator->is_hdr, &duplicator->duplication),
               "DuplicateOutput");
    IDXGIOutputDuplication_GetDesc(duplicator->duplication, &desc);
    duplicator->rotation = desc.Rotation;
    return (dxgi_status){};
}

/* Releases the duplication at once, so that another can start while some subscribers are idle. */
static dxgi_status record_status(dxgi_duplicator *duplicator, dxgi_status status)
{
    if (FAILED(status.code)) {
        duplicator->failure = status;
        stop_duplication(duplicator);
    }
    return status;
}

static dxgi_status reopen_output(dxgi_duplicator *duplicator, HMONITOR monitor)
{
    dxgi_output_close(&duplicator->output);
    return (dxgi_status){dxgi_output_open(&duplicator->output, monitor) ? S_OK
                                                                        : DXGI_ERROR_ACCESS_LOST,
                         "EnumOutputs"};
}

static dxgi_duplicator *find_duplicator(const dxgi_output *output, const ID3D11Device *device)
{
    for (dxgi_duplicator *each = duplicators; each; each = each->next) {
        if (!each->duplication ||
            wcscmp(each->output.desc.DeviceName, output->desc.DeviceName) != 0)
            continue;
        if (each->device == device)
            return each;
        /* The monitor's GPU has changed or was reset, but no subscriber has polled since. */
        record_status(each, (dxgi_status){DXGI_ERROR_ACCESS_LOST, "AcquireNextFrame"});
    }
    return nullptr;
}

dxgi_status dxgi_subscribe(dxgi_subscriber *subscriber, const dxgi_output *output,
                           ID3D11Device *device)
{
    dxgi_duplicator *existing = find_duplicator(output, device);
    dxgi_duplicator *duplicator = existing ? existing : calloc(1, sizeof *duplicator);
    if (!duplicator)
        return (dxgi_status){E_OUTOFMEMORY, "calloc"};
    subscriber->duplicator = duplicator;
    subscriber->damage.count = 0;
    rect_list_add(&subscriber->damage, duplicator->desktop.bounds);
    subscriber->next = duplicator->subscribers;
    duplicator->subscribers = subscriber;
    if (existing)
        return (dxgi_status){};
    duplicator->next = duplicators;
    duplicators = duplicator;
    duplicator->device = device;
    ID3D11Device_AddRef(device);
    ID3D11Device_GetImmediateContext(device, &duplicator->context);
    DXGI_TRY(record_status(duplicator, reopen_output(duplicator, output->desc.Monitor)));
    return record_status(duplicator, start_duplication(duplicator));
}

static void destroy_duplicator(dxgi_duplicator *duplicator)
{
    dxgi_duplicator **link = &duplicators;
    while (*link != duplicator)
        link = &(*link)->next;
    *link = duplicator->next;
    stop_duplication(duplicator);
    dxgi_output_close(&duplicator->output);
    COM_RELEASE(duplicator->desktop.cursor.shape);
    COM_RELEASE(duplicator->context);
    COM_RELEASE(duplicator->device);
    free(duplicator->metadata);
    free(duplicator);
}

void dxgi_unsubscribe(dxgi_subscriber *subscriber)
{
    dxgi_duplicator *duplicator = subscriber->duplicator;
    if (!duplicator)
        return;
    dxgi_subscriber **link = &duplicator->subscribers;
    while (*link != subscriber)
        link = &(*link)->next;
    *link = subscriber->next;
    subscriber->duplicator = nullptr;
    if (!duplicator->subscribers)
        destroy_duplicator(duplicator);
}

static dxgi_transform get_transform(DXGI_MODE_ROTATION rotation,
                                    const D3D11_TEXTURE2D_DESC *surface)
{
    LONG last_x = (LONG)surface->Width - 1;
    LONG last_y = (LONG)surface->Height - 1;
    switch (rotation) {
    case DXGI_MODE_ROTATION_ROTATE90:
        return (dxgi_transform){.origin = {0, last_y}, .x_step = {0, -1}, .y_step = {1, 0}};
    case DXGI_MODE_ROTATION_ROTATE180:
        return (dxgi_transform){.origin = {last_x, last_y}, .x_step = {-1, 0}, .y_step = {0, -1}};
    case DXGI_MODE_ROTATION_ROTATE270:
        return (dxgi_transform){.origin = {last_x, 0}, .x_step = {0, 1}, .y_step = {-1, 0}};
    default:
        return (dxgi_transform){.x_step = {1, 0}, .y_step = {0, 1}};
    }
}

static POINT to_logical_point(const dxgi_transform *transform, LONG x, LONG y)
{
    x -= transform->origin.x;
    y -= transform->origin.y;
    return (POINT){x * transform->x_step.x + y * transform->x_step.y,
                   x * transform->y_step.x + y * transform->y_step.y};
}

static void copy_surface_rect(dxgi_duplicator *duplicator, ID3D11Texture2D *surface, RECT rect)
{
    const dxgi_desktop *desktop = &duplicator->desktop;
    POINT a = to_logical_point(&desktop->transform, rect.left, rect.top);
    POINT b = to_logical_point(&desktop->transform, rect.right - 1, rect.bottom - 1);
    D3D11_BOX box = {(UINT)rect.left, (UINT)rect.top, 0, (UINT)rect.right, (UINT)rect.bottom, 1};
    ID3D11DeviceContext_CopySubresourceRegion(duplicator->context,
                                              AS_RESOURCE(duplicator->surface_copy), 0, box.left,
                                              box.top, 0, AS_RESOURCE(surface), 0, &box);
    add_damage(duplicator,
               rect_clip(TXF_MIN(a.x, b.x), TXF_MIN(a.y, b.y), labs(a.x - b.x) + 1,
                         labs(a.y - b.y) + 1, desktop->bounds),
               false);
}

static dxgi_status create_surface_copy(dxgi_duplicator *duplicator,
                                       const D3D11_TEXTURE2D_DESC *surface)
{
    dxgi_desktop *desktop = &duplicator->desktop;
    desktop->transform = get_transform(duplicator->rotation, surface);
    desktop->bounds = desktop->transform.x_step.x == 0
                          ? (txf_rect){0, 0, surface->Height, surface->Width}
                          : (txf_rect){0, 0, surface->Width, surface->Height};
    duplicator->surface_desc = (D3D11_TEXTURE2D_DESC){surface->Width,
                                                      surface->Height,
                                                      1,
                                                      1,
                                                      surface->Format,
                                                      {1, 0},
                                                      .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    COM_RELEASE(desktop->surface);
    COM_RELEASE(duplicator->surface_copy);
    DXGI_CHECK(ID3D11Device_CreateTexture2D(duplicator->device, &duplicator->surface_desc, nullptr,
                                            &duplicator->surface_copy),
               "CreateTexture2D");
    return (dxgi_status){
        ID3D11Device_CreateShaderResourceView(
            duplicator->device, AS_RESOURCE(duplicator->surface_copy), nullptr, &desktop->surface),
        "CreateShaderResourceView"};
}

/* The surface already has the moves applied, so their destinations are treated as dirty. */
static dxgi_status copy_changed_rects(dxgi_duplicator *duplicator, ID3D11Texture2D *surface,
                                      UINT size)
{
    if (size > duplicator->metadata_capacity) {
        free(duplicator->metadata);
        duplicator->metadata = malloc(size);
        duplicator->metadata_capacity = duplicator->metadata ? size : 0;
    }
    if (!duplicator->metadata)
        return (dxgi_status){E_OUTOFMEMORY, "malloc"};
    UINT used_size = 0;
    DXGI_OUTDUPL_MOVE_RECT *moves = duplicator->metadata;
    DXGI_CHECK(
        IDXGIOutputDuplication_GetFrameMoveRects(duplicator->duplication, size, moves, &used_size),
        "GetFrameMoveRects");
    for (size_t i = 0; i < used_size / sizeof *moves; i++)
        copy_surface_rect(duplicator, surface, moves[i].DestinationRect);
    RECT *dirty = duplicator->metadata;
    DXGI_CHECK(
        IDXGIOutputDuplication_GetFrameDirtyRects(duplicator->duplication, size, dirty, &used_size),
        "GetFrameDirtyRects");
    for (size_t i = 0; i < used_size / sizeof *dirty; i++)
        copy_surface_rect(duplicator, surface, dirty[i]);
    return (dxgi_status){};
}

static dxgi_status copy_surface(dxgi_duplicator *duplicator, ID3D11Texture2D *surface,
                                UINT metadata_size)
{
    D3D11_TEXTURE2D_DESC desc;
    ID3D11Texture2D_GetDesc(surface, &desc);
    /* The size and format can change without a loss of access. */
    if (!duplicator->surface_copy || desc.Width != duplicator->surface_desc.Width ||
        desc.Height != duplicator->surface_desc.Height ||
        desc.Format != duplicator->surface_desc.Format)
        DXGI_TRY(create_surface_copy(duplicator, &desc));
    else if (duplicator->has_presented && metadata_size > 0)
        return copy_changed_rects(duplicator, surface, metadata_size);
    copy_surface_rect(duplicator, surface, (RECT){0, 0, (LONG)desc.Width, (LONG)desc.Height});
    return (dxgi_status){};
}

txf_rect dxgi_get_cursor_rect(const dxgi_desktop *desktop)
{
    const dxgi_cursor *cursor = &desktop->cursor;
    return cursor->shape && cursor->position.Visible
               ? rect_clip(cursor->position.Position.x, cursor->position.Position.y, cursor->width,
                           cursor->height, desktop->bounds)
               : (txf_rect){};
}

static dxgi_status apply_frame(dxgi_duplicator *duplicator, ID3D11Texture2D *surface,
                               const DXGI_OUTDUPL_FRAME_INFO *frame)
{
    bool was_presented = frame->LastPresentTime.QuadPart != 0;
    /* If only the cursor has changed, Windows may not have converted the surface's format. */
    if (was_presented || !duplicator->surface_copy)
        DXGI_TRY(copy_surface(duplicator, surface, frame->TotalMetadataBufferSize));
    duplicator->has_presented |= was_presented;
    if (frame->LastMouseUpdateTime.QuadPart == 0)
        return (dxgi_status){};
    add_damage(duplicator, dxgi_get_cursor_rect(&duplicator->desktop), true);
    DXGI_CHECK(dxgi_cursor_update(&duplicator->desktop.cursor, duplicator->device,
                                  duplicator->duplication, frame),
               "GetFramePointerShape");
    add_damage(duplicator, dxgi_get_cursor_rect(&duplicator->desktop), true);
    return (dxgi_status){};
}

static dxgi_status acquire_frame(dxgi_duplicator *duplicator)
{
    DXGI_OUTDUPL_FRAME_INFO frame;
    IDXGIResource *resource = nullptr;
    ID3D11Texture2D *surface = nullptr;
    DXGI_TRY(release_frame(duplicator));
    HRESULT code =
        IDXGIOutputDuplication_AcquireNextFrame(duplicator->duplication, 0, &frame, &resource);
    if (code == DXGI_ERROR_WAIT_TIMEOUT)
        return (dxgi_status){};
    DXGI_CHECK(SUCCEEDED(code) && !resource ? DXGI_ERROR_ACCESS_LOST : code, "AcquireNextFrame");
    duplicator->holds_frame = true;
    /* The timeout starts here, as the application can take any time to request its first frame. */
    if (!duplicator->first_present_deadline)
        duplicator->first_present_deadline = txf_now_ns() + FIRST_PRESENT_TIMEOUT_NS;
    dxgi_status status = {COM_QUERY(resource, ID3D11Texture2D, &surface), "QueryInterface"};
    if (SUCCEEDED(status.code))
        status = apply_frame(duplicator, surface, &frame);
    COM_RELEASE(surface);
    COM_RELEASE(resource);
    return status;
}

static dxgi_status poll_colour_settings(dxgi_duplicator *duplicator)
{
    if (txf_now_ns() < duplicator->next_colour_poll_ns)
        return (dxgi_status){};
    duplicator->next_colour_poll_ns = txf_now_ns() + COLOUR_POLL_INTERVAL_NS;
    if (!IDXGIFactory1_IsCurrent(duplicator->output.factory))
        DXGI_TRY(reopen_output(duplicator, duplicator->output.desc.Monitor));
    if (dxgi_is_hdr(duplicator->output.handle) != duplicator->is_hdr) {
        stop_duplication(duplicator);
        DXGI_TRY(start_duplication(duplicator));
    }
    duplicator->hdr_white_level =
        duplicator->is_hdr ? dxgi_get_white_level(duplicator->output.handle) : 1;
    return (dxgi_status){};
}

static dxgi_status update_desktop(dxgi_duplicator *duplicator, bool may_hold_frame)
{
    dxgi_desktop *desktop = &duplicator->desktop;
    DXGI_TRY(poll_colour_settings(duplicator));
    DXGI_TRY(acquire_frame(duplicator));
    float white_level = duplicator->surface_desc.Format == DXGI_FORMAT_R16G16B16A16_FLOAT
                            ? duplicator->hdr_white_level
                            : 0;
    if (white_level != desktop->white_level)
        add_damage(duplicator, desktop->bounds, false);
    desktop->white_level = white_level;
    return may_hold_frame ? (dxgi_status){} : release_frame(duplicator);
}

/* While a frame is held, Windows does not copy updates that would be overwritten. But the first
 * poll after its release can find nothing, so a capture that polls only once would get every
 * second frame. */
dxgi_status dxgi_poll_desktop(dxgi_subscriber *subscriber, bool will_wait)
{
    dxgi_duplicator *duplicator = subscriber->duplicator;
    DXGI_TRY(duplicator->failure);
    return record_status(duplicator,
                         update_desktop(duplicator, will_wait && !duplicator->subscribers->next));
}

const dxgi_desktop *dxgi_get_desktop(const dxgi_subscriber *subscriber)
{
    const dxgi_duplicator *duplicator = subscriber->duplicator;
    return duplicator->desktop.surface &&
                   (duplicator->has_presented || txf_now_ns() >= duplicator->first_present_deadline)
               ? &duplicator->desktop
               : nullptr;
}
