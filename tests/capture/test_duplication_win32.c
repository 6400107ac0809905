/* Tests capture from the fake Desktop Duplication, through a stream to another device, and with
 * GDI. */
#include "fakes/dxgi/desktop.h"

#include <texferry/capture.h>

typedef struct capture_fixture {
    txf_capture *capture;
    txf_stream *stream;
    txf_rect region;
    uint64_t damaged_pixel_count; /* In the most recent frame. */
} capture_fixture;

static void reset_desktop(uint32_t width, uint32_t height)
{
    test_image_free(desktop.image);
    desktop =
        (fake_desktop_state){test_image_create(width, height, width), DXGI_MODE_ROTATION_IDENTITY,
                             .is_frame_acquired = desktop.is_frame_acquired,
                             .duplication_count = desktop.duplication_count};
}

static capture_fixture open_fixture(const test_case *test, txf_capture_desc desc)
{
    desc.device = cpu;
    desc.system = TXF_CAPTURE_DUPLICATION;
    capture_fixture fixture = {txf_capture_open(&desc, &error), .region = desc.region};

    ASSERT(fixture.capture);
    txf_device *source_device = txf_capture_device(fixture.capture);
    ASSERT(txf_device_get_info(source_device)->api ==
           (desc.start == TXF_CAPTURE_ON_GPU ? TXF_API_D3D11 : TXF_API_CPU));
    fixture.stream =
        open_stream(test, (txf_stream_desc){source_device, .format = TXF_FORMAT_RGBA8});
    return fixture;
}

static void release_fixture(capture_fixture *fixture)
{
    txf_stream_close(fixture->stream);
    txf_capture_close(fixture->capture);
}

/* Releases the last capture of the monitor. */
static void close_fixture(capture_fixture *fixture)
{
    release_fixture(fixture);
    ASSERT(desktop.duplication_count == 0);
}

/* Captures a frame and compares it with `expected`. The stream sends only the reported damage,
 * so this verifies the damage too. */
static void expect_capture(capture_fixture *fixture, test_image expected)
{
    txf_capture_frame frame;
    ASSERT_OK(txf_capture_next(fixture->capture, &frame, TEST_TIMEOUT_MS, &error));
    fixture->damaged_pixel_count = 0;
    for (size_t i = 0; i < frame.damage_count; i++)
        fixture->damaged_pixel_count += (uint64_t)frame.damage[i].width * frame.damage[i].height;
    txf_rect region =
        fixture->region.width ? fixture->region : (txf_rect){0, 0, expected.width, expected.height};
    test_image cropped = test_image_create(region.width, region.height, 0);
    test_image_paste(cropped, 0, 0, expected, region);
    test_image opaque = test_image_clone(cropped, false, true);
    ASSERT_OK(txf_stream_send(fixture->stream, frame.image,
                              &(txf_send_options){frame.damage, .damage_count = frame.damage_count},
                              TEST_TIMEOUT_MS, &error));
    expect_frame(fixture->stream, opaque);
    test_image_free(opaque);
    test_image_free(cropped);
}

static void expect_changes(capture_fixture *fixture)
{
    uint64_t seed = 3;
    txf_capture_frame frame;
    expect_capture(fixture, desktop.image);
    for (uint32_t i = 0; i < 4; i++) {
        ASSERT(txf_capture_next(fixture->capture, &frame, 5, &error) == TXF_TIMEOUT);
        desktop.dirty_rect = i == 1 ? (txf_rect){} : (txf_rect){41 + i, 33, 17, 9};
        desktop.moved_rect = i == 0 ? (txf_rect){} : (txf_rect){190, 50 + 20 * i, 33, 21};
        test_image before = test_image_clone(desktop.image, false, false);
        test_image_paste(desktop.image, desktop.moved_rect.x, desktop.moved_rect.y, before,
                         (txf_rect){0, 0, desktop.moved_rect.width, desktop.moved_rect.height});
        test_image_randomize_rect(desktop.image, desktop.dirty_rect, &seed);
        test_image_free(before);
        expect_capture(fixture, desktop.image);
        ASSERT(fixture->damaged_pixel_count <= (i < 2 ? 33 * 21 : 190 * 100));
    }
}

