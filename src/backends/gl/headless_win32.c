/* Creates contexts on a hidden window. WGL cannot select a GPU, so there is only one device. */
#include "backends/gl/headless.h"
#include "backends/gl/wgl_win32.h"

constexpr int WGL_DRAW_TO_WINDOW = 0x2001;
constexpr int WGL_SUPPORT_OPENGL = 0x2010;
constexpr int WGL_RED_BITS = 0x2015;
constexpr int WGL_SAMPLES = 0x2042;
constexpr int WGL_FRAMEBUFFER_SRGB_CAPABLE = 0x20A9;
constexpr int WGL_CONTEXT_FLAGS = 0x2094;
constexpr int WGL_CONTEXT_DEBUG_BIT = 1;
constexpr int WGL_CONTEXT_ROBUST_ACCESS_BIT = 4;
constexpr int WGL_CONTEXT_PROFILE_MASK = 0x9126;
constexpr int WGL_CONTEXT_ES_PROFILE_BIT = 4;

static void destroy_context(void *user)
{
    gl_device *device = user;
    if (device->context) {
        WGL(MakeCurrent)(nullptr, nullptr);
        WGL(DeleteContext)(device->context);
    }
    txf_wgl_window_close(&device->platform_data.headless_window);
    device->context = nullptr;
}

/* Opens `window` and creates a context for `attempt` on it. A legacy context must be current on
 * `legacy_dc`, because the ARB functions cannot be loaded otherwise. */
static HGLRC create_context_with_attributes(wgl_window *window, HDC legacy_dc,
                                            const txf_gl_attempt *attempt)
{
    typeof(&wglChoosePixelFormatARB) choose_pixel_format = WGL(ChoosePixelFormatARB);
    /* clang-format off */
    const int format_attributes[] = {
        WGL_DRAW_TO_WINDOW, TRUE,
        WGL_SUPPORT_OPENGL, TRUE,
        WGL_RED_BITS, 8,
        WGL_SAMPLES, (int)attempt->samples,
        attempt->srgb ? WGL_FRAMEBUFFER_SRGB_CAPABLE : 0, TRUE,
        0};
    int context_attributes[11] = {
        TXF_WGL_CONTEXT_MAJOR_VERSION, (int)attempt->version / 10,
        TXF_WGL_CONTEXT_MINOR_VERSION, (int)attempt->version % 10,
        WGL_CONTEXT_FLAGS, (attempt->debug ? WGL_CONTEXT_DEBUG_BIT : 0) |
                           (attempt->robust ? WGL_CONTEXT_ROBUST_ACCESS_BIT : 0)};
    /* clang-format on */
    int *next_attribute = &context_attributes[6];
    if (attempt->es) {
        *next_attribute++ = WGL_CONTEXT_PROFILE_MASK;
        *next_attribute++ = WGL_CONTEXT_ES_PROFILE_BIT;
    }
    if (attempt->robust) {
        *next_attribute++ = TXF_WGL_CONTEXT_RESET_NOTIFICATION_STRATEGY;
        *next_attribute = GL_LOSE_CONTEXT_ON_RESET;
    }
    int pixel_format = 0;
    UINT format_count = 0;
    if ((attempt->samples || attempt->srgb) &&
        !(choose_pixel_format &&
          choose_pixel_format(legacy_dc, format_attributes, nullptr, 1, &pixel_format,
                              &format_count) &&
          format_count > 0))
        return nullptr;
    return txf_wgl_window_open(window, pixel_format)
               ? WGL(CreateContextAttribsARB)(window->dc, nullptr, context_attributes)
               : nullptr;
}

static bool create_context(void *user, const txf_gl_attempt *attempt, txf_error *error)
{
    gl_device *device = user;
    wgl_window *window = &device->platform_data.headless_window;
    device->context = txf_wgl_window_open(window, 0) ? WGL(CreateContext)(window->dc) : nullptr;
    bool is_current = device->context && WGL(MakeCurrent)(window->dc, device->context);
    if (is_current && WGL(CreateContextAttribsARB)) {
        wgl_window new_window = {}; /* A window's pixel format can be set only once. */
        HGLRC new_context = create_context_with_attributes(&new_window, window->dc, attempt);
        destroy_context(device);
        *window = new_window;
        device->context = new_context;
        is_current = new_context && WGL(MakeCurrent)(window->dc, new_context);
    }
    if (is_current)
        return true;
    destroy_context(device);
    txf_set_error(error, TXF_ERROR_UNSUPPORTED, "%s failed to create a context of any version",
                  device->base.info.name);
    return false;
}

txf_result txf_gl_headless_open(gl_device *device, size_t index, txf_gl_provider *provider,
                                txf_error *error)
{
    if (!txf_library_load("opengl32.dll"))
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "opengl32.dll is not installed");
    if (index > 0)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                        "there is no gl:%zu; Windows exposes only one GPU to OpenGL", index);
    *provider = (txf_gl_provider){create_context, destroy_context, txf_wgl_get_function, device,
                                  .one_gpu = true};
    return TXF_OK;
}

void txf_gl_headless_close(gl_device *device)
{
    destroy_context(device);
}
