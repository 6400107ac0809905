#include "backends/gl/features.h"

#include "backends/gl/extensions.h"
#include "backends/gl/formats.h"
#include "gpu/vendor.h"
#include "util/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>

/* A version is 10 * major + minor. */
constexpr uint32_t NO_VERSION = UINT32_MAX;

/* A context has a feature if it meets the version, or has the extension, of any of its rows. */
static const struct {
    gl_features feature;
    uint32_t desktop_version, es_version;
    const char *extension;
} feature_table[] = {
    {GL_HAS_MINIMUM_VERSION, 21, 20, nullptr},
    {GL_HAS_DESKTOP, 0, NO_VERSION, nullptr},
    {GL_HAS_FRAMEBUFFERS, 30, 20, "GL_ARB_framebuffer_object"},
    {GL_HAS_FRAMEBUFFERS, NO_VERSION, NO_VERSION, "GL_EXT_framebuffer_object"},
    {GL_HAS_READ_FRAMEBUFFER, 30, 30, "GL_ARB_framebuffer_object"},
    {GL_HAS_READ_FRAMEBUFFER, NO_VERSION, NO_VERSION, "GL_EXT_framebuffer_blit"},
    {GL_HAS_PIXEL_BUFFERS, 21, 30, nullptr},
    {GL_HAS_PACK_INVERT, NO_VERSION, NO_VERSION, "GL_MESA_pack_invert"},
    {GL_HAS_PACK_INVERT, NO_VERSION, NO_VERSION, "GL_ANGLE_pack_reverse_row_order"},
    {GL_HAS_SRGB_CONTROL, 30, NO_VERSION, "GL_ARB_framebuffer_sRGB"},
    {GL_HAS_SRGB_CONTROL, NO_VERSION, NO_VERSION, "GL_EXT_sRGB_write_control"},
    {GL_HAS_LEVEL_QUERIES, 0, 31, nullptr},
    {GL_HAS_TEXTURE_STORAGE, 42, 30, "GL_ARB_texture_storage"},
    {GL_HAS_COMPUTE, 43, NO_VERSION, nullptr},
    {GL_HAS_BUFFER_STORAGE, 44, NO_VERSION, "GL_ARB_buffer_storage"},
    {GL_HAS_PINNED_MEMORY, NO_VERSION, NO_VERSION, "GL_AMD_pinned_memory"},
    {GL_HAS_QUERY_BUFFERS, 44, NO_VERSION, "GL_ARB_query_buffer_object"},
    {GL_HAS_DEBUG_OUTPUT, 43, 32, "GL_KHR_debug"},
    {GL_HAS_MEMORY_FD, NO_VERSION, NO_VERSION, "GL_EXT_memory_object_fd"},
    {GL_HAS_SEMAPHORE_FD, NO_VERSION, NO_VERSION, "GL_EXT_semaphore_fd"},
    {GL_HAS_MEMORY_INFO, NO_VERSION, NO_VERSION, "GL_NVX_gpu_memory_info"},
    {GL_HAS_VERTEX_ARRAYS, 30, 30, nullptr},
    {GL_HAS_INSTANCING, 33, 30, nullptr},
    {GL_HAS_SAMPLERS, 33, 30, "GL_ARB_sampler_objects"},
    {GL_HAS_CLIP_CONTROL, 45, NO_VERSION, "GL_ARB_clip_control"},
    {GL_HAS_CLIP_CONTROL, NO_VERSION, NO_VERSION, "GL_EXT_clip_control"},
    {GL_HAS_INDEXED_BLEND, 40, 32, nullptr},
    {GL_HAS_VIEWPORT_ARRAY, 41, NO_VERSION, nullptr},
    {GL_HAS_ARB_INSTANCED_ARRAYS, NO_VERSION, NO_VERSION, "GL_ARB_instanced_arrays"},
    {GL_HAS_PRIMITIVE_RESTART, 31, NO_VERSION, nullptr},
    {GL_HAS_ROBUSTNESS, 45, 32, "GL_ARB_robustness"},
    {GL_HAS_ROBUSTNESS, NO_VERSION, NO_VERSION, "GL_KHR_robustness"},
    {GL_HAS_TEXTURE_ARRAYS, 30, 30, nullptr},
    {GL_HAS_EXTENDED_FORMATS, 30, NO_VERSION, nullptr},
    {GL_HAS_SUB_IMAGES, 45, NO_VERSION, "GL_ARB_get_texture_sub_image"},
    {GL_HAS_S3TC, NO_VERSION, NO_VERSION, "GL_EXT_texture_compression_s3tc"},
    {GL_HAS_MEMORY_OBJECTS, NO_VERSION, NO_VERSION, "GL_EXT_memory_object"},
};

