#include "backends/gl/caps.h"

#include "backends/gl/fence.h"

#include <stdio.h>

constexpr GLint64 MIN_STORAGE_BLOCK_SIZE = 64 << 20;

/* Returns null if the device can run kernels. */
static const char *get_compute_unavailable_reason(const gl_device *device)
{
    if (!gl_has_features(device, GL_HAS_COMPUTE))
        return "compute shaders need desktop OpenGL 4.3";
    if (!gl_has_features(device, GL_HAS_BUFFER_STORAGE))
        return "compute shaders need GL_ARB_buffer_storage";
    GLint64 max_block_size = 0;
    device->gl.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &max_block_size);
    if (max_block_size < MIN_STORAGE_BLOCK_SIZE)
        return "GL_MAX_SHADER_STORAGE_BLOCK_SIZE is less than 64 MB";
    return nullptr;
}

txf_result txf_gl_init_caps(gl_device *device, txf_error *error)
{
    if (!txf_gl_platform_attach(device))
        return TXF_FAIL(error, TXF_ERROR_INVALID, TXF_GL_NO_CONTEXT_MESSAGE);
    txf_device *base = &device->base;
    const char *reason = get_compute_unavailable_reason(device);
    bool has_compute = reason == nullptr;
    snprintf(base->compute_unavailable_reason, sizeof base->compute_unavailable_reason, "%s",
             reason ? reason : "");
    /* A device without kernels uses no buffer objects. GL then transfers synchronously to and from
     * any host memory, so no fences are needed. */
    device->fences = has_compute ? device->platform->init_fences(device) : nullptr;
    txf_caps caps = {
        .has_host_import = !has_compute || gl_has_features(device, GL_HAS_PINNED_MEMORY),
        .has_compute = has_compute,
        .has_emulated_compute = base->info.software,
        .has_async_completion = device->fences != nullptr,
        .can_wait_on_any_thread = !device->fences || device->fences->can_wait_on_any_thread,
        .is_thread_bound = !device->owns_context,
        .upload_conversions = gl_has_features(device, GL_HAS_DESKTOP) ? FLAG_SWAP_RED_BLUE : 0,
        .has_external_memory = gl_has_features(device, GL_HAS_MEMORY_FD),
        .has_external_semaphores = gl_has_features(device, GL_HAS_SEMAPHORE_FD),
        .external_memory_extension = "GL_EXT_memory_object_fd",
        .has_driver_uuid = true,
        .has_registrable_buffers = true,
        .has_helper_interop = true,
    };
    if (gl_has_features(device, GL_HAS_MEMORY_OBJECTS))
        device->gl.GetUnsignedBytevEXT(GL_DRIVER_UUID_EXT, caps.driver_uuid);
    txf_device_set_caps(base, &caps);
    return TXF_OK;
}