static void changed_rects_arrive(const test_case *test)
{
    reset_desktop(300, 170);
    desktop.starts_black = true;
    capture_fixture fixture = open_fixture(test, (txf_capture_desc){.start = TXF_CAPTURE_ON_GPU});
    expect_changes(&fixture);
    close_fixture(&fixture);
}

static void late_first_frame_is_not_black(const test_case *test)
{
    reset_desktop(300, 170);
    desktop.starts_black = true;
    capture_fixture fixture = open_fixture(test, (txf_capture_desc){});
    Sleep(600); /* This exceeds the time for which a capture withholds black frames. */
    expect_capture(&fixture, desktop.image);
    close_fixture(&fixture);
}

static void rotation_is_applied(const test_case *test)
{
    for (int i = 0; i < 8; i++) {
        reset_desktop(300, 170);
        desktop.rotation = (DXGI_MODE_ROTATION)(DXGI_MODE_ROTATION_IDENTITY + i % 4);
        txf_capture_desc region_desc = {.region = {30, 20, 200, 111}, .start = TXF_CAPTURE_ON_GPU};
        capture_fixture fixture = open_fixture(test, i < 4 ? (txf_capture_desc){} : region_desc);
        expect_changes(&fixture);
        close_fixture(&fixture);
    }
}

static void hdr_preserves_sdr_colours(const test_case *test)
{
    reset_desktop(300, 170);
    test_image_fill_noise(desktop.image, 1);
    desktop.sdr_white_level = 2.5F;
    capture_fixture fixture = open_fixture(test, (txf_capture_desc){.start = TXF_CAPTURE_ON_GPU});
    expect_changes(&fixture);
    reset_desktop(200, 99); /* The size and format change without a loss of access. */
    desktop.dirty_rect = (txf_rect){0, 0, 1, 1};
    expect_capture(&fixture, desktop.image);
    close_fixture(&fixture);
}

/* Returns `background` after column `x` of the test cursor of `type` is drawn on it. */
static uint32_t get_expected_cursor_pixel(uint32_t background, UINT type, size_t x)
{
    const uint32_t monochrome[] = {0, 0xFFFFFF, background, ~background};
    const uint32_t masked[] = {0x302010, 0, background, background ^ 0x0000FF};
    uint32_t half_red = (0xFF * 128 + (background & 0xFF) * 127 + 127) / 255 |
                        ((background >> 8 & 0xFF) * 127 + 127) / 255 << 8 |
                        ((background >> 16 & 0xFF) * 127 + 127) / 255 << 16;
    const uint32_t colour[] = {0x302010, background, background, half_red};
    if (type == DXGI_OUTDUPL_POINTER_SHAPE_TYPE_COLOR)
        return colour[x];
    return type == DXGI_OUTDUPL_POINTER_SHAPE_TYPE_MONOCHROME ? monochrome[x] : masked[x];
}

static void expect_cursor(capture_fixture *fixture, LONG x, LONG y, bool is_visible)
{
    test_image expected = test_image_clone(desktop.image, false, false);
    desktop.cursor_position = (DXGI_OUTDUPL_POINTER_POSITION){{x, y}, is_visible};
    desktop.has_cursor_moved = true;
    for (LONG i = TXF_MAX(-x, 0); is_visible && i < 4 && x + i < (LONG)expected.width; i++) {
        uint32_t *pixel = &expected.pixels[y * (LONG)expected.width + x + i];
        *pixel = get_expected_cursor_pixel(*pixel, desktop.cursor_shape.Type, (size_t)i);
    }
    expect_capture(fixture, expected);
    test_image_free(expected);
}

