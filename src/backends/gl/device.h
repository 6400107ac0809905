/* A GL device, and how a task reaches its context. An adopted context is current on the
 * application's thread; an opened one is current on a thread that the device owns. */
#ifndef TXF_BACKENDS_GL_DEVICE_H
#define TXF_BACKENDS_GL_DEVICE_H

#include "backends/gl/functions.h"
#include "backends/gl/platform.h"
#include "gpu/commands.h"

#include <texferry/gl.h>

typedef enum gl_features : uint32_t {
    GL_HAS_MINIMUM_VERSION = 1U << 0, /* OpenGL 2.1 or ES 2. */
    GL_HAS_DESKTOP = 1U << 1,         /* OpenGL, as opposed to OpenGL ES. */
    GL_HAS_FRAMEBUFFERS = 1U << 2,
    GL_HAS_READ_FRAMEBUFFER = 1U << 3,
    /* Also row lengths, base levels and sRGB textures. Only ES 2 lacks these. */
    GL_HAS_PIXEL_BUFFERS = 1U << 4,
    GL_HAS_FIXED_FUNCTION = 1U << 5,
    GL_HAS_PACK_INVERT = 1U << 6,
    GL_HAS_SRGB_CONTROL = 1U << 7,
    GL_HAS_LEVEL_QUERIES = 1U << 8,
    GL_HAS_TEXTURE_STORAGE = 1U << 9,
    GL_HAS_COMPUTE = 1U << 10,
    GL_HAS_BUFFER_STORAGE = 1U << 11,
    GL_HAS_PINNED_MEMORY = 1U << 12,
    GL_HAS_QUERY_BUFFERS = 1U << 13,
    GL_HAS_DEBUG_OUTPUT = 1U << 14,
    GL_HAS_MEMORY_OBJECTS = 1U << 15,
    GL_HAS_TEXTURE_ARRAYS = 1U << 16,
    GL_HAS_EXTENDED_FORMATS = 1U << 17, /* Colour formats other than 8-bit RGB and RGBA. */
    GL_HAS_SUB_IMAGES = 1U << 18,       /* Reads and copies any texture without a framebuffer. */
    GL_HAS_S3TC = 1U << 19,
    GL_HAS_MEMORY_FD = 1U << 20,
    GL_HAS_SEMAPHORE_FD = 1U << 21,
    GL_HAS_MEMORY_INFO = 1U << 22,
    GL_HAS_VERTEX_ARRAYS = 1U << 23,
    GL_HAS_INSTANCING = 1U << 24,
    GL_HAS_SAMPLERS = 1U << 25,
    GL_HAS_CLIP_CONTROL = 1U << 26,
    GL_HAS_ROBUSTNESS = 1U << 27,
    GL_HAS_INDEXED_BLEND = 1U << 28,
    GL_HAS_VIEWPORT_ARRAY = 1U << 29,
    GL_HAS_ARB_INSTANCED_ARRAYS = 1U << 30,
    GL_HAS_PRIMITIVE_RESTART = 1U << 31,
} gl_features;

struct gl_device {
    txf_device base;
    gl_functions gl;
    uint32_t features; /* A set of gl_features. */
    txf_gl_report report;
    GLuint programs[TXF_KERNEL_COUNT][TXF_VARIANT_COUNT];

    const gl_platform *platform;
    gl_platform_data platform_data;
    void *display, *context, *surface; /* The platform's handles. */
    const struct gl_fences *fences;    /* Null if a submission blocks until it is complete. */
    void *fence_context;               /* See fence.h. */

    bool owns_context; /* It was opened, not adopted. */
    txf_worker context_thread;
    /* The application has used the context, so each task must preserve its state. */
    bool has_application_state;
    /* A task is running, so the context is current. Otherwise GL objects cannot be deleted. */
    bool is_in_task;
};

/* Returns whether `device` has all of `features`. */
static inline bool gl_has_features(const gl_device *device, uint32_t features)
{
    return (device->features & features) == features;
}

/* These implement the txf_backend functions of the same names. */
txf_result txf_gl_device_open(txf_device *base, size_t index, txf_error *error);
void txf_gl_device_close(txf_device *base);
txf_result txf_gl_device_check_usable(txf_device *base, txf_error *error);
txf_result txf_gl_device_run(txf_device *base, txf_task task, void *user, txf_error *error);
void txf_gl_device_run_if_idle(txf_device *base, txf_task task, void *user);

/* Calls `function` on the thread where the context is current, and waits for it. */
[[nodiscard]] txf_result txf_gl_device_call_with_context(gl_device *device,
                                                         txf_worker_function function,
                                                         void *argument, txf_error *error);

#endif