/* A feature is usable only if its entry points load. Some features are also reported publicly. */
static const struct {
    gl_features feature;
    txf_gl_feature public_feature;
    const char *public_name, *entry_points[4];
} required_entry_points[] = {
    {GL_HAS_INSTANCING,
     TXF_GL_INSTANCING,
     "instancing",
     {"glDrawArraysInstanced", "glVertexAttribDivisor", "glVertexAttribIPointer"}},
    {GL_HAS_COMPUTE,
     TXF_GL_COMPUTE,
     "compute",
     {"glDispatchCompute", "glBindImageTexture", "glTextureView", "glClearBufferSubData"}},
    {GL_HAS_BUFFER_STORAGE, TXF_GL_BUFFER_STORAGE, "buffer storage", {"glBufferStorage"}},
    {GL_HAS_TEXTURE_STORAGE, TXF_GL_TEXTURE_STORAGE, "texture storage", {"glTexStorage2D"}},
    {GL_HAS_DEBUG_OUTPUT, TXF_GL_DEBUG_OUTPUT, "debug output", {"glDebugMessageCallback"}},
    {GL_HAS_MEMORY_FD,
     TXF_GL_EXTERNAL_MEMORY,
     "external memory",
     {"glImportMemoryFdEXT", "glBufferStorageMemEXT"}},
    {GL_HAS_SEMAPHORE_FD, .entry_points = {"glImportSemaphoreFdEXT", "glWaitSemaphoreEXT"}},
    {GL_HAS_MEMORY_OBJECTS, .entry_points = {"glGetUnsignedBytei_vEXT", "glGetUnsignedBytevEXT"}},
    {GL_HAS_SUB_IMAGES, .entry_points = {"glGetTextureSubImage", "glCopyImageSubData"}},
    {GL_HAS_SAMPLERS, .entry_points = {"glBindSampler"}},
    {GL_HAS_FRAMEBUFFERS, .entry_points = {"glBindFramebuffer", "glFramebufferTexture2D"}},
};

const char *txf_gl_feature_name(txf_gl_feature feature)
{
    for (size_t i = 0; i < TXF_COUNT(required_entry_points); i++) {
        if (required_entry_points[i].public_feature == feature)
            return required_entry_points[i].public_name;
    }
    return nullptr;
}

static const char *get_string(const gl_device *device, GLenum name)
{
    const char *string = (const char *)device->gl.GetString(name);
    return string ? string : "";
}

static bool has_extension(const gl_device *device, const char *name)
{
    if (device->report.version < 30)
        return gl_is_extension_listed(get_string(device, GL_EXTENSIONS), name);
    for (GLint i = gl_get_integer(device, GL_NUM_EXTENSIONS); i-- > 0;) {
        if (strcmp((const char *)device->gl.GetStringi(GL_EXTENSIONS, (GLuint)i), name) == 0)
            return true;
    }
    return false;
}