static void cursor_is_drawn_and_erased(const test_case *test)
{
    static const uint8_t monochrome[] = {0x30, 0, 0x50, 0};
    static const uint32_t colour[] = {0xFF102030, 0x00FFFFFF, 0, 0x80FF0000};
    static const uint32_t masked[] = {0x00102030, 0, 0xFF000000, 0xFFFF0000};
    const void *shape_data[] = {monochrome, colour, masked};
    const DXGI_OUTDUPL_POINTER_SHAPE_INFO shapes[] = {
        {DXGI_OUTDUPL_POINTER_SHAPE_TYPE_MONOCHROME, 4, 2, 2, {2, 0}},
        {DXGI_OUTDUPL_POINTER_SHAPE_TYPE_COLOR, 4, 1, 16, {2, 0}},
        {DXGI_OUTDUPL_POINTER_SHAPE_TYPE_MASKED_COLOR, 4, 1, 16, {2, 0}}};
    reset_desktop(100, 170);
    desktop.rotation = DXGI_MODE_ROTATION_ROTATE90;
    capture_fixture fixture = open_fixture(test, (txf_capture_desc){.start = TXF_CAPTURE_ON_GPU});
    expect_capture(&fixture, desktop.image);
    for (size_t i = 0; i < TXF_COUNT(shapes); i++) {
        desktop.cursor_shape = shapes[i];
        desktop.cursor_data = shape_data[i];
        desktop.has_new_cursor_shape = true;
        expect_cursor(&fixture, 62, 15, true);
        expect_cursor(&fixture, -1, 100, true);
        expect_cursor(&fixture, 98, 169, true);
        expect_cursor(&fixture, 5, 5, false);
    }
    close_fixture(&fixture);

    desktop.cursor_position.Visible = true;
    fixture = open_fixture(test, (txf_capture_desc){.hide_cursor = true});
    expect_capture(&fixture, desktop.image);
    close_fixture(&fixture);
}

static void change_desktop(txf_rect rect)
{
    uint64_t seed = desktop.image.pixels[rect.y * desktop.image.width + rect.x] + UINT64_C(1);
    desktop.dirty_rect = rect;
    test_image_randomize_rect(desktop.image, rect, &seed);
}

static void set_colour_cursor(void)
{
    static const uint32_t colour[] = {0xFF102030, 0x00FFFFFF, 0, 0x80FF0000};
    desktop.cursor_shape =
        (DXGI_OUTDUPL_POINTER_SHAPE_INFO){DXGI_OUTDUPL_POINTER_SHAPE_TYPE_COLOR, 4, 1, 16, {2, 0}};
    desktop.cursor_data = colour;
    desktop.has_new_cursor_shape = true;
}

static void colour_management_is_not_hdr(const test_case *test)
{
    reset_desktop(100, 60);
    desktop.has_colour_management = true;
    capture_fixture fixture = open_fixture(test, (txf_capture_desc){.start = TXF_CAPTURE_ON_GPU});
    expect_capture(&fixture, desktop.image);
    set_colour_cursor();
    expect_cursor(&fixture, 62, 15, true);
    expect_cursor(&fixture, 0, 0, false);
    /* HDR is switched on without a loss of access. The capture duplicates the monitor again. */
    desktop.has_colour_management = false;
    desktop.sdr_white_level = 2;
    expect_capture(&fixture, desktop.image);
    close_fixture(&fixture);
}

static void frame_is_held_only_for_waiting_caller(const test_case *test)
{
    txf_capture_frame frame;
    reset_desktop(100, 60);
    capture_fixture fixture = open_fixture(test, (txf_capture_desc){});
    for (uint32_t i = 0; i < 2; i++) {
        change_desktop((txf_rect){i, 5, 20, 20});
        expect_capture(&fixture, desktop.image);
        ASSERT(desktop.is_frame_acquired);
    }
    ASSERT(txf_capture_next(fixture.capture, &frame, 0, &error) == TXF_TIMEOUT);
    for (uint32_t i = 0; i < 3; i++) {
        change_desktop((txf_rect){i, 5, 20, 20});
        ASSERT_OK(txf_capture_next(fixture.capture, &frame, 0, &error));
        ASSERT(!desktop.is_frame_acquired);
    }
    close_fixture(&fixture);
}

