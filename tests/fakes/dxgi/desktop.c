#include "fakes/dxgi/desktop.h"

#include "capture/dxgi/duplication.h"

#include <math.h>
#include <stdlib.h>

fake_desktop_state desktop;

typedef struct fake_duplication {
    IDXGIOutputDuplication base;
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    ID3D11Texture2D *surface;
    D3D11_TEXTURE2D_DESC desc;
    unsigned frame_count;
    bool accepts_fp16, is_lost;
    bool was_just_released; /* Updates were pending at the release, and are not yet copied. */
    txf_rect dirty_rect, moved_rect;
} fake_duplication;

static fake_duplication *to_fake(IDXGIOutputDuplication *base)
{
    return (fake_duplication *)base;
}

/* Converts `rect` from desktop coordinates. The desktop is the surface rotated clockwise by
 * `desktop.rotation`. */
static RECT to_surface_rect(txf_rect rect)
{
    RECT surface_rect = {(LONG)rect.x, (LONG)rect.y, (LONG)(rect.x + rect.width),
                         (LONG)(rect.y + rect.height)};
    LONG width = (LONG)desktop.image.width;
    LONG height = (LONG)desktop.image.height;
    for (int rotation_count = (int)desktop.rotation - DXGI_MODE_ROTATION_IDENTITY;
         rotation_count > 0; rotation_count--) {
        surface_rect = (RECT){surface_rect.top, width - surface_rect.right, surface_rect.bottom,
                              width - surface_rect.left};
        LONG old_width = width;
        width = height;
        height = old_width;
    }
    return surface_rect;
}

