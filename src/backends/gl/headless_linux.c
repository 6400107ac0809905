/* Enumerates GPUs through EGL. Displays are never terminated, because EGL shares them with the
 * whole process and does not count references to them. */
#include "backends/gl/egl_linux.h"
#include "backends/gl/extensions.h"
#include "backends/gl/headless.h"
#include "os/library.h"
#include "util/arithmetic.h"

constexpr size_t MAX_GPUS = 32;

/* Initializes at most `max_count` displays, because each one loads a driver, and returns their
 * number. Hardware drivers come before software drivers. */
static size_t find_displays(const egl_functions *egl, EGLDisplay *displays, size_t max_count)
{
    EGLDeviceEXT gpus[MAX_GPUS];
    EGLint gpu_count = 0;
    size_t display_count = 0;
    if (gl_is_extension_listed(egl->QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS),
                               "EGL_EXT_platform_device"))
        egl->QueryDevicesEXT(MAX_GPUS, gpus, &gpu_count);
    for (int is_software = 0; is_software <= 1; is_software++) {
        for (EGLint i = 0; i < gpu_count && display_count < max_count; i++) {
            if (gl_is_extension_listed(egl->QueryDeviceStringEXT(gpus[i], EGL_EXTENSIONS),
                                       "EGL_MESA_device_software") != is_software)
                continue;
            EGLDisplay display =
                egl->GetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, gpus[i], nullptr);
            if (egl->Initialize(display, nullptr, nullptr))
                displays[display_count++] = display;
        }
    }
    if (display_count > 0)
        return display_count;
    displays[0] = egl->GetDisplay(EGL_DEFAULT_DISPLAY);
    return egl->Initialize(displays[0], nullptr, nullptr) ? 1 : 0;
}

static void destroy_context(void *user)
{
    gl_device *device = user;
    const egl_functions *egl = &device->platform_data.egl;
    egl->MakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (device->context)
        egl->DestroyContext(device->display, device->context);
    if (device->surface)
        egl->DestroySurface(device->display, device->surface);
    device->context = device->surface = nullptr;
}

static bool choose_config(const gl_device *device, const txf_gl_attempt *attempt, EGLConfig *config)
{
    const egl_functions *egl = &device->platform_data.egl;
    EGLint es_bit = attempt->version >= 30 ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_ES2_BIT;
    /* clang-format off */
    const EGLint attributes[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
        EGL_RENDERABLE_TYPE, attempt->es ? es_bit : EGL_OPENGL_BIT,
        EGL_RED_SIZE, attempt->srgb ? 8 : 0,
        EGL_SAMPLES, (EGLint)attempt->samples,
        EGL_NONE};
    /* clang-format on */
    EGLint config_count = 0;
    return egl->BindAPI(attempt->es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) &&
           egl->ChooseConfig(device->display, attributes, config, 1, &config_count) &&
           config_count > 0;
}

static bool create_context(void *user, const txf_gl_attempt *attempt, txf_error *error)
{
    gl_device *device = user;
    const egl_functions *egl = &device->platform_data.egl;
    /* clang-format off */
    const EGLint surface_attributes[] = {
        EGL_WIDTH, 1,
        EGL_HEIGHT, 1,
        attempt->srgb ? EGL_GL_COLORSPACE : EGL_NONE, EGL_GL_COLORSPACE_SRGB,
        EGL_NONE};
    const EGLint context_attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION, (EGLint)attempt->version / 10,
        EGL_CONTEXT_MINOR_VERSION, (EGLint)attempt->version % 10,
        EGL_CONTEXT_FLAGS_KHR, attempt->debug ? EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR : 0,
        attempt->robust ? EGL_CONTEXT_OPENGL_ROBUST_ACCESS : EGL_NONE, EGL_TRUE,
        EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET,
        EGL_NONE};
    /* clang-format on */
    EGLConfig config = nullptr;
    if (choose_config(device, attempt, &config)) {
        device->context =
            egl->CreateContext(device->display, config, EGL_NO_CONTEXT, context_attributes);
        device->surface = egl->CreatePbufferSurface(device->display, config, surface_attributes);
    }
    bool is_created = device->context && device->surface;
    if (is_created &&
        egl->MakeCurrent(device->display, device->surface, device->surface, device->context))
        return true;
    destroy_context(device);
    txf_set_error(error, TXF_ERROR_UNSUPPORTED, "%s %s", device->base.info.name,
                  is_created ? "cannot make a context current while another vendor's context is "
                               "current; open it first, or set __GLVND_DISALLOW_PATCHING=1"
                             : "failed to create a context of any version");
    return false;
}

txf_result txf_gl_headless_open(gl_device *device, size_t index, txf_gl_provider *provider,
                                txf_error *error)
{
    egl_functions *egl = &device->platform_data.egl;
    EGLDisplay displays[MAX_GPUS];
    if (!txf_egl_load_functions(egl, txf_library_load("libEGL.so.1")))
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "libEGL.so.1 is not installed");
    size_t display_count = find_displays(egl, displays, TXF_MIN(index + 1, MAX_GPUS));
    if (display_count == 0)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "no EGL driver found a GPU");
    if (index >= display_count)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "there is no gl:%zu; the last device is gl:%zu",
                        index, display_count - 1);
    device->display = displays[index];
    *provider =
        (txf_gl_provider){create_context, destroy_context, egl->load, device, .one_gpu = true};
    return TXF_OK;
}

void txf_gl_headless_close(gl_device *device)
{
    if (device->context)
        destroy_context(device);
    if (device->platform_data.egl.ReleaseThread)
        device->platform_data.egl.ReleaseThread();
}