static bool has_fixed_function_pipeline(const gl_device *device)
{
    uint32_t version = device->report.version;
    if (version >= 30 &&
        (gl_get_integer(device, GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT))
        return false;
    if (version >= 32)
        return gl_get_integer(device, GL_CONTEXT_PROFILE_MASK) &
               GL_CONTEXT_COMPATIBILITY_PROFILE_BIT;
    return version < 31 || has_extension(device, "GL_ARB_compatibility");
}

/* Returns whether extensions provide the parts of OpenGL 4.3 that the kernels use. */
static bool has_compute_extensions(const gl_device *device)
{
    static const char *const extensions[] = {"GL_ARB_compute_shader",
                                             "GL_ARB_shader_storage_buffer_object",
                                             "GL_ARB_shader_image_load_store",
                                             "GL_ARB_clear_buffer_object",
                                             "GL_ARB_explicit_uniform_location",
                                             "GL_ARB_separate_shader_objects"};
    for (size_t i = 0; i < TXF_COUNT(extensions); i++) {
        if (!has_extension(device, extensions[i]))
            return false;
    }
    return true;
}

static uint32_t parse_version(const char *version_string)
{
    char *end = nullptr;
    long major = strtol(version_string + strcspn(version_string, "0123456789"), &end, 10);
    long minor = *end == '.' ? strtol(end + 1, nullptr, 10) : 0;
    return (uint32_t)(10 * major + minor);
}

static void detect_features(gl_device *device)
{
    const char *version_string = get_string(device, GL_VERSION);
    bool is_es = strncmp(version_string, "OpenGL ES", strlen("OpenGL ES")) == 0;
    uint32_t version = parse_version(version_string);
    device->report = (txf_gl_report){.version = version, .es = is_es};
    for (size_t i = 0; i < TXF_COUNT(feature_table); i++) {
        if (version >= (is_es ? feature_table[i].es_version : feature_table[i].desktop_version) ||
            (feature_table[i].extension && has_extension(device, feature_table[i].extension)))
            device->features |= feature_table[i].feature;
    }
    if (!has_extension(device, "GL_ARB_copy_image") && version < 43)
        device->features &= ~(uint32_t)GL_HAS_SUB_IMAGES;
    /* Before ES 3.2, Mesa advertises these extensions but does not provide their functions. */
    if (is_es && version < 32)
        device->features &= ~(uint32_t)(GL_HAS_MEMORY_OBJECTS | GL_HAS_MEMORY_FD);
    if (!is_es && has_fixed_function_pipeline(device))
        device->features |= GL_HAS_FIXED_FUNCTION;
    /* NVIDIA reports the version that was requested, but compiles shaders of any version. */
    if (!is_es && version >= 33 && strstr(version_string, "NVIDIA") &&
        has_compute_extensions(device))
        device->features |= GL_HAS_COMPUTE;
}

/* Removes the features whose entry points do not load, and reports the public ones that remain. */
static void check_entry_points(gl_device *device, txf_gl_loader loader)
{
    for (size_t i = 0; i < TXF_COUNT(required_entry_points); i++) {
        const char *const *names = required_entry_points[i].entry_points;
        uint32_t feature = required_entry_points[i].feature;
        for (size_t j = 0; j < TXF_COUNT(required_entry_points->entry_points) && names[j]; j++) {
            if (!loader(names[j]))
                device->features &= ~feature;
        }
        if (gl_has_features(device, feature))
            device->report.features |= required_entry_points[i].public_feature;
    }
}

static bool has_srgb_default_framebuffer(const gl_device *device)
{
    const gl_functions *gl = &device->gl;
    GLenum back_buffer = device->report.es ? GL_BACK : GL_BACK_LEFT;
    if (device->report.version < 30 || gl_get_integer(device, GL_FRAMEBUFFER_BINDING) != 0 ||
        gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return false;
    GLint object_type = GL_NONE;
    GLint encoding = GL_NONE;
    gl->GetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, back_buffer,
                                            GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &object_type);
    if (object_type != GL_NONE)
        gl->GetFramebufferAttachmentParameteriv(
            GL_FRAMEBUFFER, back_buffer, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, &encoding);
    return encoding == GL_SRGB;
}

static void fill_report(gl_device *device)
{
    txf_gl_report *report = &device->report;
    bool has_context_flags = report->version >= (report->es ? 32U : 30U);
    report->core = !report->es && !gl_has_features(device, GL_HAS_FIXED_FUNCTION);
    report->software = device->base.info.software;
    report->samples = (uint32_t)gl_get_integer(device, GL_SAMPLES);
    report->srgb = has_srgb_default_framebuffer(device);
    report->debug =
        has_context_flags && (gl_get_integer(device, GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_DEBUG_BIT);
    report->robust =
        gl_has_features(device, GL_HAS_ROBUSTNESS) &&
        gl_get_integer(device, GL_RESET_NOTIFICATION_STRATEGY) == GL_LOSE_CONTEXT_ON_RESET;
}

static void fill_device_info(gl_device *device)
{
    txf_device_info *info = &device->base.info;
    const char *renderer = get_string(device, GL_RENDERER);
    memset(info->uuid, 0, sizeof info->uuid);
    info->api = TXF_API_GL;
    info->software = strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe") ||
                     strstr(renderer, "SwiftShader");
    GLint max_texture_size = gl_get_integer(device, GL_MAX_TEXTURE_SIZE);
    info->max_size = (uint32_t)TXF_MIN(max_texture_size, TXF_MAX_SIZE);
    info->formats = txf_gl_get_supported_formats(device);
    txf_set_vendor(info, get_string(device, GL_VENDOR));
    snprintf(info->model, sizeof info->model, "%s", renderer);
    snprintf(info->driver, sizeof info->driver, "%s%s",
             gl_has_features(device, GL_HAS_DESKTOP) ? "OpenGL " : "",
             get_string(device, GL_VERSION));
    if (gl_has_features(device, GL_HAS_MEMORY_INFO) && !info->software) {
        GLint total_kib = gl_get_integer(device, GL_GPU_MEMORY_INFO_TOTAL_AVAILABLE_MEMORY_NVX);
        GLint free_kib = gl_get_integer(device, GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX);
        info->memory_total = 1024 * (uint64_t)total_kib;
        info->memory_free = 1024 * (uint64_t)free_kib;
    }
    if (gl_has_features(device, GL_HAS_MEMORY_OBJECTS))
        device->gl.GetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, info->uuid);
}

txf_result txf_gl_inspect_context(gl_device *device, txf_gl_loader loader, txf_error *error)
{
    gl_functions *gl = &device->gl;
    device->features = 0;
#define LOAD(name, upper) gl->name = (PFNGL##upper##PROC)loader("gl" #name);
    TXF_GL_FUNCTIONS(LOAD)
#undef LOAD
    if (!gl->GetString || !gl->GetIntegerv || !gl->GetString(GL_VERSION))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "no context is current, or `loader` does not provide its functions");
    detect_features(device);
    check_entry_points(device, loader);
    if (!gl_has_features(device, GL_HAS_MINIMUM_VERSION | GL_HAS_FRAMEBUFFERS))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "texferry needs OpenGL 2.1 with framebuffer objects, or ES 2; found %s",
                        get_string(device, GL_VERSION));
    fill_device_info(device);
    fill_report(device);
    return TXF_OK;
}