static void expect_disconnection(const capture_fixture *fixture, const char *text)
{
    txf_capture_frame frame;
    ASSERT_ERROR(txf_capture_next(fixture->capture, &frame, 600, &error), TXF_ERROR_DEVICE_LOST,
                 text);
}

static void lost_access_is_recovered(const test_case *test)
{
    reset_desktop(100, 60);
    desktop.duplicate_error = E_ACCESSDENIED;
    capture_fixture fixture = open_fixture(test, (txf_capture_desc){.start = TXF_CAPTURE_ON_GPU});
    expect_disconnection(&fixture, "secure desktop");
    desktop.duplicate_error = S_OK;
    expect_capture(&fixture, desktop.image);
    for (int call = CALL_ACQUIRE_FRAME; call <= CALL_RELEASE_FRAME; call++) {
        desktop.failing_call = (duplication_call)call;
        desktop.dirty_rect = (txf_rect){0, 0, 1, 1};
        desktop.has_new_cursor_shape = true;
        desktop.cursor_shape = (DXGI_OUTDUPL_POINTER_SHAPE_INFO){2, 1, 1, 4, {0, 0}};
        desktop.cursor_data = "BGRA";
        expect_disconnection(&fixture, "changing");
        ASSERT(desktop.duplication_count == 0);
        desktop.duplicate_error = call % 2 ? E_ACCESSDENIED : DXGI_ERROR_UNSUPPORTED;
        expect_disconnection(&fixture, call % 2 ? "secure desktop" : "does not support");
        desktop.duplicate_error = DXGI_ERROR_NOT_FOUND;
        expect_disconnection(&fixture, "0x887A0002");
        reset_desktop(90 + 30 * (uint32_t)call, 80);
        desktop.rotation = (DXGI_MODE_ROTATION)(1 + call % 4);
        desktop.sdr_white_level = call == CALL_GET_DIRTY_RECTS ? 3 : 0;
        expect_capture(&fixture, desktop.image);
    }
    close_fixture(&fixture);
}

/* The fake fails the test if the monitor is duplicated twice. */
static void two_captures_share_monitor(const test_case *test)
{
    reset_desktop(100, 60);
    capture_fixture first =
        open_fixture(test, (txf_capture_desc){.region = {9, 7, 80, 50}, .hide_cursor = true});
    set_colour_cursor();
    expect_capture(&first, desktop.image);
    capture_fixture second = open_fixture(test, (txf_capture_desc){.start = TXF_CAPTURE_ON_GPU});
    expect_cursor(&second, 30, 30, true);
    change_desktop((txf_rect){25, 25, 20, 9});
    expect_capture(&first, desktop.image);
    ASSERT(first.damaged_pixel_count == UINT64_C(20) * 9);
    expect_cursor(&second, 0, 0, false);

    /* The first capture reconnects while the second is idle. */
    desktop.failing_call = CALL_ACQUIRE_FRAME;
    expect_disconnection(&first, "changing");
    change_desktop((txf_rect){0, 0, 100, 60});
    expect_capture(&first, desktop.image);
    expect_disconnection(&second, "changing");
    expect_capture(&second, desktop.image);

    release_fixture(&first);
    change_desktop((txf_rect){1, 2, 3, 4});
    expect_capture(&second, desktop.image);
    close_fixture(&second);
}

static void failure_falls_back_to_gdi(const test_case *)
{
    static const HRESULT duplicate_errors[] = {DXGI_ERROR_UNSUPPORTED,
                                               DXGI_ERROR_NOT_CURRENTLY_AVAILABLE, E_NOTIMPL,
                                               E_FAIL, E_INVALIDARG};
    txf_capture_desc desc = {cpu, .region = {0, 0, 40, 30}, .start = TXF_CAPTURE_ON_GPU};
    for (size_t i = 0; i < TXF_COUNT(duplicate_errors); i++) {
        txf_capture_frame frame;
        desktop.duplicate_error = duplicate_errors[i];
        txf_capture *capture = txf_capture_open(&desc, &error);
        ASSERT(capture && txf_capture_device(capture) == cpu);
        ASSERT(strstr(txf_capture_fallback(capture), "with GDI"));
        ASSERT((strstr(txf_capture_fallback(capture), "already duplicating") != nullptr) ==
               (duplicate_errors[i] == E_INVALIDARG));
        ASSERT_OK(txf_capture_next(capture, &frame, TEST_TIMEOUT_MS, &error));
        ASSERT(txf_image_get_desc(frame.image)->width == 40);
        txf_capture_close(capture);
    }
    desc.monitor = "9";
    ASSERT_ERROR(!txf_capture_open(&desc, &error), TXF_ERROR_NOT_FOUND,
                 "available monitors: 0 (DISPLAY");
}

