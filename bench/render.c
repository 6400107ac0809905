/* texferry-bench render: runs a fragment shader for one frame of a clip, and writes a PPM image to
 * standard output. bench/clips/make-clips uses it. */
#include "devices.h"
#include "fatal.h"
#include "options.h"
#include "subcommands.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texferry/gl.h>

/* One triangle that covers the target. */
static const char vertex_source[] =
    "#version 330\n"
    "void main() { gl_Position = vec4(ivec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1, 0, 1); }\n";

typedef struct render_job {
    const char *fragment_source;
    uint32_t width, height;
    uint8_t *rgb_pixels;
} render_job;

static void attach_shader(GLuint program, GLenum type, const char *source)
{
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    GLint is_compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    char log[4096] = "";
    glGetShaderInfoLog(shader, sizeof log, nullptr, log);
    if (!is_compiled)
        exit_with_error("cannot compile the shader: %s", log);
    glAttachShader(program, shader);
}

/* The objects are destroyed with the context. */
static void render_frame(void *user)
{
    const render_job *job = user;
    GLsizei width = (GLsizei)job->width;
    GLsizei height = (GLsizei)job->height;
    GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, vertex_source);
    attach_shader(program, GL_FRAGMENT_SHADER, job->fragment_source);
    glLinkProgram(program);
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "resolution"), (float)width, (float)height);

    GLuint renderbuffer = 0;
    GLuint framebuffer = 0;
    GLuint vertex_array = 0;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glViewport(0, 0, width, height);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, job->rgb_pixels);
    GLenum error = glGetError();
    if (error != GL_NO_ERROR)
        exit_with_error("cannot link or run the shader: GL error 0x%x", error);
}

int run_render_command(int argc, char **argv)
{
    render_job job = {};
    if (argc != 2 || !parse_size(argv[1], &job.width, &job.height))
        return EXIT_USAGE;
    char *source = nullptr;
    if (getdelim(&source, &(size_t){}, '\0', stdin) < 0)
        exit_with_error("there is no fragment shader on standard input");
    size_t size = 3 * (size_t)job.width * job.height;
    uint8_t *pixels = allocate_zeroed(size);
    job.fragment_source = source;
    job.rgb_pixels = pixels;
    txf_device *device = open_device("gl");
    require_ok(txf_gl_call(device, render_frame, &job, &last_error));
    txf_device_close(device);

    printf("P6\n%u %u\n255\n", job.width, job.height);
    if (fwrite(pixels, size, 1, stdout) != 1 || fflush(stdout) != 0)
        exit_with_error("cannot write the image to standard output: %s", strerror(errno));
    free(pixels);
    free(source);
    return EXIT_SUCCESS;
}
