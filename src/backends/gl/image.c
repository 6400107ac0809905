/* The GL error queue belongs to the application, so failure is detected by querying the object. */
#include "backends/gl/image.h"

#include "backends/gl/formats.h"
#include "util/gpu_identity.h"

static const gl_device *get_device(const gl_image *image)
{
    return (const gl_device *)image->base.object.device;
}

GLint txf_gl_image_get_level_parameter(const gl_image *image, GLenum name)
{
    GLint value = 0;
    get_device(image)->gl.GetTexLevelParameteriv(gl_image_get_face_target(image), image->level,
                                                 name, &value);
    return value;
}

/* A kernel can bind the texture only if its raw words match what a transfer returns. Mesa may
 * reverse 10-bit channels, and stores a mutable texture in the order of its first upload. */
void txf_gl_image_select_kernel_access(gl_image *image, bool is_immutable)
{
    bool is_nvidia = txf_has_vendor(&get_device(image)->base.info, "NVIDIA");
    bool needs_unorm_view = image->internal_format == GL_SRGB8_ALPHA8 && is_nvidia;
    GLenum format = needs_unorm_view ? GL_RGBA8 : image->internal_format;
    bool has_known_layout = format == GL_RGBA8 || format == GL_R32F || format == GL_RGBA16 ||
                            format == GL_RGBA16F || (format == GL_RGB10_A2 && is_nvidia);
    bool needs_view = needs_unorm_view || image->target != GL_TEXTURE_2D || image->level != 0;
    image->base.is_storage_compatible =
        has_known_layout && (is_immutable || (is_nvidia && !needs_view));
    image->view_format = needs_view ? format : 0;
}

txf_result txf_gl_image_create(txf_image *base, txf_error *error)
{
    gl_image *image = (gl_image *)base;
    const gl_device *device = get_device(image);
    const gl_functions *gl = &device->gl;
    GLsizei width = (GLsizei)base->desc.width;
    GLsizei height = (GLsizei)base->desc.height;
    gl_format format = *txf_gl_get_format(base->desc.format);
    bool is_es = !gl_has_features(device, GL_HAS_DESKTOP);
    if (is_es) /* ES cannot upload RGBA pixels to an RGB texture. */
        format.internal_format = txf_format_has_flag(base->desc.format, TXF_FORMAT_FLAG_SRGB)
                                     ? GL_SRGB8_ALPHA8
                                     : GL_RGBA8;
    image->target = GL_TEXTURE_2D;
    image->internal_format = format.internal_format;
    base->is_bgra = false;
    txf_gl_image_select_kernel_access(image, true);
    gl->GenTextures(1, &image->texture);
    gl->BindTexture(GL_TEXTURE_2D, image->texture);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    if (gl_has_features(device, GL_HAS_PIXEL_BUFFERS))
        gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    if (gl_has_features(device, GL_HAS_TEXTURE_STORAGE))
        gl->TexStorage2D(GL_TEXTURE_2D, 1, format.internal_format, width, height);
    else
        gl->TexImage2D(GL_TEXTURE_2D, 0, is_es ? GL_RGBA : (GLint)format.internal_format, width,
                       height, 0, format.pixel_format, format.pixel_type, nullptr);
    if (gl_has_features(device, GL_HAS_LEVEL_QUERIES) &&
        txf_gl_image_get_level_parameter(image, GL_TEXTURE_WIDTH) != width)
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "%s failed to allocate a %dx%d texture",
                        device->base.info.name, width, height);
    return TXF_OK;
}

void txf_gl_image_destroy(txf_image *base)
{
    const gl_image *image = (gl_image *)base;
    const gl_device *device = get_device(image);
    if (!device->is_in_task)
        return;
    device->gl.DeleteFramebuffers(1, &image->framebuffer);
    device->gl.DeleteTextures(1, &image->view);
    if (!image->is_wrapped)
        device->gl.DeleteTextures(1, &image->texture);
}

txf_result txf_gl_image_bind_framebuffer(gl_image *image, GLenum target, txf_error *error)
{
    const gl_functions *gl = &get_device(image)->gl;
    if (image->framebuffer) {
        gl->BindFramebuffer(target, image->framebuffer);
        return TXF_OK;
    }
    gl->GenFramebuffers(1, &image->framebuffer);
    gl->BindFramebuffer(target, image->framebuffer);
    if (image->target == GL_TEXTURE_2D_ARRAY)
        gl->FramebufferTextureLayer(target, GL_COLOR_ATTACHMENT0, image->texture, image->level,
                                    image->layer);
    else
        gl->FramebufferTexture2D(target, GL_COLOR_ATTACHMENT0, gl_image_get_face_target(image),
                                 image->texture, image->level);
    GLenum status = gl->CheckFramebufferStatus(target);
    if (status == GL_FRAMEBUFFER_COMPLETE)
        return TXF_OK;
    gl->DeleteFramebuffers(1, &image->framebuffer);
    image->framebuffer = 0;
    return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                    "cannot read or draw to texture %u: glCheckFramebufferStatus returned 0x%04X",
                    image->texture, status);
}

static void swap_parameter(const gl_functions *gl, GLenum target, GLenum name, GLint *value)
{
    GLint previous = 0;
    gl->GetTexParameteriv(target, name, &previous);
    if (previous != *value)
        gl->TexParameteri(target, name, *value);
    *value = previous;
}

void txf_gl_image_swap_sampler_state(const gl_image *image, gl_sampler_state *state)
{
    const gl_device *device = get_device(image);
    const gl_functions *gl = &device->gl;
    gl->BindTexture(image->target, image->texture);
    if (gl_has_features(device, GL_HAS_PIXEL_BUFFERS)) /* ES 2 has no base level. */
        swap_parameter(gl, image->target, GL_TEXTURE_BASE_LEVEL, &state->base_level);
    swap_parameter(gl, image->target, GL_TEXTURE_MAG_FILTER, &state->mag_filter);
    swap_parameter(gl, image->target, GL_TEXTURE_MIN_FILTER, &state->min_filter);
}
