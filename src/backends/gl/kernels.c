#include "backends/gl/kernels.h"

#include "backends/gl/buffer.h"
#include "backends/gl/image.h"
#include "backends/gl/job.h"
#include "kernels_glsl.h"
#include "util/arithmetic.h"

#include <stdio.h>

static txf_result compile_kernel(const gl_functions *gl, txf_kernel kernel,
                                 txf_shader_variant variant, GLuint *out_program, txf_error *error)
{
#define NAME(name) #name,
    static const char *const names[TXF_KERNEL_COUNT] = {TXF_KERNELS(NAME)};
#undef NAME
    char preamble[128];
    snprintf(preamble, sizeof preamble, "#version 430\n#define ENTRY %s\n#define VARIANT %d\n",
             names[kernel], (int)variant);
    const char *sources[] = {preamble, (const char *)kernels_glsl};
    GLuint program = gl->CreateShaderProgramv(GL_COMPUTE_SHADER, TXF_COUNT(sources), sources);
    GLint is_linked = GL_FALSE;
    gl->GetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (is_linked) {
        *out_program = program;
        return TXF_OK;
    }
    char log[400] = "";
    gl->GetProgramInfoLog(program, sizeof log, nullptr, log);
    gl->DeleteProgram(program);
    return TXF_FAIL(error, TXF_ERROR_DRIVER, "failed to compile kernel %s: %s", names[kernel], log);
}

/* Returns `image` as level 0 of a 2D texture, which is the only form that a kernel can bind. */
static gl_image get_storage_view(const gl_functions *gl, gl_image *image)
{
    if (image->view_format && !image->view) {
        gl->GenTextures(1, &image->view);
        gl->TextureView(image->view, GL_TEXTURE_2D, image->texture, image->view_format,
                        (GLuint)image->level, 1, (GLuint)image->layer, 1);
    }
    return (gl_image){.base.object.device = image->base.object.device,
                      .texture = image->view ? image->view : image->texture,
                      .target = GL_TEXTURE_2D};
}

void txf_gl_dispatch(txf_job *job, const txf_dispatch *dispatch)
{
    gl_device *device = (gl_device *)job->device;
    const gl_functions *gl = &device->gl;
    txf_shader_variant variant = txf_get_shader_variant(dispatch->image);
    GLuint *program = &device->programs[dispatch->kernel][variant];
    if (!*program && compile_kernel(gl, dispatch->kernel, variant, program, &job->error) != TXF_OK)
        return;

    txf_gl_job_insert_barrier(job);
    gl->UseProgram(*program);
    gl->Uniform1uiv(0, sizeof dispatch->params / sizeof(GLuint), &dispatch->params.origin_x);
    for (GLuint i = 0; i < TXF_BIND_COUNT; i++) {
        txf_buffer_range range = dispatch->bindings[i];
        const gl_buffer *buffer = (gl_buffer *)range.buffer;
        if (buffer)
            gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, i, buffer->name,
                                (GLintptr)(buffer->offset + range.offset), (GLsizeiptr)range.size);
    }
    gl_sampler_state sampler_state = GL_COMPLETE_SAMPLER_STATE;
    gl_image view = {};
    if (dispatch->image) {
        view = get_storage_view(gl, (gl_image *)dispatch->image);
        txf_gl_image_swap_sampler_state(&view, &sampler_state);
        gl->BindImageTexture(0, view.texture, 0, GL_FALSE, 0, GL_READ_WRITE,
                             variant == TXF_VARIANT_IMAGE_64_BIT ? GL_RGBA16UI : GL_R32UI);
    }
    gl->DispatchCompute(dispatch->groups_x, dispatch->groups_y, 1);
    if (dispatch->image)
        txf_gl_image_swap_sampler_state(&view, &sampler_state);
    ((gl_job *)job)->has_pending_shader_writes = true;
}

void txf_gl_destroy_kernels(gl_device *device)
{
    for (int kernel = 0; kernel < TXF_KERNEL_COUNT; kernel++) {
        for (int variant = 0; variant < TXF_VARIANT_COUNT; variant++)
            device->gl.DeleteProgram(device->programs[kernel][variant]);
    }
}