static test_image capture_with_gdi(bool hide_cursor)
{
    txf_capture_frame frame;
    txf_capture_desc desc = {cpu, TXF_CAPTURE_GDI, {100, 100, 64, 64}, .hide_cursor = hide_cursor};
    txf_capture *capture = txf_capture_open(&desc, &error);
    ASSERT_OK(txf_capture_next(capture, &frame, TEST_TIMEOUT_MS, &error));
    test_image actual = test_image_clone(
        (test_image){64, 64, txf_image_get_desc(frame.image)->pixels}, false, true);
    txf_capture_close(capture);
    return actual;
}

static void gdi_cursor_is_drawn(const test_case *)
{
    uint8_t and_mask[32 * 4];
    uint8_t xor_mask[32 * 4] = {[3 * 4] = 0x01}; /* Inverts the pixel at (7, 3). */
    memset(and_mask, 0xFF, sizeof and_mask);
    HCURSOR cursor = CreateCursor(nullptr, 2, 1, 32, 32, and_mask, xor_mask);
    HWND window = CreateWindowExW(0, L"STATIC", L"", WS_POPUP | WS_VISIBLE, 90, 90, 99, 99, nullptr,
                                  nullptr, nullptr, nullptr);
    SetForegroundWindow(window);
    UpdateWindow(window);
    SetCursorPos(120, 110);
    SetCursor(cursor);
    test_image expected = capture_with_gdi(true);
    test_image actual = capture_with_gdi(false);
    SetCursor(nullptr);
    DestroyWindow(window);
    DestroyCursor(cursor);
    expected.pixels[12 * 64 + 25] ^= 0xFFFFFF;
    expect_pixels(actual, expected, UINT32_MAX);
    test_image_free(expected);
    test_image_free(actual);
}

void register_duplication_tests(void)
{
    const test_device *d3d11 = find_test_device(TXF_API_D3D11);
    if (!d3d11)
        return;
    for (size_t i = 0; i < test_device_count; i++) {
        add_test("duplication/changed_rects_arrive", changed_rects_arrive,
                 (test_case){d3d11, &test_devices[i], TXF_ROUTE_STAGED});
        add_test("duplication/changed_rects_arrive", changed_rects_arrive,
                 (test_case){d3d11, &test_devices[i], TXF_ROUTE_PACKED});
    }
    test_case test = {d3d11, &test_devices[0], TXF_ROUTE_STAGED};
    add_test("duplication/late_first_frame_is_not_black", late_first_frame_is_not_black, test);
    add_test("duplication/rotation_is_applied", rotation_is_applied, test);
    add_test("duplication/hdr_preserves_sdr_colours", hdr_preserves_sdr_colours, test);
    add_test("duplication/cursor_is_drawn_and_erased", cursor_is_drawn_and_erased, test);
    add_test("duplication/lost_access_is_recovered", lost_access_is_recovered, test);
    add_test("duplication/colour_management_is_not_hdr", colour_management_is_not_hdr, test);
    add_test("duplication/frame_is_held_only_for_waiting_caller",
             frame_is_held_only_for_waiting_caller, test);
    add_test("duplication/two_captures_share_monitor", two_captures_share_monitor, test);
    add_test("duplication/failure_falls_back_to_gdi", failure_falls_back_to_gdi, test);
    add_test("gdi/cursor_is_drawn", gdi_cursor_is_drawn, (test_case){});
}
