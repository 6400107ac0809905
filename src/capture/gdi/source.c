/* Captures a monitor with GDI, which reports no damage, so the screen is polled and compared. */
#include "capture/source.h"

#include "os/clock.h"
#include "util/arithmetic.h"
#include "winsys/monitors_win32.h"

constexpr uint64_t POLL_INTERVAL_NS = TXF_NS_PER_SECOND / 60;

typedef struct gdi_source {
    capture_source base;
    HDC memory_dc;
    HBITMAP bitmap;
    pixman_image_t *view;
    uint64_t next_poll_ns;
} gdi_source;

/* Sets `origin` to the position of the captured area on the virtual screen. */
static txf_result find_area(const txf_capture_desc *desc, POINT *origin, txf_rect *crop,
                            txf_error *error)
{
    RECT area;
    TXF_TRY(monitor_find(desc->monitor, &(HMONITOR){nullptr}, &area, error));
    TXF_TRY(resolve_capture_region(desc->region, (uint32_t)(area.right - area.left),
                                   (uint32_t)(area.bottom - area.top), crop, error));
    *origin = (POINT){area.left + (LONG)crop->x, area.top + (LONG)crop->y};
    return TXF_OK;
}

static txf_result open_source(capture_source *base, txf_error *error)
{
    return find_area(&base->capture->desc, &(POINT){}, &(txf_rect){}, error);
}

static void close_source(capture_source *base)
{
    gdi_source *source = (gdi_source *)base;
    if (source->view)
        pixman_image_unref(source->view);
    DeleteDC(source->memory_dc);
    DeleteObject(source->bitmap);
    *source = (gdi_source){*base, .next_poll_ns = source->next_poll_ns};
}

static txf_result reserve_bitmap(gdi_source *source, int width, int height, txf_error *error)
{
    if (source->view && pixman_image_get_width(source->view) == width &&
        pixman_image_get_height(source->view) == height)
        return TXF_OK;
    close_source(&source->base);
    void *pixels = nullptr;
    BITMAPINFO info = {
        .bmiHeader = {sizeof info.bmiHeader, width, -height, 1, 32, .biCompression = BI_RGB}};
    source->memory_dc = CreateCompatibleDC(nullptr);
    source->bitmap = CreateDIBSection(nullptr, &info, DIB_RGB_COLORS, &pixels, nullptr, 0);
    if (source->bitmap && SelectObject(source->memory_dc, source->bitmap))
        source->view = pixman_image_create_bits(PIXMAN_x8r8g8b8, width, height, pixels, 4 * width);
    return source->view ? TXF_OK : TXF_OUT_OF_MEMORY(error);
}

static void draw_cursor(HDC dc, POINT origin)
{
    CURSORINFO cursor = {.cbSize = sizeof cursor};
    ICONINFO info;
    if (!GetCursorInfo(&cursor) || !(cursor.flags & CURSOR_SHOWING) ||
        !GetIconInfo(cursor.hCursor, &info))
        return;
    DrawIconEx(dc, cursor.ptScreenPos.x - (LONG)info.xHotspot - origin.x,
               cursor.ptScreenPos.y - (LONG)info.yHotspot - origin.y, cursor.hCursor, 0, 0, 0,
               nullptr, DI_NORMAL);
    DeleteObject(info.hbmMask);
    DeleteObject(info.hbmColor);
}

static bool read_screen(const gdi_source *source, POINT origin, txf_rect crop)
{
    DPI_AWARENESS_CONTEXT previous_awareness = enable_dpi_awareness();
    HDC screen_dc = GetDC(nullptr);
    bool was_read = BitBlt(source->memory_dc, 0, 0, (int)crop.width, (int)crop.height, screen_dc,
                           origin.x, origin.y, SRCCOPY);
    if (!source->base.capture->desc.hide_cursor)
        draw_cursor(source->memory_dc, origin);
    ReleaseDC(nullptr, screen_dc);
    GdiFlush();
    SetThreadDpiAwarenessContext(previous_awareness);
    return was_read;
}

static txf_result update_source(capture_source *base, uint64_t deadline, txf_error *error)
{
    gdi_source *source = (gdi_source *)base;
    capture_buffer *output = &base->capture->output;
    POINT origin;
    txf_rect crop;
    /* A caller that passes a zero timeout does its own pacing. */
    if (txf_get_remaining_ns(deadline) > 0) {
        txf_sleep_ns(txf_get_remaining_ns(TXF_MIN(deadline, source->next_poll_ns)));
        if (source->next_poll_ns > deadline)
            return TXF_OK;
    }
    source->next_poll_ns = txf_now_ns() + POLL_INTERVAL_NS;
    TXF_TRY(find_area(&base->capture->desc, &origin, &crop, error));
    TXF_TRY(reserve_bitmap(source, (int)crop.width, (int)crop.height, error));
    if (!read_screen(source, origin, crop))
        return TXF_FAIL(error, TXF_ERROR_DEVICE_LOST,
                        "the desktop is locked, or access to it is denied");
    TXF_TRY(capture_buffer_resize(output, crop.width, crop.height, true, error));
    capture_buffer_copy_changed_rows(output, output->bounds, source->view, 0, 0);
    return TXF_OK;
}

const capture_backend txf_gdi_capture_backend = {sizeof(gdi_source), open_source, update_source,
                                                 close_source};
