/* The entry points through which an application shares a texture with a device. */
#include "backends/gl/backend.h"
#include "backends/gl/features.h"
#include "backends/gl/formats.h"
#include "backends/gl/image.h"
#include "util/arithmetic.h"

static GLint get_face_count(const gl_image *image)
{
    return image->target == GL_TEXTURE_CUBE_MAP ? 6 : 1;
}

static txf_result bind_texture(const gl_device *device, const gl_image *image, txf_error *error)
{
    GLenum binding =
        image->target == GL_TEXTURE_2D ? GL_TEXTURE_BINDING_2D : GL_TEXTURE_BINDING_CUBE_MAP;
    if (image->target == GL_TEXTURE_2D_ARRAY && gl_has_features(device, GL_HAS_TEXTURE_ARRAYS))
        binding = GL_TEXTURE_BINDING_2D_ARRAY;
    else if (image->target != GL_TEXTURE_2D && image->target != GL_TEXTURE_CUBE_MAP)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "cannot wrap target 0x%04X; the targets are GL_TEXTURE_2D, "
                        "GL_TEXTURE_CUBE_MAP and, from GL 3, GL_TEXTURE_2D_ARRAY",
                        image->target);
    if (device->gl.IsTexture(image->texture)) {
        device->gl.BindTexture(image->target, image->texture);
        if ((GLuint)gl_get_integer(device, binding) == image->texture)
            return TXF_OK;
    }
    return TXF_FAIL(error, TXF_ERROR_INVALID,
                    "%u is not a texture with target 0x%04X in this context", image->texture,
                    image->target);
}

static txf_result query_size(gl_image *image, txf_error *error)
{
    txf_image_desc *desc = &image->base.desc;
    GLint layer_count = get_face_count(image);
    uint32_t width = 0;
    bool is_in_range =
        image->level >= 0 && TXF_MAX_SIZE >> TXF_MIN(image->level, 31) > 0 && image->layer >= 0;
    if (is_in_range && image->target == GL_TEXTURE_2D_ARRAY)
        layer_count = txf_gl_image_get_level_parameter(image, GL_TEXTURE_DEPTH);
    if (is_in_range && image->layer < layer_count)
        width = (uint32_t)txf_gl_image_get_level_parameter(image, GL_TEXTURE_WIDTH);
    if (width == 0)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "texture %u has no level %d of layer %d",
                        image->texture, image->level, image->layer);
    uint32_t height = (uint32_t)txf_gl_image_get_level_parameter(image, GL_TEXTURE_HEIGHT);
    if ((desc->width || desc->height) && (desc->width != width || desc->height != height))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "texture %u is %ux%u at level %d, not %ux%u",
                        image->texture, width, height, image->level, desc->width, desc->height);
    desc->width = width;
    desc->height = height;
    return TXF_OK;
}

static txf_result query_format(const gl_device *device, gl_image *image, txf_error *error)
{
    image->internal_format =
        (GLenum)txf_gl_image_get_level_parameter(image, GL_TEXTURE_INTERNAL_FORMAT);
    txf_format format = txf_gl_find_format(image->internal_format);
    if (format == TXF_FORMAT_DEFAULT) {
        txf_set_error(error, TXF_ERROR_UNSUPPORTED,
                      "cannot wrap internal format 0x%04X; the formats are",
                      image->internal_format);
        txf_format_append_names(device->base.info.formats, error);
        return TXF_ERROR_UNSUPPORTED;
    }
    if (!gl_has_features(device, GL_HAS_DESKTOP) &&
        txf_format_has_flag(format, TXF_FORMAT_FLAG_24_BIT))
        image->base.unwritable_reason = "OpenGL ES cannot upload RGBA to an RGB texture";
    if (image->base.desc.format == TXF_FORMAT_DEFAULT)
        image->base.desc.format = format;
    return txf_format_check_copy(format, image->base.desc.format, false, error);
}

/* GL cannot read any face of a cube map that has an undefined face, nor any level above 0 of a
 * texture that has an undefined mipmap level. */
static txf_result check_completeness(const gl_device *device, const gl_image *image,
                                     txf_error *error)
{
    GLint max_level = 0;
    if (image->level > 0)
        device->gl.GetTexParameteriv(image->target, GL_TEXTURE_MAX_LEVEL, &max_level);
    gl_image face = *image;
    face.level = 0;
    GLint width = txf_gl_image_get_level_parameter(&face, GL_TEXTURE_WIDTH);
    GLint height = txf_gl_image_get_level_parameter(&face, GL_TEXTURE_HEIGHT);
    GLint max_size = TXF_MAX(width, height);
    for (; face.level <= max_level && (face.level == 0 || max_size >> face.level > 0);
         face.level++) {
        for (face.layer = 0; face.layer < get_face_count(image); face.layer++) {
            if (txf_gl_image_get_level_parameter(&face, GL_TEXTURE_WIDTH) !=
                TXF_MAX(width >> face.level, 1))
                return TXF_FAIL(error, TXF_ERROR_INVALID,
                                "texture %u is incomplete at level %d of face %d; define that "
                                "level, or lower GL_TEXTURE_MAX_LEVEL",
                                face.texture, face.level, face.layer);
        }
    }
    return TXF_OK;
}

/* A task that validates the texture of the gl_image at `user`, and fills in its size and format. */
static txf_result inspect_texture(void *user, txf_error *error)
{
    gl_image *image = user;
    const gl_device *device = (gl_device *)image->base.object.device;
    TXF_TRY(txf_format_validate(image->base.desc.format, error));
    TXF_TRY(bind_texture(device, image, error));
    if (!gl_has_features(device, GL_HAS_LEVEL_QUERIES))
        return TXF_OK;
    TXF_TRY(query_size(image, error));
    TXF_TRY(query_format(device, image, error));
    GLint is_immutable = GL_FALSE;
    if (gl_has_features(device, GL_HAS_TEXTURE_STORAGE))
        device->gl.GetTexParameteriv(image->target, GL_TEXTURE_IMMUTABLE_FORMAT, &is_immutable);
    if (!is_immutable)
        TXF_TRY(check_completeness(device, image, error));
    txf_gl_image_select_kernel_access(image, is_immutable);
    return TXF_OK;
}

txf_image *txf_gl_wrap(txf_device *device, const txf_gl_image_desc *desc, txf_error *error)
{
    if (!device || device->backend != &txf_gl_backend || !desc) {
        txf_set_error(error, TXF_ERROR_INVALID, "txf_gl_wrap needs a GL device and a descriptor");
        return nullptr;
    }
    /* An image cannot be allocated until its size and format are known. */
    gl_image inspected = {
        .base.object.device = device,
        .base.desc = {.width = desc->width, .height = desc->height, .format = desc->format},
        .texture = desc->texture,
        .target = desc->target ? desc->target : GL_TEXTURE_2D,
        .level = (GLint)desc->level,
        .layer = (GLint)desc->layer,
        .is_wrapped = true,
    };
    if (txf_device_run(device, inspect_texture, &inspected, error) != TXF_OK)
        return nullptr;
    txf_image *image = txf_image_create_base(device, &inspected.base.desc, error);
    if (!image)
        return nullptr;
    image->is_bgra = false;
    image->is_storage_compatible = inspected.base.is_storage_compatible;
    image->unwritable_reason = inspected.base.unwritable_reason;
    inspected.base = *image;
    *(gl_image *)image = inspected;
    return image;
}

uint32_t txf_gl_texture(const txf_image *image)
{
    bool is_gl_image = image && image->object.device->backend == &txf_gl_backend;
    return is_gl_image ? ((const gl_image *)image)->texture : 0;
}
