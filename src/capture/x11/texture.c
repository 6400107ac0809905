/* Binds a window's pixmap with GLX_EXT_texture_from_pixmap. Sprites then crop it, flip it if
 * necessary, mask it and add the cursor. */
#include "capture/x11/texture.h"

#include "util/error.h"
#include "winsys/xlib_display.h"

#include <GL/glx.h>
#include <stdlib.h>
#include <string.h>
#include <texferry/gl.h>
#include <texferry/sprites.h>

struct capture_texture {
    Display *display;
    GLXContext context;
    GLXPbuffer surface;
    PFNGLXBINDTEXIMAGEEXTPROC bind_tex_image;
    PFNGLXRELEASETEXIMAGEEXTPROC release_tex_image;
    txf_device *device, *cpu_device;
    txf_sprites *window_sprites, *cursor_sprites;
    txf_image *image;

    GLuint gl_texture;
    GLXPixmap pixmap;
    bool is_top_down;
    txf_image *pixmap_image;
};

typedef struct glx_binding {
    Display *display;
    GLXDrawable draw, read;
    GLXContext context;
} glx_binding;

static glx_binding get_current_binding(void)
{
    return (glx_binding){glXGetCurrentDisplay(), glXGetCurrentDrawable(),
                         glXGetCurrentReadDrawable(), glXGetCurrentContext()};
}

static void restore_binding(capture_texture *texture, glx_binding previous)
{
    capture_texture_release_current(texture);
    if (previous.context && previous.context != texture->context)
        glXMakeContextCurrent(previous.display, previous.draw, previous.read, previous.context);
}

txf_result capture_texture_make_current(capture_texture *texture, txf_error *error)
{
    if (xlib_display_is_lost(texture->display))
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "lost the connection to X display %s, and the GL context on it",
                        DisplayString(texture->display));
    if (glXGetCurrentContext() == texture->context ||
        glXMakeContextCurrent(texture->display, texture->surface, texture->surface,
                              texture->context))
        return TXF_OK;
    return TXF_FAIL(error, TXF_ERROR_INVALID,
                    "the capture's GL context is current on another thread, "
                    "or an EGL context is current on this thread");
}

void capture_texture_release_current(capture_texture *texture)
{
    if (texture->context && glXGetCurrentContext() == texture->context)
        glXMakeContextCurrent(texture->display, None, None, nullptr);
}

static txf_gl_function load_function(const char *name)
{
    return glXGetProcAddress((const GLubyte *)name);
}

static bool create_context(capture_texture *texture)
{
    static const int config_attributes[] = {GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_RED_SIZE, 8,
                                            None};
    static const int pbuffer_attributes[] = {GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None};
    int config_count = 0;
    const char *extensions =
        glXQueryExtensionsString(texture->display, DefaultScreen(texture->display));
    if (!extensions || !strstr(extensions, "GLX_EXT_texture_from_pixmap"))
        return false;
    GLXFBConfig *configs = glXChooseFBConfig(texture->display, DefaultScreen(texture->display),
                                             config_attributes, &config_count);
    if (config_count > 0) {
        texture->context =
            glXCreateNewContext(texture->display, configs[0], GLX_RGBA_TYPE, nullptr, True);
        texture->surface = glXCreatePbuffer(texture->display, configs[0], pbuffer_attributes);
    }
    XFree(configs);
    texture->bind_tex_image = (PFNGLXBINDTEXIMAGEEXTPROC)load_function("glXBindTexImageEXT");
    texture->release_tex_image =
        (PFNGLXRELEASETEXIMAGEEXTPROC)load_function("glXReleaseTexImageEXT");
    return texture->context && texture->surface &&
           capture_texture_make_current(texture, nullptr) == TXF_OK;
}

static GLXFBConfig find_config(const capture_texture *texture, int depth)
{
    static const int config_attributes[] = {GLX_DRAWABLE_TYPE,
                                            GLX_PIXMAP_BIT,
                                            GLX_BIND_TO_TEXTURE_RGB_EXT,
                                            True,
                                            GLX_BIND_TO_TEXTURE_TARGETS_EXT,
                                            GLX_TEXTURE_2D_BIT_EXT,
                                            None};
    int config_count = 0;
    GLXFBConfig config = nullptr;
    GLXFBConfig *configs = glXChooseFBConfig(texture->display, DefaultScreen(texture->display),
                                             config_attributes, &config_count);
    for (int i = 0; i < config_count && !config; i++) {
        XVisualInfo *visual = glXGetVisualFromFBConfig(texture->display, configs[i]);
        if (visual && visual->depth == depth)
            config = configs[i];
        XFree(visual);
    }
    XFree(configs);
    return config;
}

