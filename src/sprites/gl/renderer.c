#include "sprites/gl/renderer.h"

#include "backends/gl/image.h"
#include "sprites/gl/adaptive.h"
#include "sprites/gl/batched.h"
#include "sprites/gl/draw_state.h"
#include "sprites/gl/instanced.h"
#include "sprites/gl/tiled.h"

#include <stdlib.h>

static const struct {
    txf_result (*draw)(const gl_sprite_pass *pass, gl_sprite_chunk chunk, txf_error *error);
    uint32_t required_features;
    const char *required_version;
} methods[] = {
    [TXF_SPRITES_AUTO] = {.draw = txf_gl_draw_adaptive},
    [TXF_SPRITES_BATCHED] = {.draw = txf_gl_draw_batched},
    [TXF_SPRITES_INSTANCED] = {txf_gl_draw_instanced, GL_HAS_INSTANCING, "OpenGL 3.3 or ES 3"},
    [TXF_SPRITES_TILED] = {txf_gl_draw_tiled, GL_HAS_INSTANCING | GL_HAS_COMPUTE, "OpenGL 4.3"},
};

static const char *get_missing_requirement(const txf_device *device, txf_sprite_method method)
{
    return gl_has_features((const gl_device *)device, methods[method].required_features)
               ? nullptr
               : methods[method].required_version;
}

static bool can_use_as_atlas(const txf_image *base)
{
    const gl_image *image = (const gl_image *)base;
    GLenum format = image->internal_format;
    return image->target == GL_TEXTURE_2D && image->level == 0 &&
           (format == GL_RGBA8 || format == GL_RGB8 || format == GL_RGBA || format == GL_RGB);
}

/* These two query the buffer that is bound to GL_ARRAY_BUFFER. */
static bool is_mapped_without_persistence(const gl_sprite_pass *pass)
{
    GLint is_mapped = GL_FALSE;
    GLint access = 0;
    pass->gl->GetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_MAPPED, &is_mapped);
    if (gl_has_features(pass->device, GL_HAS_BUFFER_STORAGE))
        pass->gl->GetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_ACCESS_FLAGS, &access);
    return is_mapped && !(access & GL_MAP_PERSISTENT_BIT);
}

static size_t get_buffer_size(const gl_sprite_pass *pass)
{
    if (gl_has_features(pass->device,
                        GL_HAS_INSTANCING)) { /* These versions have 64-bit queries. */
        GLint64 size = 0;
        pass->gl->GetBufferParameteri64v(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &size);
        return (size_t)size;
    }
    GLint size = 0;
    pass->gl->GetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &size);
    return (size_t)size;
}

static txf_result validate_buffer(const gl_sprite_pass *pass, txf_error *error)
{
    const txf_sprite_draw *draw = pass->base.draw;
    if (!gl_has_features(pass->device, GL_HAS_PIXEL_BUFFERS))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "OpenGL ES 2 cannot read sprites from a buffer");
    if (!pass->gl->IsBuffer(draw->buffer))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "%u is not a buffer of this context",
                        draw->buffer);
    pass->gl->BindBuffer(GL_ARRAY_BUFFER, draw->buffer);
    if (is_mapped_without_persistence(pass))
        return TXF_FAIL(error, TXF_ERROR_INVALID, "buffer %u is still mapped", draw->buffer);
    size_t size = get_buffer_size(pass);
    if (draw->offset % 4 != 0)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "offset=%zu is not a multiple of 4",
                        draw->offset);
    if (draw->offset > size || draw->count > (size - draw->offset) / pass->base.stride)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "buffer %u has %zu bytes, too few for count=%zu sprites of %zu bytes at "
                        "offset=%zu",
                        draw->buffer, size, draw->count, pass->base.stride, draw->offset);
    return TXF_OK;
}

static txf_result bind_target(const gl_sprite_pass *pass, txf_error *error)
{
    txf_image *target = pass->base.draw->target;
    if (target)
        return txf_gl_image_bind_framebuffer((gl_image *)target, GL_FRAMEBUFFER, error);
    if (!pass->device->has_application_state ||
        pass->gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "no complete framebuffer is bound, so the draw needs a `target`");
    return TXF_OK;
}

static void clear_target(const gl_functions *gl, const float colour[4])
{
    GLfloat saved[4];
    gl->GetFloatv(GL_COLOR_CLEAR_VALUE, saved);
    gl->ClearColor(colour[0], colour[1], colour[2], colour[3]);
    gl->Clear(GL_COLOR_BUFFER_BIT);
    gl->ClearColor(saved[0], saved[1], saved[2], saved[3]);
}

