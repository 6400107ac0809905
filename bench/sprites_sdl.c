#include "sprites_sdl.h"

#include "atlas.h"
#include "fatal.h"
#include "util/arithmetic.h"

#include <GL/gl.h>
#include <SDL.h>
#include <math.h>

constexpr size_t MAX_BATCH_QUADS = 16384;

struct sdl_sprites {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *atlas, *target;
    SDL_Vertex vertices[4 * MAX_BATCH_QUADS];
    int indices[6 * MAX_BATCH_QUADS];
};

sdl_sprites *sdl_sprites_create(int width, int height, txf_error *error)
{
    sdl_sprites *sdl = allocate_zeroed(sizeof *sdl);
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_RENDER_DRIVER, "opengl");
    SDL_SetHint(SDL_HINT_RENDER_BATCHING, "1");
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    if (SDL_VideoInit("offscreen") == 0)
        sdl->window = SDL_CreateWindow("", 0, 0, 64, 64, SDL_WINDOW_HIDDEN | SDL_WINDOW_OPENGL);
    if (sdl->window)
        sdl->renderer = SDL_CreateRenderer(sdl->window, -1,
                                           SDL_RENDERER_ACCELERATED | SDL_RENDERER_TARGETTEXTURE);
    if (!sdl->renderer) {
        txf_set_error(error, TXF_ERROR_UNSUPPORTED, "%s", SDL_GetError());
        sdl_sprites_destroy(sdl);
        return nullptr;
    }
    uint8_t *pixels = atlas_decode();
    sdl->atlas = SDL_CreateTexture(sdl->renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC,
                                   ATLAS_WIDTH, ATLAS_CELL_SIZE);
    sdl->target = SDL_CreateTexture(sdl->renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_TARGET,
                                    width, height);
    SDL_UpdateTexture(sdl->atlas, nullptr, pixels, 4 * ATLAS_WIDTH);
    SDL_SetRenderTarget(sdl->renderer, sdl->target);
    free(pixels);
    static const int quad_indices[] = {0, 1, 2, 2, 1, 3};
    for (int i = 0; i < (int)TXF_COUNT(sdl->indices); i++)
        sdl->indices[i] = i / 6 * 4 + quad_indices[i % 6];
    return sdl;
}

const char *sdl_sprites_get_renderer_name(void)
{
    return (const char *)glGetString(GL_RENDERER);
}

static void write_quad(SDL_Vertex *out_vertices, const txf_sprite *sprite)
{
    float cosine = sprite->rotation == 0 ? 1 : cosf(sprite->rotation);
    float sine = sprite->rotation == 0 ? 0 : sinf(sprite->rotation);
    const uint8_t *colour = sprite->colour;
    for (int corner = 0; corner < 4; corner++) {
        float u = (float)(corner & 1);
        float v = (float)(corner >> 1);
        float x = (u - 0.5F) * sprite->width;
        float y = (v - 0.5F) * sprite->height;
        out_vertices[corner] = (SDL_Vertex){
            .position = {sprite->x + x * cosine - y * sine, sprite->y + x * sine + y * cosine},
            .color = {colour[0], colour[1], colour[2], colour[3]},
            .tex_coord = {((float)sprite->cell + u) / ATLAS_CELL_COUNT, v}};
    }
}

void sdl_sprites_draw(sdl_sprites *sdl, const txf_sprite_draw *draw)
{
    SDL_SetTextureBlendMode(sdl->atlas, draw->additive ? SDL_BLENDMODE_ADD : SDL_BLENDMODE_BLEND);
    SDL_RenderClear(sdl->renderer);
    /* With `alike`, `sprites` holds only positions, and the other attributes are shared. */
    txf_sprite prototype = draw->alike ? *draw->alike : (txf_sprite){};
    for (size_t first = 0; first < draw->count; first += MAX_BATCH_QUADS) {
        size_t quad_count = TXF_MIN(MAX_BATCH_QUADS, draw->count - first);
        for (size_t i = 0; i < quad_count; i++) {
            if (draw->alike)
                memcpy(&prototype, (const float *)draw->sprites + 2 * (first + i),
                       2 * sizeof(float));
            write_quad(&sdl->vertices[4 * i],
                       draw->alike ? &prototype : (const txf_sprite *)draw->sprites + first + i);
        }
        SDL_RenderGeometry(sdl->renderer, sdl->atlas, sdl->vertices, 4 * (int)quad_count,
                           sdl->indices, 6 * (int)quad_count);
        /* The flush lets the GPU draw this batch while the CPU builds the next one. */
        SDL_RenderFlush(sdl->renderer);
    }
    glFinish();
}

void sdl_sprites_destroy(sdl_sprites *sdl)
{
    /* SDL_VideoQuit is not called, because it terminates the EGL display that texferry
     * also uses. */
    if (sdl && sdl->renderer)
        SDL_DestroyRenderer(sdl->renderer);
    if (sdl && sdl->window)
        SDL_DestroyWindow(sdl->window);
    free(sdl);
}