/* Converts the 8-bit sRGB `level` to the bits of a half float. */
static uint64_t to_half(uint32_t level)
{
    double value = level / 255.0;
    int exponent = 0;
    if (!desktop.has_colour_management)
        value = desktop.sdr_white_level *
                (value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    double fraction = frexp(value, &exponent);
    return level ? (uint64_t)(((exponent + 14) << 10) + lround(fraction * 2048) - 1024) : 0;
}

/* Fills the surface with the desktop if `has_desktop`, and otherwise with `fill_byte`. Alpha is
 * arbitrary, as the caller must ignore it. */
static void fill_surface(const fake_duplication *fake, bool has_desktop, int fill_byte)
{
    size_t pixel_size = fake->desc.Format == DXGI_FORMAT_R16G16B16A16_FLOAT ? 8 : 4;
    size_t size = (size_t)fake->desc.Width * fake->desc.Height * 8;
    uint8_t *pixels = malloc(size);
    ASSERT(pixels);
    memset(pixels, fill_byte, size);
    for (uint32_t i = 0; has_desktop && i < desktop.image.width * desktop.image.height; i++) {
        RECT surface_rect =
            to_surface_rect((txf_rect){i % desktop.image.width, i / desktop.image.width, 1, 1});
        uint32_t red = desktop.image.pixels[i] & 255;
        uint32_t green = desktop.image.pixels[i] >> 8 & 255;
        uint32_t blue = desktop.image.pixels[i] >> 16 & 255;
        uint64_t pixel = pixel_size == 4
                             ? blue | green << 8 | red << 16 | i << 24
                             : to_half(red) | to_half(green) << 16 | to_half(blue) << 32;
        memcpy(pixels + ((size_t)surface_rect.top * fake->desc.Width + (size_t)surface_rect.left) *
                            pixel_size,
               &pixel, pixel_size);
    }
    ID3D11DeviceContext_UpdateSubresource(fake->context, AS_RESOURCE(fake->surface), 0, nullptr,
                                          pixels, fake->desc.Width * (UINT)pixel_size, 0);
    free(pixels);
}

/* Windows converts the format only of a surface that has been presented. */
static void create_surface(fake_duplication *fake, bool has_present)
{
    bool is_fp16 = (desktop.sdr_white_level > 0 || desktop.has_colour_management) &&
                   (fake->accepts_fp16 || !has_present);
    RECT size = to_surface_rect((txf_rect){0, 0, desktop.image.width, desktop.image.height});
    fake->desc = (D3D11_TEXTURE2D_DESC){(UINT)size.right,
                                        (UINT)size.bottom,
                                        1,
                                        1,
                                        is_fp16 ? DXGI_FORMAT_R16G16B16A16_FLOAT
                                                : DXGI_FORMAT_B8G8R8A8_UNORM,
                                        .SampleDesc = {1, 0}};
    COM_RELEASE(fake->surface);
    ASSERT(ID3D11Device_CreateTexture2D(fake->device, &fake->desc, nullptr, &fake->surface) ==
           S_OK);
}

/* Returns DXGI_ERROR_ACCESS_LOST if access is lost. Otherwise it asserts that `call` is in the
 * correct order, and returns S_OK. */
static HRESULT begin_call(fake_duplication *fake, duplication_call call)
{
    if (desktop.failing_call == call) {
        desktop.failing_call = CALL_NONE;
        fake->is_lost = true;
    }
    if (fake->is_lost)
        return DXGI_ERROR_ACCESS_LOST;
    ASSERT(desktop.is_frame_acquired == (call != CALL_ACQUIRE_FRAME));
    return S_OK;
}

static UINT get_cursor_data_size(void)
{
    return desktop.cursor_shape.Pitch * desktop.cursor_shape.Height;
}

static HRESULT WINAPI acquire_next_frame(IDXGIOutputDuplication *base, UINT timeout_ms,
                                         DXGI_OUTDUPL_FRAME_INFO *frame, IDXGIResource **resource)
{
    fake_duplication *fake = to_fake(base);
    ASSERT(timeout_ms == 0); /* A wait cannot be cancelled, and it holds the device's lock. */
    if (begin_call(fake, CALL_ACQUIRE_FRAME) != S_OK)
        return DXGI_ERROR_ACCESS_LOST;
    if (fake->was_just_released) {
        fake->was_just_released = false;
        return DXGI_ERROR_WAIT_TIMEOUT;
    }
    bool is_black = desktop.starts_black && fake->frame_count == 0;
    if (fake->frame_count == (desktop.starts_black ? 1 : 0)) {
        desktop.dirty_rect = (txf_rect){0, 0, 1, 1};
        desktop.has_new_cursor_shape = desktop.cursor_data != nullptr;
    }
    bool has_present = !is_black && (desktop.dirty_rect.width || desktop.moved_rect.width);
    bool has_cursor_update = desktop.has_cursor_moved || desktop.has_new_cursor_shape;
    if (!is_black && !has_present && !has_cursor_update)
        return DXGI_ERROR_WAIT_TIMEOUT;
    fake->dirty_rect = desktop.dirty_rect;
    fake->moved_rect = desktop.moved_rect;
    *frame = (DXGI_OUTDUPL_FRAME_INFO){
        .LastPresentTime = {.QuadPart = has_present},
        .LastMouseUpdateTime = {.QuadPart = has_cursor_update},
        .AccumulatedFrames = has_present,
        .PointerPosition = has_cursor_update ? desktop.cursor_position
                                             : (DXGI_OUTDUPL_POINTER_POSITION){.Visible = FALSE},
        .TotalMetadataBufferSize =
            (fake->dirty_rect.width ? (UINT)sizeof(RECT) : 0) +
            (fake->moved_rect.width ? (UINT)sizeof(DXGI_OUTDUPL_MOVE_RECT) : 0),
        .PointerShapeBufferSize = desktop.has_new_cursor_shape ? get_cursor_data_size() : 0};
    create_surface(fake, has_present);
    fill_surface(fake, !is_black, 0);
    desktop.dirty_rect = desktop.moved_rect = (txf_rect){};
    desktop.has_cursor_moved = desktop.has_new_cursor_shape = false;
    desktop.is_frame_acquired = true;
    fake->frame_count++;
    return COM_QUERY(fake->surface, IDXGIResource, resource);
}

static HRESULT copy_result(void *buffer, UINT capacity, const void *data, size_t size,
                           UINT *required_size)
{
    *required_size = (UINT)size;
    if (capacity < size)
        return DXGI_ERROR_MORE_DATA;
    memcpy(buffer, data, size);
    return S_OK;
}

static HRESULT WINAPI get_dirty_rects(IDXGIOutputDuplication *base, UINT capacity, RECT *rects,
                                      UINT *required_size)
{
    fake_duplication *fake = to_fake(base);
    RECT rect = to_surface_rect(fake->dirty_rect);
    HRESULT result = begin_call(fake, CALL_GET_DIRTY_RECTS);
    return FAILED(result) ? result
                          : copy_result(rects, capacity, &rect,
                                        fake->dirty_rect.width ? sizeof rect : 0, required_size);
}

static HRESULT WINAPI get_move_rects(IDXGIOutputDuplication *base, UINT capacity,
                                     DXGI_OUTDUPL_MOVE_RECT *moves, UINT *required_size)
{
    fake_duplication *fake = to_fake(base);
    DXGI_OUTDUPL_MOVE_RECT move = {{0, 0}, to_surface_rect(fake->moved_rect)};
    HRESULT result = begin_call(fake, CALL_GET_MOVE_RECTS);
    return FAILED(result) ? result
                          : copy_result(moves, capacity, &move,
                                        fake->moved_rect.width ? sizeof move : 0, required_size);
}

static HRESULT WINAPI get_pointer_shape(IDXGIOutputDuplication *base, UINT capacity, void *buffer,
                                        UINT *required_size, DXGI_OUTDUPL_POINTER_SHAPE_INFO *info)
{
    *info = desktop.cursor_shape;
    HRESULT result = begin_call(to_fake(base), CALL_GET_POINTER_SHAPE);
    return FAILED(result) ? result
                          : copy_result(buffer, capacity, desktop.cursor_data,
                                        get_cursor_data_size(), required_size);
}

static HRESULT WINAPI release_frame(IDXGIOutputDuplication *base)
{
    fake_duplication *fake = to_fake(base);
    HRESULT result = begin_call(fake, CALL_RELEASE_FRAME);
    desktop.is_frame_acquired = false;
    fake->was_just_released = desktop.dirty_rect.width > 0;
    fill_surface(fake, false, 0x35); /* A released surface has undefined contents. */
    return result;
}

static void WINAPI get_desc(IDXGIOutputDuplication *base, DXGI_OUTDUPL_DESC *desc)
{
    const D3D11_TEXTURE2D_DESC *surface = &to_fake(base)->desc;
    *desc = (DXGI_OUTDUPL_DESC){
        {surface->Width, surface->Height, .Format = surface->Format}, desktop.rotation, FALSE};
}

static ULONG WINAPI release_duplication(IDXGIOutputDuplication *base)
{
    fake_duplication *fake = to_fake(base);
    COM_RELEASE(fake->surface);
    COM_RELEASE(fake->context);
    free(fake);
    desktop.is_frame_acquired = false;
    desktop.duplication_count--;
    return 0;
}

static void assert_same_adapter(IDXGIOutput *output, ID3D11Device *device)
{
    IDXGIDevice *dxgi_device = nullptr;
    IDXGIAdapter *adapters[2] = {};
    DXGI_ADAPTER_DESC descs[2];
    ASSERT(COM_QUERY(device, IDXGIDevice, &dxgi_device) == S_OK &&
           IDXGIDevice_GetAdapter(dxgi_device, &adapters[0]) == S_OK &&
           IDXGIOutput_GetParent(output, &IID_IDXGIAdapter, (void **)&adapters[1]) == S_OK);
    for (size_t i = 0; i < 2; i++) {
        IDXGIAdapter_GetDesc(adapters[i], &descs[i]);
        COM_RELEASE(adapters[i]);
    }
    COM_RELEASE(dxgi_device);
    ASSERT(memcmp(&descs[0].AdapterLuid, &descs[1].AdapterLuid, sizeof(LUID)) == 0);
}

bool dxgi_is_hdr(IDXGIOutput *)
{
    return desktop.sdr_white_level > 0;
}

HRESULT dxgi_duplicate_output(IDXGIOutput *output, ID3D11Device *device, bool accepts_fp16,
                              IDXGIOutputDuplication **out_duplication)
{
    static IDXGIOutputDuplicationVtbl vtable = {.Release = release_duplication,
                                                .GetDesc = get_desc,
                                                .AcquireNextFrame = acquire_next_frame,
                                                .GetFrameDirtyRects = get_dirty_rects,
                                                .GetFrameMoveRects = get_move_rects,
                                                .GetFramePointerShape = get_pointer_shape,
                                                .ReleaseFrame = release_frame};
    assert_same_adapter(output, device);
    /* A process may have only one duplication of each output. */
    ASSERT(desktop.duplication_count == 0);
    if (desktop.duplicate_error)
        return desktop.duplicate_error;
    fake_duplication *fake = calloc(1, sizeof *fake);
    ASSERT(fake);
    fake->base.lpVtbl = &vtable;
    ID3D11Device_GetImmediateContext(device, &fake->context);
    fake->device = device;
    fake->accepts_fp16 = accepts_fp16;
    create_surface(fake, true);
    desktop.duplication_count++;
    *out_duplication = &fake->base;
    return S_OK;
}

float dxgi_get_white_level(IDXGIOutput *)
{
    return desktop.has_colour_management ? 3 : desktop.sdr_white_level;
}
