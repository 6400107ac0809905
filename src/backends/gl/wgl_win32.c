/* Contexts that belong to WGL. It has no fences of its own, so it needs a fence context. */
#include "backends/gl/wgl_win32.h"

#include "backends/gl/fence.h"

txf_function txf_wgl_get_function(const char *name)
{
    HMODULE library = GetModuleHandleW(L"opengl32.dll");
    /* The DLL exports only OpenGL 1.1 and WGL itself. */
    txf_function exported = txf_library_get_function(library, name);
    typeof(&wglGetProcAddress) get_proc_address =
        (typeof(&wglGetProcAddress))txf_library_get_function(library, "wglGetProcAddress");
    if (exported || !get_proc_address)
        return exported;
    PROC address = get_proc_address(name);
    /* Drivers report failure with any of these values. */
    bool is_missing = (intptr_t)address >= -1 && (intptr_t)address <= 3;
    return is_missing ? nullptr : (txf_function)address;
}

static bool open_window_with_parent(wgl_window *window, HWND parent, int pixel_format)
{
    WNDCLASSW window_class = {CS_OWNDC, DefWindowProcW, .lpszClassName = L"texferry-gl"};
    PIXELFORMATDESCRIPTOR descriptor = {sizeof descriptor, 1,
                                        PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL, .cColorBits = 24};
    RegisterClassW(&window_class); /* It fails harmlessly if the class is already registered. */
    window->handle = CreateWindowExW(0, window_class.lpszClassName, L"",
                                     WS_POPUP | WS_CLIPCHILDREN | WS_CLIPSIBLINGS, 0, 0, 1, 1,
                                     parent, nullptr, nullptr, nullptr);
    window->dc = window->handle ? GetDC(window->handle) : nullptr;
    if (window->dc && !pixel_format)
        pixel_format = ChoosePixelFormat(window->dc, &descriptor);
    if (window->dc && SetPixelFormat(window->dc, pixel_format, &descriptor))
        return true;
    txf_wgl_window_close(window);
    return false;
}

/* A message-only window is preferred. A broadcast waits for every top-level window, and this
 * window's thread does not process messages. */
bool txf_wgl_window_open(wgl_window *window, int pixel_format)
{
    return open_window_with_parent(window, HWND_MESSAGE, pixel_format) ||
           open_window_with_parent(window, nullptr, pixel_format);
}

void txf_wgl_window_close(wgl_window *window)
{
    if (window->dc)
        ReleaseDC(window->handle, window->dc);
    if (window->handle)
        DestroyWindow(window->handle);
    *window = (wgl_window){};
}

static bool is_current(const gl_device *device)
{
    return device->platform_data.get_current_context() == device->context;
}

static void *create_fence_context(const gl_device *device, void * /*config*/,
                                  bool loses_context_on_reset)
{
    typeof(&wglCreateContextAttribsARB) create_context = WGL(CreateContextAttribsARB);
    const int attributes[] = {TXF_WGL_CONTEXT_MAJOR_VERSION,
                              GL_FENCE_CONTEXT_MAJOR_VERSION,
                              TXF_WGL_CONTEXT_MINOR_VERSION,
                              GL_FENCE_CONTEXT_MINOR_VERSION,
                              loses_context_on_reset ? TXF_WGL_CONTEXT_RESET_NOTIFICATION_STRATEGY
                                                     : 0,
                              GL_LOSE_CONTEXT_ON_RESET,
                              0};
    return create_context ? create_context(device->display, device->context, attributes) : nullptr;
}

static bool bind_fence_context(gl_device *device)
{
    wgl_window *window = &device->platform_data.fence_window;
    return txf_wgl_window_open(window, GetPixelFormat(device->display)) &&
           WGL(MakeCurrent)(window->dc, device->fence_context);
}

static void unbind_fence_context(const gl_device *)
{
    WGL(MakeCurrent)(nullptr, nullptr);
}

static void destroy_fence_context(const gl_device *device)
{
    WGL(DeleteContext)(device->fence_context);
}

static void close_fence_window(gl_device *device)
{
    txf_wgl_window_close(&device->platform_data.fence_window);
}

txf_gl_loader txf_gl_platform_get_current_loader(void)
{
    bool has_context = txf_library_find("opengl32.dll") && WGL(GetCurrentContext)();
    return has_context ? txf_wgl_get_function : nullptr;
}

bool txf_gl_platform_attach(gl_device *device)
{
    static const gl_fence_context_functions fence_context = {
        .create = create_fence_context,
        .bind = bind_fence_context,
        .unbind = unbind_fence_context,
        .destroy = destroy_fence_context,
        .release_thread = close_fence_window,
    };
    static const gl_platform platform = {is_current, txf_gl_fence_context_create, &fence_context};
    if (!txf_gl_platform_get_current_loader())
        return false;
    device->platform = &platform;
    device->platform_data.get_current_context = WGL(GetCurrentContext);
    device->context = device->platform_data.get_current_context();
    device->display = WGL(GetCurrentDC)();
    return true;
}
