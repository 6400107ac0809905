/* A fake of the system's side of Desktop Duplication, as Microsoft documents it. It returns real
 * textures, and fails the test if its caller breaks a rule of the API. */
#ifndef TEST_FAKES_DXGI_DESKTOP_H
#define TEST_FAKES_DXGI_DESKTOP_H

#include "os/com_win32.h"
#include "support/test_image.h"

#include <d3d11_1.h>
#include <dxgi1_5.h>

typedef enum duplication_call {
    CALL_NONE,
    CALL_ACQUIRE_FRAME,
    CALL_GET_MOVE_RECTS,
    CALL_GET_DIRTY_RECTS,
    CALL_GET_POINTER_SHAPE,
    CALL_RELEASE_FRAME
} duplication_call;

/* A test sets these fields. Rectangles are in desktop coordinates, that is, after rotation. */
typedef struct fake_desktop_state {
    test_image image;
    DXGI_MODE_ROTATION rotation;
    float sdr_white_level; /* If it is not 0, the surface is HDR. */
    /* The desktop is SDR, but its own surface is FP16 with values that are not linear. */
    bool has_colour_management;
    HRESULT duplicate_error;       /* If it is not S_OK, creating a duplication fails with it. */
    duplication_call failing_call; /* The next such call returns DXGI_ERROR_ACCESS_LOST. */
    bool starts_black; /* The first frame of a duplication is black, and has no present time. */

    /* The changes that the next frame reports. */
    txf_rect dirty_rect, moved_rect;
    bool has_cursor_moved, has_new_cursor_shape;
    DXGI_OUTDUPL_POINTER_POSITION cursor_position;
    DXGI_OUTDUPL_POINTER_SHAPE_INFO cursor_shape;
    const void *cursor_data;

    bool is_frame_acquired;
    unsigned duplication_count; /* The number of duplications that are not yet released. */
} fake_desktop_state;

extern fake_desktop_state desktop;

#endif
