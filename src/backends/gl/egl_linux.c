/* Any thread can wait on an EGL fence, but NVIDIA's driver waits for the GPU when it creates one.
 * So GL sync objects with a fence context are preferred. */
#include "backends/gl/egl_linux.h"

#include "backends/gl/extensions.h"
#include "backends/gl/fence.h"
#include "os/library.h"

bool txf_egl_load_functions(egl_functions *egl, void *library)
{
    egl->load = (txf_gl_loader)txf_library_get_function(library, "eglGetProcAddress");
    if (!egl->load)
        return false;
#define LOAD(name, upper) egl->name = (PFNEGL##upper##PROC)egl->load("egl" #name);
    TXF_EGL_FUNCTIONS(LOAD)
#undef LOAD
    return egl->GetCurrentContext != nullptr;
}

static bool is_current(const gl_device *device)
{
    return device->platform_data.egl.GetCurrentContext() == device->context;
}

static void *create_fence(const gl_device *device)
{
    return device->platform_data.egl.CreateSyncKHR(device->display, EGL_SYNC_FENCE_KHR, nullptr);
}

static txf_result wait_for_fence(const gl_device *device, void *fence, uint64_t timeout_ns)
{
    const egl_functions *egl = &device->platform_data.egl;
    EGLint status = egl->ClientWaitSyncKHR(device->display, fence, 0, timeout_ns);
    if (status == EGL_TIMEOUT_EXPIRED_KHR)
        return TXF_TIMEOUT;
    return status == EGL_CONDITION_SATISFIED_KHR ? TXF_OK : TXF_ERROR_DEVICE_LOST;
}

static void destroy_fence(const gl_device *device, void *fence)
{
    device->platform_data.egl.DestroySyncKHR(device->display, fence);
}

static bool find_config(const gl_device *device, void **config)
{
    const egl_functions *egl = &device->platform_data.egl;
    /* Only devices with kernels use fences, and kernels need desktop GL. */
    egl->BindAPI(EGL_OPENGL_API);
    EGLint attributes[] = {EGL_CONFIG_ID, 0, EGL_NONE};
    *config = EGL_NO_CONFIG_KHR;
    egl->QueryContext(device->display, device->context, EGL_CONFIG_ID, &attributes[1]);
    if (attributes[1] != 0)
        egl->ChooseConfig(device->display, attributes, config, 1, &(EGLint){});
    return true;
}

static void *create_fence_context(const gl_device *device, void *config,
                                  bool loses_context_on_reset)
{
    const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,
        GL_FENCE_CONTEXT_MAJOR_VERSION,
        EGL_CONTEXT_MINOR_VERSION,
        GL_FENCE_CONTEXT_MINOR_VERSION,
        loses_context_on_reset ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY : EGL_NONE,
        EGL_LOSE_CONTEXT_ON_RESET,
        EGL_NONE};
    return device->platform_data.egl.CreateContext(device->display, config, device->context,
                                                   attributes);
}

static bool bind_fence_context(gl_device *device)
{
    return device->platform_data.egl.MakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                                                 device->fence_context);
}

static void unbind_fence_context(const gl_device *device)
{
    device->platform_data.egl.MakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                                          EGL_NO_CONTEXT);
}

static void destroy_fence_context(const gl_device *device)
{
    device->platform_data.egl.DestroyContext(device->display, device->fence_context);
}

static void release_thread(gl_device *device)
{
    device->platform_data.egl.ReleaseThread();
}

static const gl_fences *init_fences(gl_device *device)
{
    static const gl_fences egl_fences = {create_fence, wait_for_fence, destroy_fence,
                                         .can_wait_on_any_thread = true};
    const char *extensions = device->platform_data.egl.QueryString(device->display, EGL_EXTENSIONS);
    const gl_fences *fences = nullptr;
    if (!device->base.info.software &&
        gl_is_extension_listed(extensions, "EGL_KHR_surfaceless_context"))
        fences = txf_gl_fence_context_create(device);
    if (!fences && gl_is_extension_listed(extensions, "EGL_KHR_fence_sync"))
        fences = &egl_fences;
    return fences;
}

bool txf_egl_attach(gl_device *device)
{
    static const gl_fence_context_functions fence_context = {
        .is_created_on_completion_thread = true, /* eglBindAPI changes the thread's state. */
        .find_config = find_config,
        .create = create_fence_context,
        .bind = bind_fence_context,
        .unbind = unbind_fence_context,
        .destroy = destroy_fence_context,
        .release_thread = release_thread,
    };
    static const gl_platform platform = {is_current, init_fences, &fence_context};
    egl_functions *egl = &device->platform_data.egl;
    if (!txf_egl_load_functions(egl, txf_library_find("libEGL.so.1")) || !egl->GetCurrentContext())
        return false;
    device->platform = &platform;
    device->context = egl->GetCurrentContext();
    device->display = egl->GetCurrentDisplay();
    return true;
}