capture_texture *x11_texture_open(const char *display, bool allow_software)
{
    capture_texture *texture = calloc(1, sizeof *texture);
    if (!texture)
        return nullptr;
    glx_binding previous = get_current_binding();
    texture->display = xlib_display_open(display);
    if (texture->display && create_context(texture) &&
        find_config(texture, DefaultDepth(texture->display, DefaultScreen(texture->display))))
        texture->device = txf_gl_adopt(load_function, nullptr, nullptr);
    if (texture->device && (allow_software || !txf_device_get_info(texture->device)->software)) {
        texture->window_sprites = txf_sprites_create(texture->device, nullptr);
        texture->cursor_sprites = txf_sprites_create(texture->device, nullptr);
        texture->cpu_device = txf_device_open("cpu", nullptr, nullptr);
    }
    restore_binding(texture, previous);
    if (texture->window_sprites && texture->cursor_sprites && texture->cpu_device)
        return texture;
    capture_texture_close(texture);
    return nullptr;
}

txf_device *capture_texture_get_device(const capture_texture *texture)
{
    return texture->device;
}

txf_image *capture_texture_get_image(const capture_texture *texture)
{
    return texture->image;
}

void x11_texture_unbind(capture_texture *texture)
{
    txf_image_destroy(texture->pixmap_image);
    texture->pixmap_image = nullptr;
    if (!texture->pixmap)
        return;
    if (glXGetCurrentContext() == texture->context)
        glDeleteTextures(1, &texture->gl_texture);
    glXDestroyPixmap(texture->display, texture->pixmap);
    XSync(texture->display, False);
    texture->pixmap = None;
}

static txf_result bind_pixmap(capture_texture *texture, const x11_draw_params *params,
                              txf_error *error)
{
    static const int pixmap_attributes[] = {GLX_TEXTURE_TARGET_EXT, GLX_TEXTURE_2D_EXT,
                                            GLX_TEXTURE_FORMAT_EXT, GLX_TEXTURE_FORMAT_RGB_EXT,
                                            None};
    GLXFBConfig config = find_config(texture, params->depth);
    int is_y_inverted = False;
    texture->pixmap =
        config ? glXCreatePixmap(texture->display, config, params->pixmap, pixmap_attributes) : 0;
    if (!texture->pixmap)
        return TXF_FAIL(error, TXF_ERROR_DRIVER,
                        "GL cannot use a window of depth %u as a texture; capture it on the cpu",
                        params->depth);
    glXGetFBConfigAttrib(texture->display, config, GLX_Y_INVERTED_EXT, &is_y_inverted);
    /* Mesa reports GLX_DONT_CARE, and its textures are top-down. */
    texture->is_top_down = is_y_inverted != False;
    glGenTextures(1, &texture->gl_texture);
    glBindTexture(GL_TEXTURE_2D, texture->gl_texture);
    texture->bind_tex_image(texture->display, texture->pixmap, GLX_FRONT_LEFT_EXT, nullptr);

    txf_error image_error;
    txf_gl_image_desc desc = {.texture = texture->gl_texture,
                              .width = params->width,
                              .height = params->height,
                              .format = TXF_FORMAT_RGBX8};
    texture->pixmap_image = txf_gl_wrap(texture->device, &desc, &image_error);
    if (!texture->pixmap_image)
        return TXF_FAIL(error, TXF_ERROR_DRIVER, "GL cannot use the window: %.400s",
                        image_error.message);
    txf_cell cell = {texture->pixmap_image, params->rect, true};
    if (!texture->is_top_down)
        cell.rect.y = params->height - cell.rect.y - cell.rect.height;
    return txf_sprites_set_cells(texture->window_sprites, &cell, 1, error);
}

static txf_result upload_cursor(capture_texture *texture, const capture_cursor *cursor,
                                txf_error *error)
{
    txf_image_desc desc = {.width = (uint32_t)pixman_image_get_width(cursor->shape),
                           .height = (uint32_t)pixman_image_get_height(cursor->shape),
                           .format = TXF_FORMAT_BGRA8,
                           .pixels = pixman_image_get_data(cursor->shape)};
    txf_cell cell = {txf_image_create(texture->cpu_device, &desc, error), .premultiplied = true};
    txf_result result = cell.image ? txf_sprites_set_cells(texture->cursor_sprites, &cell, 1, error)
                                   : TXF_ERROR_NO_MEMORY;
    txf_image_destroy(cell.image);
    return result;
}

