/* Images, each of which is one level and layer of a texture. */
#ifndef TXF_BACKENDS_GL_IMAGE_H
#define TXF_BACKENDS_GL_IMAGE_H

#include "backends/gl/device.h"

typedef struct gl_image {
    txf_image base;
    GLuint texture;
    GLuint framebuffer; /* Created on first use. */
    GLenum target, internal_format;
    GLint level, layer;
    GLenum view_format; /* If not 0, kernels access the image through a view of this format. */
    GLuint view;        /* Created on first use. */
    bool is_wrapped;    /* The application owns `texture`. */
} gl_image;

/* The texture parameters that determine whether a texture is complete. */
typedef struct gl_sampler_state {
    GLint base_level, min_filter, mag_filter;
} gl_sampler_state;

/* Shaders and glCopyImageSubData reject an incomplete texture, and by default a texture is
 * incomplete until it has mipmaps. With these parameters it is complete. */
constexpr gl_sampler_state GL_COMPLETE_SAMPLER_STATE = {0, GL_LINEAR, GL_LINEAR};

/* Returns the `target` argument of calls that address one 2D image: for a cube map, its face. */
static inline GLenum gl_image_get_face_target(const gl_image *image)
{
    return image->target == GL_TEXTURE_CUBE_MAP
               ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)image->layer
               : image->target;
}

/* These implement the txf_backend functions of the same names. */
txf_result txf_gl_image_create(txf_image *base, txf_error *error);
void txf_gl_image_destroy(txf_image *base);

/* Returns the parameter `name` of the image's level. Its texture must be bound. */
GLint txf_gl_image_get_level_parameter(const gl_image *image, GLenum name);

/* Sets `is_storage_compatible` and `view_format`. `is_immutable` describes the texture. */
void txf_gl_image_select_kernel_access(gl_image *image, bool is_immutable);

/* Binds a framebuffer that has `image` as its colour attachment to `target`. */
[[nodiscard]] txf_result txf_gl_image_bind_framebuffer(gl_image *image, GLenum target,
                                                       txf_error *error);

/* Binds the image's texture and swaps its parameters with `*state`, so that a second call restores
 * them. */
void txf_gl_image_swap_sampler_state(const gl_image *image, gl_sampler_state *state);

#endif
