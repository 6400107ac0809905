/* Presents with the window's own GL context, on the GPU that the window system gives it. */
#include "window/glfw_window.h"

#include <GL/glew.h>
#include <GLFW/glfw3.h>
#include <string.h>
#include <texferry/gl.h>
#include <texferry/sprites.h>

typedef struct gl_window {
    txf_window base;
    const txf_window_desc *desc; /* Valid only during open_window. */
    txf_sprites *sprites;
    /* The context to make current again if the window fails to open. */
    GLFWwindow *application_context;
} gl_window;

/* Fails unless `actual` describes the same GPU as the device called `name`. */
static txf_result check_gpu(const txf_device_info *actual, const char *name, txf_error *error)
{
    txf_error inner_error;
    txf_device *named_device = txf_device_open(name, nullptr, &inner_error);
    if (!named_device)
        return txf_forward_error(error, &inner_error);
    txf_device_info requested = *txf_device_get_info(named_device);
    txf_device_close(named_device);
    if (strcmp(requested.model, actual->model) == 0 &&
        memcmp(requested.uuid, actual->uuid, sizeof actual->uuid) == 0)
        return TXF_OK;
    return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                    "a GL window cannot choose its GPU: this one is on %s, and %s is %s. Use "
                    "\"gl\", or name the GPU as a vk device",
                    actual->model, name, requested.model);
}

static bool create_context(void *user, const txf_gl_attempt *attempt, txf_error *error)
{
    gl_window *window = user;
    bool is_core_profile = !attempt->es && attempt->version >= 32;
    glfwWindowHint(GLFW_CONTEXT_CREATION_API,
                   attempt->platform == 0 ? GLFW_NATIVE_CONTEXT_API : GLFW_EGL_CONTEXT_API);
    glfwWindowHint(GLFW_CLIENT_API, attempt->es ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, (int)attempt->version / 10);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, (int)attempt->version % 10);
    glfwWindowHint(GLFW_OPENGL_PROFILE,
                   is_core_profile ? GLFW_OPENGL_CORE_PROFILE : GLFW_OPENGL_ANY_PROFILE);
    glfwWindowHint(GLFW_SRGB_CAPABLE, attempt->srgb);
    glfwWindowHint(GLFW_SAMPLES, (int)attempt->samples);
    glfwWindowHint(GLFW_OPENGL_DEBUG_CONTEXT, attempt->debug);
    glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS,
                   attempt->robust ? GLFW_LOSE_CONTEXT_ON_RESET : GLFW_NO_ROBUSTNESS);
    if (txf_window_create_glfw(&window->base, window->desc, error) != TXF_OK)
        return false;
    glfwMakeContextCurrent(window->base.glfw);
    return true;
}

static void destroy_context(void *user)
{
    gl_window *window = user;
    glfwDestroyWindow(window->base.glfw);
    window->base.glfw = nullptr;
}

static txf_result open_window(txf_window *base, const txf_window_desc *desc, txf_error *error)
{
    gl_window *window = (gl_window *)base;
    txf_error inner_error;
    txf_gl_provider provider = {create_context, destroy_context, glfwGetProcAddress, window,
                                .platforms = 2};
    window->desc = desc;
    window->application_context = glfwGetCurrentContext();
    /* GLX and EGL cannot both have a current context on one thread. */
    glfwMakeContextCurrent(nullptr);
    base->device = txf_gl_negotiate(&provider, desc->device_options, &inner_error);
    window->sprites = base->device ? txf_sprites_create(base->device, &inner_error) : nullptr;
    if (!window->sprites) {
        glfwMakeContextCurrent(window->application_context);
        return txf_forward_error(error, &inner_error);
    }
    if (strcmp(desc->device, "gl") != 0)
        TXF_TRY(check_gpu(txf_device_get_info(base->device), desc->device, error));
    /* The application may destroy that context from now on. */
    window->application_context = nullptr;
    glfwSwapInterval(base->has_vsync);
    /* Under EGL, glewInit fails because GLX is missing, but only after it has loaded GL. A core
     * profile needs glewExperimental to load the functions that no extension string names, and
     * glewInit may leave a GL error set there. */
    glewExperimental = GL_TRUE;
    glewInit();
    glGetError();
    if (!glBindFramebuffer) /* GLEW treats ES 2's function as part of an extension. */
        glBindFramebuffer = (PFNGLBINDFRAMEBUFFERPROC)glfwGetProcAddress("glBindFramebuffer");
    return TXF_OK;
}