static gl_sprite_chunk upload_chunk(const gl_sprite_pass *pass, gl_sprite_chunk chunk)
{
    GLuint buffer = pass->sprites->upload_buffer;
    pass->gl->BindBuffer(GL_ARRAY_BUFFER, buffer);
    pass->gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(chunk.count * pass->base.stride),
                         chunk.host_address, GL_STREAM_DRAW);
    return (gl_sprite_chunk){.count = chunk.count, .buffer = buffer};
}

static txf_result draw_chunks(const gl_sprite_pass *pass, txf_error *error)
{
    const txf_sprite_draw *draw = pass->base.draw;
    const gl_sprite_chunk all = {draw->count, draw->sprites, draw->buffer, draw->offset};
    if (!pass->sprites->upload_buffer)
        pass->gl->GenBuffers(1, &pass->sprites->upload_buffer);
    for (size_t first = 0; first < draw->count; first += TXF_MAX_SPRITES_PER_CHUNK) {
        gl_sprite_chunk chunk = gl_sprite_chunk_slice(pass, all, first, TXF_MAX_SPRITES_PER_CHUNK);
        if (chunk.host_address && pass->base.method != TXF_SPRITES_BATCHED)
            chunk = upload_chunk(pass, chunk);
        TXF_TRY(methods[pass->base.method].draw(pass, chunk, error));
    }
    return TXF_OK;
}

static txf_result clear_and_draw(void *user, txf_error *error)
{
    gl_sprite_pass *pass = user;
    const txf_sprite_draw *draw = pass->base.draw;
    if (draw->count > 0 && !draw->sprites)
        TXF_TRY(validate_buffer(pass, error));
    TXF_TRY(bind_target(pass, error));
    /* Row 0 of the application's framebuffer is at the bottom, as it is for a window. */
    txf_sprite_pass_init_camera(&pass->base, !draw->target);
    if (draw->clear)
        clear_target(pass->gl, draw->clear);
    if (draw->count == 0 || pass->base.viewport.width <= 0 || pass->base.viewport.height <= 0)
        return TXF_OK;
    /* The application's shaders may have written to the buffer. */
    if (draw->buffer && gl_has_features(pass->device, GL_HAS_COMPUTE))
        pass->gl->MemoryBarrier(GL_ALL_BARRIER_BITS);
    const gl_image *atlas = (gl_image *)pass->base.atlas->image;
    gl_sampler_state sampler_state = GL_COMPLETE_SAMPLER_STATE;
    txf_gl_image_swap_sampler_state(atlas, &sampler_state); /* This also binds it to unit 0. */
    txf_result result = draw_chunks(pass, error);
    txf_gl_image_swap_sampler_state(atlas, &sampler_state);
    return result;
}

static txf_result draw_pass(const txf_sprite_pass *base, txf_error *error)
{
    const gl_device *device = (gl_device *)base->sprites->object.device;
    gl_sprite_pass pass = {*base, (gl_sprites *)base->sprites, device, &device->gl};
    return txf_gl_run_with_draw_state(&pass, clear_and_draw, error);
}

static void delete_gl_objects(const gl_functions *gl, const gl_sprites *sprites)
{
    const GLuint buffers[] = {sprites->upload_buffer, sprites->batched.index_buffer,
                              sprites->tiled.placements.name, sprites->tiled.bounds.name,
                              sprites->tiled.masks.name};
    const GLuint textures[] = {sprites->tiled.layer, sprites->region_table};
    gl->DeleteBuffers(TXF_COUNT(buffers), buffers);
    gl->DeleteTextures(TXF_COUNT(textures), textures);
    if (sprites->vertex_array)
        gl->DeleteVertexArrays(1, &sprites->vertex_array);
    for (size_t i = 0; i < PROGRAM_COUNT; i++) {
        for (size_t variant = 0; variant < GL_SPRITE_VARIANT_COUNT; variant++)
            gl->DeleteProgram(sprites->programs[i][variant]);
    }
    for (size_t i = 0; i < TXF_SCENE_CLASS_COUNT; i++) {
        if (sprites->timestamp_queries[i][0])
            gl->DeleteQueries(TXF_TIMESTAMPS_PER_DRAW, sprites->timestamp_queries[i]);
    }
}

static void destroy_resources(txf_sprites *base)
{
    gl_sprites *sprites = (gl_sprites *)base;
    const gl_device *device = (gl_device *)base->object.device;
    if (device->is_in_task)
        delete_gl_objects(&device->gl, sprites);
    free(sprites->batched.vertices);
    free(sprites->batched.readback);
}

const txf_sprite_renderer txf_gl_sprite_renderer = {
    .sprites_size = sizeof(gl_sprites),
    .get_missing_requirement = get_missing_requirement,
    .can_use_as_atlas = can_use_as_atlas,
    .draw = draw_pass,
    .destroy = destroy_resources,
};
