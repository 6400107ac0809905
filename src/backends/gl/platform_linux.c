/* Determines whether the current context belongs to EGL or to GLX. */
#include "backends/gl/egl_linux.h"
#include "backends/gl/glx_linux.h"
#include "os/library.h"
#include "util/arithmetic.h"

txf_gl_loader txf_gl_platform_get_current_loader(void)
{
    static const struct {
        const char *library, *get_current_context, *get_proc_address;
    } platforms[] = {{"libEGL.so.1", "eglGetCurrentContext", "eglGetProcAddress"},
                     {"libGLX.so.0", "glXGetCurrentContext", "glXGetProcAddress"},
                     {"libGL.so.1", "glXGetCurrentContext", "glXGetProcAddress"}};
    for (size_t i = 0; i < TXF_COUNT(platforms); i++) {
        void *library = txf_library_find(platforms[i].library);
        void *(*get_current_context)(void) =
            (void *(*)(void))txf_library_get_function(library, platforms[i].get_current_context);
        if (get_current_context && get_current_context())
            return (txf_gl_loader)txf_library_get_function(library, platforms[i].get_proc_address);
    }
    return nullptr;
}

bool txf_gl_platform_attach(gl_device *device)
{
    device->report.egl = txf_egl_attach(device);
    return device->report.egl || txf_glx_attach(device);
}
