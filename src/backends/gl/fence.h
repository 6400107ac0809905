/* Fences, which signal that a job is complete.
 *
 * Waiting on a GL sync object needs a current context. So the job queue's completion thread gets a
 * context of its own in the device's share group: the fence context. */
#ifndef TXF_BACKENDS_GL_FENCE_H
#define TXF_BACKENDS_GL_FENCE_H

#include "backends/gl/device.h"

typedef struct gl_fences {
    void *(*create)(const gl_device *device); /* Returns null on failure. */
    txf_result (*wait)(const gl_device *device, void *fence, uint64_t timeout_ns);
    void (*destroy)(const gl_device *device, void *fence);
    bool can_wait_on_any_thread;
} gl_fences;

/* Sync objects are a core feature from OpenGL 3.2. */
constexpr int GL_FENCE_CONTEXT_MAJOR_VERSION = 3;
constexpr int GL_FENCE_CONTEXT_MINOR_VERSION = 2;

/* The platform's steps in the life of the fence context. */
typedef struct gl_fence_context_functions {
    /* `find_config` and `create` run on the completion thread, and not on the calling thread. */
    bool is_created_on_completion_thread;
    /* Optional. Finds the framebuffer configuration of the device's context. */
    bool (*find_config)(const gl_device *device, void **config);
    /* Returns a new context that shares objects with the device's, or null. */
    void *(*create)(const gl_device *device, void *config, bool loses_context_on_reset);
    /* Make `device->fence_context` current on the completion thread, and no longer current. */
    bool (*bind)(gl_device *device);
    void (*unbind)(const gl_device *device);
    void (*destroy)(const gl_device *device);
    /* Optional. Frees the completion thread's resources, even if it has no fence context. */
    void (*release_thread)(gl_device *device);
} gl_fence_context_functions;

/* Creates the fence context and makes it current on the completion thread. Returns fences that are
 * GL sync objects, or null on failure. */
const gl_fences *txf_gl_fence_context_create(gl_device *device);

/* Destroys the fence context, if any, and the platform's resources on the completion thread. */
void txf_gl_fence_context_destroy(gl_device *device);

#endif