/* A negative `height` flips the cell, and a `brightness` of 0 draws it black. */
static txf_sprite make_sprite(int32_t x, int32_t y, int32_t width, int32_t height,
                              uint8_t brightness)
{
    return (txf_sprite){(float)x + (float)width / 2, (float)y + (float)abs(height) / 2,
                        (float)width, (float)height,
                        .colour = {brightness, brightness, brightness, 255}};
}

static txf_result draw_sprites(capture_texture *texture, txf_sprites *renderer,
                               const txf_sprite *sprites, size_t count, txf_error *error)
{
    txf_sprite_draw draw = {texture->image, .count = count, .sprites = sprites, .nearest = true,
                            .method = TXF_SPRITES_BATCHED};
    return txf_sprites_draw(renderer, &draw, error);
}

static txf_result draw_window(capture_texture *texture, const x11_draw_params *params,
                              txf_error *error)
{
    int box_count = 0;
    const pixman_box32_t *boxes = pixman_region32_rectangles(params->mask, &box_count);
    size_t sprite_count = 1 + (size_t)box_count;
    txf_sprite *sprites = calloc(sprite_count, sizeof *sprites);
    if (!sprites)
        return TXF_OUT_OF_MEMORY(error);
    int32_t height = (int32_t)params->rect.height;
    sprites[0] = make_sprite(0, 0, (int32_t)params->rect.width,
                             texture->is_top_down ? height : -height, 255);
    for (int i = 0; i < box_count; i++)
        sprites[1 + i] = make_sprite(boxes[i].x1 - params->mask_x, boxes[i].y1 - params->mask_y,
                                     boxes[i].x2 - boxes[i].x1, boxes[i].y2 - boxes[i].y1, 0);
    txf_result result =
        draw_sprites(texture, texture->window_sprites, sprites, sprite_count, error);
    free(sprites);
    return result;
}

static txf_result resize_image(capture_texture *texture, txf_rect rect, txf_error *error)
{
    const txf_image_desc *current_desc = txf_image_get_desc(texture->image);
    if (current_desc && current_desc->width == rect.width && current_desc->height == rect.height)
        return TXF_OK;
    txf_error image_error;
    txf_image_destroy(texture->image);
    texture->image = txf_image_create(texture->device,
                                      &(txf_image_desc){.width = rect.width, .height = rect.height},
                                      &image_error);
    return texture->image ? TXF_OK : txf_forward_error(error, &image_error);
}

txf_result x11_texture_draw(capture_texture *texture, const x11_draw_params *params,
                            capture_cursor *cursor, txf_error *error)
{
    if (texture->pixmap) {
        /* Only rebinding guarantees that the texture has the pixmap's current contents. */
        glBindTexture(GL_TEXTURE_2D, texture->gl_texture);
        texture->release_tex_image(texture->display, texture->pixmap, GLX_FRONT_LEFT_EXT);
        texture->bind_tex_image(texture->display, texture->pixmap, GLX_FRONT_LEFT_EXT, nullptr);
    } else {
        TXF_TRY(bind_pixmap(texture, params, error));
    }
    TXF_TRY(resize_image(texture, params->rect, error));
    TXF_TRY(draw_window(texture, params, error));
    if (!cursor->shape)
        return TXF_OK;
    if (cursor->shape_changed)
        TXF_TRY(upload_cursor(texture, cursor, error));
    cursor->shape_changed = false;
    txf_sprite sprite = make_sprite(cursor->x - cursor->hotspot_x, cursor->y - cursor->hotspot_y,
                                    pixman_image_get_width(cursor->shape),
                                    pixman_image_get_height(cursor->shape), 255);
    return draw_sprites(texture, texture->cursor_sprites, &sprite, 1, error);
}

void capture_texture_close(capture_texture *texture)
{
    if (!texture)
        return;
    glx_binding previous = get_current_binding();
    if (texture->device)
        capture_texture_make_current(texture, nullptr);
    txf_sprites_destroy(texture->window_sprites);
    txf_sprites_destroy(texture->cursor_sprites);
    x11_texture_unbind(texture);
    txf_image_destroy(texture->image);
    txf_device_close(texture->device);
    txf_device_close(texture->cpu_device);
    restore_binding(texture, previous);
    if (texture->surface)
        glXDestroyPbuffer(texture->display, texture->surface);
    if (texture->context)
        glXDestroyContext(texture->display, texture->context);
    if (texture->display)
        XCloseDisplay(texture->display);
    free(texture);
}
