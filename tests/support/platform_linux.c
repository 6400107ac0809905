#include "support/platform.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>

constexpr EGLint MAX_GPU_COUNT = 16;
constexpr int MAX_COUNTED_FDS = 4096;

gl_binding gl_binding_get(void)
{
    return (gl_binding){eglGetCurrentDisplay(), eglGetCurrentContext()};
}

void gl_binding_set(gl_binding binding)
{
    eglMakeCurrent(binding.display, nullptr, nullptr, binding.context);
}

bool gl_binding_create(gl_binding *binding, bool is_es)
{
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, is_es ? 3 : 1, EGL_NONE};
    EGLDeviceEXT gpus[MAX_GPU_COUNT];
    EGLint gpu_count = 0;
    ((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(MAX_GPU_COUNT, gpus,
                                                                         &gpu_count);
    for (EGLint i = 0; i < gpu_count && !binding->context; i++) {
        binding->display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, gpus[i], nullptr);
        if (eglInitialize(binding->display, nullptr, nullptr) &&
            eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API))
            binding->context =
                eglCreateContext(binding->display, EGL_NO_CONFIG_KHR, nullptr, version);
    }
    return binding->context && eglMakeCurrent(binding->display, nullptr, nullptr, binding->context);
}

void gl_binding_destroy(gl_binding binding)
{
    eglMakeCurrent(binding.display, nullptr, nullptr, nullptr);
    eglDestroyContext(binding.display, binding.context);
}

void init_test_platform(void)
{
}

bool has_display(void)
{
    return getenv("DISPLAY") || getenv("WAYLAND_DISPLAY");
}

bool matches_pattern(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

int count_open_files(void)
{
    int count = 0;
    for (int fd = 0; fd < MAX_COUNTED_FDS; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}
