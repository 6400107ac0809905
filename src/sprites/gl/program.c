#include "sprites/gl/program.h"

#include "sprites/quads.h"
#include "sprites_glsl.h"

#include <stdio.h>
#include <string.h>

constexpr size_t LOG_CAPACITY = 400;

/* The macros that select each program's shaders in sprites.glsl. */
static const struct {
    const char *vertex_or_compute;
    const char *fragment; /* Null for a compute program. */
} shader_names[PROGRAM_COUNT] = {
    [PROGRAM_BATCHED] = {"BATCHED_VERTEX", "QUAD_FRAGMENT"},
    [PROGRAM_INSTANCED] = {"INSTANCED_VERTEX", "QUAD_FRAGMENT"},
    [PROGRAM_BIN] = {"BIN_COMPUTE", nullptr},
    [PROGRAM_TILE] = {"TILE_COMPUTE", nullptr},
    [PROGRAM_COMPOSITE] = {"COMPOSITE_VERTEX", "COMPOSITE_FRAGMENT"},
};

static const char *get_glsl_version(const gl_device *device, GLenum shader_type)
{
    uint32_t version = device->report.version;
    if (shader_type == GL_COMPUTE_SHADER)
        return "430";
    if (device->report.es)
        return version >= 30 ? "300 es" : "100";
    if (version >= 31)
        return version >= 32 ? "150" : "140";
    return version == 30 ? "130" : "120";
}

/* Writes to `log` only if compilation fails. */
static void attach_shader(const gl_sprite_pass *pass, GLuint program_name, GLenum shader_type,
                          const char *shader_name, char log[LOG_CAPACITY])
{
    const gl_functions *gl = pass->gl;
    const txf_sprite_draw *draw = pass->base.draw;
    char preamble[128];
    snprintf(preamble, sizeof preamble,
             "#version %s\n#define %s\n#define NEAREST %d\n#define HAS_PROTOTYPE %d\n",
             get_glsl_version(pass->device, shader_type), shader_name, draw->nearest,
             draw->alike != nullptr);
    const char *sources[] = {preamble, (const char *)sprites_glsl};
    GLuint shader = gl->CreateShader(shader_type);
    GLint is_compiled = GL_FALSE;
    gl->ShaderSource(shader, TXF_COUNT(sources), sources, nullptr);
    gl->CompileShader(shader);
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    if (!is_compiled)
        gl->GetShaderInfoLog(shader, LOG_CAPACITY, nullptr, log);
    gl->AttachShader(program_name, shader);
    gl->DeleteShader(shader);
}

static txf_result compile_program(const gl_sprite_pass *pass, gl_sprite_program program,
                                  GLuint *out_name, txf_error *error)
{
    static const char *const attribute_names[GL_SPRITE_ATTRIBUTE_COUNT] = {"input0", "input1",
                                                                           "input2", "input3"};
    const gl_functions *gl = pass->gl;
    const char *first_shader = shader_names[program].vertex_or_compute;
    const char *fragment_shader = shader_names[program].fragment;
    char log[LOG_CAPACITY] = "";
    GLuint name = gl->CreateProgram();
    attach_shader(pass, name, fragment_shader ? GL_VERTEX_SHADER : GL_COMPUTE_SHADER, first_shader,
                  log);
    if (fragment_shader)
        attach_shader(pass, name, GL_FRAGMENT_SHADER, fragment_shader, log);
    for (GLuint i = 0; i < GL_SPRITE_ATTRIBUTE_COUNT; i++)
        gl->BindAttribLocation(name, i, attribute_names[i]);
    GLint is_linked = GL_FALSE;
    gl->LinkProgram(name);
    gl->GetProgramiv(name, GL_LINK_STATUS, &is_linked);
    if (is_linked) {
        *out_name = name;
        return TXF_OK;
    }
    if (!log[0])
        gl->GetProgramInfoLog(name, sizeof log, nullptr, log);
    gl->DeleteProgram(name);
    return TXF_FAIL(error, TXF_ERROR_DRIVER, "failed to compile sprite program %s: %s",
                    first_shader, log);
}

static GLuint *get_program_name(const gl_sprite_pass *pass, gl_sprite_program program)
{
    const txf_sprite_draw *draw = pass->base.draw;
    int variant = (draw->nearest ? 1 : 0) + (draw->alike ? 2 : 0);
    return &pass->sprites->programs[program][program == PROGRAM_COMPOSITE ? 0 : variant];
}