static txf_result draw_quad(gl_window *window, txf_cell cell, txf_rect rect,
                            const float *clear_color, txf_error *error)
{
    txf_sprite sprite = {(float)rect.x + (float)rect.width / 2,
                         (float)rect.y + (float)rect.height / 2, (float)rect.width,
                         (float)rect.height, .colour = {255, 255, 255, 255}};
    TXF_TRY(txf_sprites_set_cells(window->sprites, &cell, 1, error));
    txf_sprite_draw draw_params = {.clear = clear_color,
                                   .count = 1,
                                   .sprites = &sprite,
                                   .method = TXF_SPRITES_BATCHED,
                                   .nearest = rect.width == cell.rect.width};
    return txf_sprites_draw(window->sprites, &draw_params, error);
}

static txf_result draw_frame(gl_window *window, txf_image *image, viewport_layout layout,
                             txf_error *error)
{
    static const float black[] = {0, 0, 0, 1};
    const txf_image_desc *desc = txf_image_get_desc(image);
    /* An image that is declared premultiplied and drawn over black keeps its colours, whatever
     * its alpha. */
    TXF_TRY(draw_quad(window, (txf_cell){image, {0, 0, desc->width, desc->height}, true},
                      layout.image_rect, black, error));
    if (layout.caption)
        TXF_TRY(draw_quad(window, (txf_cell){layout.caption, layout.caption_rect, true},
                          layout.caption_rect, nullptr, error));
    glfwSwapBuffers(window->base.glfw);
    return TXF_OK;
}

/* The application may have left its own framebuffer bound, or a mask or test enabled. */
static txf_result draw_with_saved_state(gl_window *window, txf_image *image, viewport_layout layout,
                                        txf_error *error)
{
    const txf_gl_report *report = txf_gl_get_report(window->base.device);
    GLenum target = report->version >= 30 ? GL_DRAW_FRAMEBUFFER : GL_FRAMEBUFFER;
    GLint framebuffer = 0;
    GLint viewport[4];
    GLboolean color_mask[4];
    GLboolean has_scissor_test = glIsEnabled(GL_SCISSOR_TEST);
    GLboolean has_stencil_test = glIsEnabled(GL_STENCIL_TEST);
    glGetIntegerv(GL_FRAMEBUFFER_BINDING, &framebuffer);
    glGetIntegerv(GL_VIEWPORT, viewport);
    glGetBooleanv(GL_COLOR_WRITEMASK, color_mask);
    glBindFramebuffer(target, 0);
    glViewport(0, 0, (GLsizei)layout.width, (GLsizei)layout.height);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_STENCIL_TEST);

    txf_result result = draw_frame(window, image, layout, error);

    (has_scissor_test ? glEnable : glDisable)(GL_SCISSOR_TEST);
    (has_stencil_test ? glEnable : glDisable)(GL_STENCIL_TEST);
    glColorMask(color_mask[0], color_mask[1], color_mask[2], color_mask[3]);
    glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    glBindFramebuffer(target, (GLuint)framebuffer);
    return result;
}

static txf_result show_image(txf_window *base, txf_image *image, viewport_layout layout,
                             txf_error *error)
{
    GLFWwindow *previous_context = glfwGetCurrentContext();
    if (previous_context != base->glfw)
        glfwMakeContextCurrent(base->glfw);
    txf_result result = draw_with_saved_state((gl_window *)base, image, layout, error);
    if (previous_context != base->glfw)
        glfwMakeContextCurrent(previous_context);
    return result;
}

static void close_window(txf_window *base)
{
    gl_window *window = (gl_window *)base;
    GLFWwindow *previous_context = glfwGetCurrentContext();
    glfwMakeContextCurrent(base->glfw);
    txf_sprites_destroy(window->sprites);
    txf_device_close(base->device);
    glfwMakeContextCurrent(previous_context == base->glfw ? window->application_context
                                                          : previous_context);
}

const presenter txf_gl_presenter = {sizeof(gl_window), open_window, show_image, close_window};
