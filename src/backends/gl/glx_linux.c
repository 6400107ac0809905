/* GLX has no fences of its own, so it needs a fence context. The completion thread uses the display
 * only while the application's thread is blocked in adopt or close, so Xlib needs no locking. */
#include "backends/gl/glx_linux.h"

#include "backends/gl/fence.h"
#include "os/library.h"

#include <GL/glx.h>

/* The core library links neither GLX nor Xlib. It uses the copies that the application loaded. */
#define GET_FUNCTION(library, name) ((typeof(name) *)txf_library_get_function(library, #name))
#define GLX(name) GET_FUNCTION(device->platform_data.glx_library, name)
#define XLIB(name) GET_FUNCTION(find_xlib(), name)

static void *find_xlib(void)
{
    return txf_library_find("libX11.so.6");
}

static GLXContext get_current_context(const gl_device *device)
{
    return ((typeof(&glXGetCurrentContext))device->platform_data.glx_get_current_context)();
}

static bool is_current(const gl_device *device)
{
    return get_current_context(device) == device->context;
}

static bool find_config(const gl_device *device, void **config)
{
    int screen = 0;
    int attributes[] = {GLX_FBCONFIG_ID, 0, None};
    int config_count = 0;
    GLX(glXQueryContext)(device->display, device->context, GLX_SCREEN, &screen);
    GLX(glXQueryContext)(device->display, device->context, GLX_FBCONFIG_ID, &attributes[1]);
    GLXFBConfig *configs =
        GLX(glXChooseFBConfig)(device->display, screen, attributes, &config_count);
    if (!configs)
        return false;
    if (config_count > 0)
        *config = configs[0];
    XLIB(XFree)(configs); /* This frees only the array; the display owns the configurations. */
    return config_count > 0;
}

static void *create_fence_context(const gl_device *device, void *config,
                                  bool loses_context_on_reset)
{
    PFNGLXCREATECONTEXTATTRIBSARBPROC create_context = (PFNGLXCREATECONTEXTATTRIBSARBPROC)GLX(
        glXGetProcAddress)((const GLubyte *)"glXCreateContextAttribsARB");
    const int attributes[] = {GLX_CONTEXT_MAJOR_VERSION_ARB,
                              GL_FENCE_CONTEXT_MAJOR_VERSION,
                              GLX_CONTEXT_MINOR_VERSION_ARB,
                              GL_FENCE_CONTEXT_MINOR_VERSION,
                              loses_context_on_reset ? GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB
                                                     : None,
                              GLX_LOSE_CONTEXT_ON_RESET_ARB,
                              None};
    if (!create_context)
        return nullptr;
    return create_context(device->display, config, device->context, True, attributes);
}

static bool bind_fence_context(gl_device *device)
{
    return GLX(glXMakeContextCurrent)(device->display, None, None, device->fence_context);
}

static void unbind_fence_context(const gl_device *device)
{
    GLX(glXMakeContextCurrent)(device->display, None, None, nullptr);
}

static void destroy_fence_context(const gl_device *device)
{
    GLX(glXDestroyContext)(device->display, device->fence_context);
}

static int ignore_x_error(Display *, XErrorEvent *)
{
    return 0;
}

static const gl_fences *init_fences(gl_device *device)
{
    if (!find_xlib())
        return nullptr;
    /* GLX reports a failure as an X error, and the default handler exits the process. */
    XLIB(XSync)(device->display, False);
    XErrorHandler application_handler = XLIB(XSetErrorHandler)(ignore_x_error);
    const gl_fences *fences = txf_gl_fence_context_create(device);
    XLIB(XSync)(device->display, False);
    XLIB(XSetErrorHandler)(application_handler);
    return fences;
}

bool txf_glx_attach(gl_device *device)
{
    static const gl_fence_context_functions fence_context = {
        .find_config = find_config,
        .create = create_fence_context,
        .bind = bind_fence_context,
        .unbind = unbind_fence_context,
        .destroy = destroy_fence_context,
    };
    static const gl_platform platform = {is_current, init_fences, &fence_context};
    gl_platform_data *data = &device->platform_data;
    data->glx_library = txf_library_find("libGLX.so.0");
    if (!data->glx_library)
        data->glx_library = txf_library_find("libGL.so.1");
    data->glx_get_current_context = (txf_gl_function)GLX(glXGetCurrentContext);
    if (!data->glx_get_current_context || !get_current_context(device))
        return false;
    device->platform = &platform;
    device->context = get_current_context(device);
    device->display = GLX(glXGetCurrentDisplay)();
    return true;
}
