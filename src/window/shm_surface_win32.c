/* The Windows implementation, which uses GDI. */
#include "window/shm_surface.h"

#include <stdlib.h>
#include <windows.h>

struct shm_surface {
    HWND window;
    HDC dc;
};

txf_result shm_surface_open(uintptr_t window, shm_surface **opened_surface,
                            pixman_format_code_t *format, txf_error *error)
{
    shm_surface *surface = *opened_surface = calloc(1, sizeof *surface);
    if (!surface)
        return TXF_OUT_OF_MEMORY(error);
    surface->window = (HWND)window; /* NOLINT(performance-no-int-to-ptr) */
    surface->dc = GetDC(surface->window);
    *format = PIXMAN_x8r8g8b8;
    return surface->dc ? TXF_OK : TXF_FAIL(error, TXF_ERROR_DRIVER, "GetDC failed for the window");
}

void shm_surface_close(shm_surface *surface)
{
    if (surface && surface->dc)
        ReleaseDC(surface->window, surface->dc);
    free(surface);
}

bool shm_surface_set_source(shm_surface *, shm_surface_source, const txf_image *)
{
    return true;
}

void shm_surface_put_image(shm_surface *surface, txf_rect target_rect, pixman_image_t *source_view,
                           uint32_t x, uint32_t y)
{
    int pitch_pixels = pixman_image_get_stride(source_view) / 4;
    BITMAPINFO bitmap_info = {.bmiHeader = {sizeof bitmap_info.bmiHeader, pitch_pixels,
                                            -(LONG)target_rect.height, 1, 32, BI_RGB,
                                            .biSizeImage = 0}};
    if (target_rect.width)
        SetDIBitsToDevice(surface->dc, (int)target_rect.x, (int)target_rect.y, target_rect.width,
                          target_rect.height, (int)x, 0, 0, target_rect.height,
                          pixman_image_get_data(source_view) + (size_t)y * (size_t)pitch_pixels,
                          &bitmap_info, DIB_RGB_COLORS);
}

void shm_surface_fill_black(shm_surface *surface, txf_rect area)
{
    PatBlt(surface->dc, (int)area.x, (int)area.y, (int)area.width, (int)area.height, BLACKNESS);
}

txf_result shm_surface_finish_frame(shm_surface *, bool, txf_error *)
{
    GdiFlush();
    return TXF_OK;
}
