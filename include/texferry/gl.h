/* OpenGL: adopt an application's context, wrap its textures, and get the native handles of
 * texferry's objects. This header includes no GL header.
 *
 * An adopted device works on the thread where its context is current. Every call preserves the
 * context's state, and never reads its error queue. On any other thread, a call that needs the
 * context fails with TXF_ERROR_INVALID, and a destroy or close defers deletion to the next call
 * that has the context. Do not call during transform feedback.
 *
 * An opened device has a headless context on a thread of its own, so any thread may use it, and
 * that thread's current context is preserved. To open another vendor's device beside an NVIDIA
 * GLX context, open it before that context first becomes current, or set
 * __GLVND_DISALLOW_PATCHING=1. */
#ifndef TEXFERRY_GL_H
#define TEXFERRY_GL_H

#include <texferry/texferry.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The signature of glfwGetProcAddress and eglGetProcAddress. */
typedef void (*txf_gl_function)(void);
typedef txf_gl_function (*txf_gl_loader)(const char *name);

/* Adopts the GLX, EGL or WGL context that is current on this thread. It must be at least OpenGL
 * 2.1 with framebuffer objects, or ES 2. The application still owns the context, and destroys it
 * only after the device and its objects are closed. If `loader` is NULL, the window system's
 * loader is used. It blocks to compile shaders and test the routes. */
TXF_API txf_device *txf_gl_adopt(txf_gl_loader loader, const txf_device_options *options,
                                 txf_error *error);

/* These are bits. A context has a feature only if the driver lists it and its entry points load. */
typedef enum txf_gl_feature {
    TXF_GL_INSTANCING = 1 << 0,
    TXF_GL_COMPUTE = 1 << 1, /* Desktop OpenGL only. */
    TXF_GL_BUFFER_STORAGE = 1 << 2,
    TXF_GL_TEXTURE_STORAGE = 1 << 3,
    TXF_GL_DEBUG_OUTPUT = 1 << 4,
    TXF_GL_EXTERNAL_MEMORY = 1 << 5
} txf_gl_feature;

/* Returns the name of `feature`, such as "instancing", or NULL for any other value. */
TXF_API const char *txf_gl_feature_name(txf_gl_feature feature);

/* The context to create. A version is written as major * 10 + minor, so 43 means 4.3. */
typedef struct txf_gl_request {
    /* The minimum versions of desktop OpenGL and of ES. If only one is set, the other API is not
     * accepted. */
    uint32_t minimum, minimum_es;
    uint32_t needs; /* The required features, as txf_gl_feature bits. */
    /* The rest are optional, and are dropped if the driver cannot provide them. `version` is the
     * highest version to request, though a driver may provide a higher one. Default: 46. Request
     * 31 or less to get the fixed-function pipeline. */
    uint32_t version;
    uint32_t samples;
    bool srgb, debug, robust;
    uint64_t reserved[4];
} txf_gl_request;

/* The properties that the context reports. `srgb` and `samples` describe its default
 * framebuffer. */
typedef struct txf_gl_report {
    uint32_t version;
    bool es, core;
    bool egl; /* False for GLX and WGL. */
    bool software;
    uint32_t samples;
    bool srgb, debug, robust;
    uint32_t features;
    /* Each optional request that was not met, with the reason. It is empty for txf_gl_adopt. */
    char given_up[384];
    uint64_t reserved[8];
} txf_gl_report;

/* Returns the report of `device`, which owns it, or NULL if it is not a GL device. */
TXF_API const txf_gl_report *txf_gl_get_report(const txf_device *device);

/* One context configuration that negotiation tries. */
typedef struct txf_gl_attempt {
    uint32_t platform;
    uint32_t version; /* From 32 up, this requests a core profile unless `es` is set. */
    bool es;
    uint32_t samples;
    bool srgb, debug, robust;
} txf_gl_attempt;

/* The callbacks by which negotiation creates contexts in a window system, such as GLFW or SDL. */
typedef struct txf_gl_provider {
    /* Creates the context that `attempt` describes, makes it current, and returns true. On
     * failure it fills in `error` and returns false. */
    bool (*create)(void *user, const txf_gl_attempt *attempt, txf_error *error);
    void (*destroy)(void *user);
    txf_gl_loader loader;
    void *user;
    /* The number of platforms, such as GLX and EGL. txf_gl_attempt.platform is an index, and 0
     * is preferred. Default: 1. */
    uint32_t platforms;
    /* Every context has the same driver, so negotiation accepts a software driver without
     * searching for a GPU. */
    bool one_gpu;
    uint64_t reserved[4];
} txf_gl_provider;

/* Creates the best available context for `options->gl` through `provider`, and adopts it. It
 * tries OpenGL 4.6 down to 2.1, then ES 3 and 2, and accepts a software driver last. The caller
 * destroys the context after closing the device. It blocks, and calls `provider` on this thread.
 * txf_window_open and txf_device_open negotiate by themselves. */
TXF_API txf_device *txf_gl_negotiate(const txf_gl_provider *provider,
                                     const txf_device_options *options, txf_error *error);

typedef struct txf_gl_image_desc {
    uint32_t texture; /* Required. */
    uint32_t target;  /* GL_TEXTURE_2D (the default), GL_TEXTURE_2D_ARRAY or GL_TEXTURE_CUBE_MAP. */
    uint32_t level, layer; /* For a cube map, `layer` is the face. */
    /* The size and format of that level. Default: queried from GL, which ES cannot do before
     * 3.1. GL hides the order of 8-bit channels, so among those formats the choice only decides
     * whether the fourth channel is alpha. */
    uint32_t width, height;
    txf_format format;
    uint64_t reserved[4];
} txf_gl_image_desc;

/* Creates an image from `desc->texture`. The application keeps the texture, and does not
 * reallocate its storage, until the image is destroyed. */
TXF_API txf_image *txf_gl_wrap(txf_device *device, const txf_gl_image_desc *desc, txf_error *error);

/* Returns the texture of `image`, which still owns it, or 0 if it is not a GL image. */
TXF_API uint32_t txf_gl_texture(const txf_image *image);

/* Calls `function(user)` with the context of `device` current, and blocks until it returns. Use
 * this to draw on an opened device. GL state that `function` sets persists to the next call. */
TXF_API txf_result txf_gl_call(txf_device *device, void (*function)(void *user), void *user,
                               txf_error *error);

#ifdef __cplusplus
}
#endif
#endif