GLint txf_gl_get_sprite_uniform(const gl_sprite_pass *pass, gl_sprite_program program,
                                const char *name)
{
    return pass->gl->GetUniformLocation(*get_program_name(pass, program), name);
}

#define LOCATION(name) txf_gl_get_sprite_uniform(pass, program, name)

/* Sets the uniforms of load_sprite.glsl. */
static void set_sprite_uniforms(const gl_sprite_pass *pass, gl_sprite_program program)
{
    const gl_functions *gl = pass->gl;
    const txf_sprite *prototype = pass->base.draw->alike;
    gl->Uniform2fv(LOCATION("camera"), 3, pass->base.camera);
    gl->Uniform1i(LOCATION("region_table"), 1);
    gl->Uniform1uiv(LOCATION("region_count"), 1, &pass->base.atlas->region_count);
    gl->Uniform1i(LOCATION("is_additive"), pass->base.draw->additive);
    if (prototype) {
        GLuint cell_and_colour[2] = {prototype->cell};
        memcpy(&cell_and_colour[1], prototype->colour, sizeof prototype->colour);
        gl->Uniform3f(LOCATION("prototype_shape"), prototype->width, prototype->height,
                      prototype->rotation);
        gl->Uniform2uiv(LOCATION("prototype_cell_and_colour"), 1, cell_and_colour);
    }
}

static void set_common_uniforms(const gl_sprite_pass *pass, gl_sprite_program program)
{
    const gl_functions *gl = pass->gl;
    const txf_atlas *atlas = pass->base.atlas;
    txf_viewport viewport = pass->base.viewport;
    GLint clip_origin = GL_LOWER_LEFT;
    if (gl_has_features(pass->device, GL_HAS_CLIP_CONTROL))
        gl->GetIntegerv(GL_CLIP_ORIGIN, &clip_origin);
    GLfloat clip_scale[] = {2.0F / (GLfloat)viewport.width,
                            (clip_origin == GL_LOWER_LEFT ? 2.0F : -2.0F) /
                                (GLfloat)viewport.height};
    gl->Uniform2fv(LOCATION("clip_scale"), 1, clip_scale);
    gl->Uniform2fv(LOCATION("viewport_origin"), 1,
                   (GLfloat[]){(GLfloat)viewport.x, (GLfloat)viewport.y});
    gl->Uniform2fv(LOCATION("texel_size"), 1,
                   (GLfloat[]){1.0F / (GLfloat)atlas->width, 1.0F / (GLfloat)atlas->height});
    bool is_opaque = txf_format_has_flag(atlas->image->desc.format, TXF_FORMAT_FLAG_PADDED);
    gl->Uniform1f(LOCATION("min_alpha"), is_opaque ? 1.0F : 0.0F);
    txf_sprite_attributes attributes;
    if (txf_get_prototype_attributes(&pass->base, &attributes))
        gl->Uniform4fv(LOCATION("prototype_attributes"), 3, (const GLfloat *)&attributes);
}

txf_result txf_gl_use_sprite_program(const gl_sprite_pass *pass, gl_sprite_program program,
                                     txf_error *error)
{
    GLuint *name = get_program_name(pass, program);
    if (!*name)
        TXF_TRY(compile_program(pass, program, name, error));
    pass->gl->UseProgram(*name);
    if (program == PROGRAM_INSTANCED || program == PROGRAM_BIN)
        set_sprite_uniforms(pass, program);
    set_common_uniforms(pass, program);
    return TXF_OK;
}

void txf_gl_bind_region_table(const gl_sprite_pass *pass)
{
    const gl_functions *gl = pass->gl;
    const txf_atlas *atlas = pass->base.atlas;
    gl_sprites *sprites = pass->sprites;
    if (!sprites->region_table)
        gl->GenTextures(1, &sprites->region_table);
    gl->ActiveTexture(GL_TEXTURE1);
    gl->BindTexture(GL_TEXTURE_2D, sprites->region_table);
    if (sprites->region_table_version != sprites->base.atlas_version) {
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
        gl->PixelStorei(GL_UNPACK_ROW_LENGTH, 0);
        gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16UI, TXF_ATLAS_TABLE_WIDTH,
                       (GLsizei)TXF_DIVIDE_UP(atlas->region_count, TXF_ATLAS_TABLE_WIDTH), 0,
                       GL_RGBA_INTEGER, GL_UNSIGNED_SHORT, atlas->regions);
        sprites->region_table_version = sprites->base.atlas_version;
    }
    gl->ActiveTexture(GL_TEXTURE0);
}
