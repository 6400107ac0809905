#include "sprites/sprites.h"

#include "util/arithmetic.h"

#include <stdlib.h>

static_assert(sizeof(txf_sprite) == 32, "the shaders depend on this layout");

const char *txf_sprite_method_name(txf_sprite_method method)
{
    static const char *const names[] = {[TXF_SPRITES_AUTO] = "auto",
                                        [TXF_SPRITES_BATCHED] = "batched",
                                        [TXF_SPRITES_INSTANCED] = "instanced",
                                        [TXF_SPRITES_TILED] = "tiled"};
    return (size_t)method < TXF_COUNT(names) ? names[method] : nullptr;
}

txf_sprite_method txf_sprites_last_method(const txf_sprites *sprites)
{
    return sprites ? sprites->last_method : TXF_SPRITES_AUTO;
}

static void destroy_sprites(txf_object *object)
{
    txf_sprites *sprites = (txf_sprites *)object;
    sprites->renderer->destroy(sprites);
    free(sprites);
}

txf_sprites *txf_sprites_create_with_renderer(txf_device *device,
                                              const txf_sprite_renderer *renderer, txf_error *error)
{
    txf_sprites *sprites = calloc(1, renderer->sprites_size);
    if (!sprites) {
        (void)TXF_OUT_OF_MEMORY(error);
        return nullptr;
    }
    sprites->object = (txf_object){.device = txf_device_retain(device), .destroy = destroy_sprites};
    sprites->renderer = renderer;
    return sprites;
}

void txf_sprites_destroy(txf_sprites *sprites)
{
    if (!sprites)
        return;
    txf_device *device = sprites->object.device;
    txf_atlas_release(&sprites->atlas);
    txf_job_queue_defer_destroy(&sprites->object);
    txf_device_wait_idle_and_collect(device);
    txf_device_release(device);
}

/* Returns whether the cells are all in one image that can be drawn from without a copy. */
static bool can_borrow_image(const txf_sprites *sprites, const txf_cell *cells, size_t cell_count)
{
    const txf_image *image = cells[0].image;
    for (size_t i = 0; i < cell_count; i++) {
        if (cells[i].image != image || !cells[i].premultiplied)
            return false;
    }
    return image->object.device == sprites->object.device &&
           !txf_format_has_flag(image->desc.format, TXF_FORMAT_FLAG_SRGB) &&
           sprites->renderer->can_use_as_atlas(image);
}

txf_result txf_sprites_prepare_atlas(const txf_sprites *sprites, const txf_cell *cells,
                                     size_t cell_count, txf_atlas *atlas, txf_error *error)
{
    TXF_TRY(txf_atlas_init(atlas, cells, cell_count, error));
    if (can_borrow_image(sprites, cells, cell_count)) {
        txf_atlas_borrow_image(atlas, cells[0].image);
        return TXF_OK;
    }
    txf_result result = txf_atlas_pack(atlas, sprites->object.device->info.max_size, error);
    if (result != TXF_OK)
        txf_atlas_release(atlas);
    return result;
}

void txf_sprites_set_atlas(txf_sprites *sprites, const txf_atlas *atlas)
{
    txf_atlas_release(&sprites->atlas);
    sprites->atlas = *atlas;
    sprites->atlas_version++;
}

static const char *get_missing_requirement(const txf_sprites *sprites, txf_sprite_method method)
{
    return sprites->renderer->get_missing_requirement(sprites->object.device, method);
}

static txf_result validate_draw(const txf_sprites *sprites, const txf_sprite_draw *draw,
                                txf_error *error)
{
    if (!sprites || !draw)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "txf_sprites_draw needs `sprites` and `draw`");
    const txf_device *device = sprites->object.device;
    if (!txf_sprite_method_name(draw->method))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "invalid method %d; the methods are auto, batched, instanced and tiled",
                        (int)draw->method);
    const char *requirement =
        draw->method == TXF_SPRITES_AUTO ? nullptr : get_missing_requirement(sprites, draw->method);
    if (requirement)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "sprite method %s requires %s; %s has %s",
                        txf_sprite_method_name(draw->method), requirement, device->info.name,
                        device->info.driver);
    if (draw->count > 0 && !draw->sprites == !draw->buffer)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "set exactly one of `sprites` and `buffer`");
    if (draw->count > 0 && sprites->atlas.region_count == 0)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "there are no cells; call txf_sprites_set_cells");
    if (draw->target &&
        (draw->target->object.device != device || draw->target == sprites->atlas.image))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "`target` must be an image on %s, other than the image of the cells",
                        device->info.name);
    return TXF_OK;
}

/* Keeps TXF_SPRITES_AUTO only if there is a choice to make by timing. On a software driver the
 * tiled method is so slow that timing it even once would cause a visible stall. */
static txf_sprite_method resolve_method(const txf_sprites *sprites, txf_sprite_method requested)
{
    if (requested != TXF_SPRITES_AUTO)
        return requested;
    if (get_missing_requirement(sprites, TXF_SPRITES_INSTANCED))
        return TXF_SPRITES_BATCHED;
    if (get_missing_requirement(sprites, TXF_SPRITES_TILED) ||
        sprites->object.device->info.software)
        return TXF_SPRITES_INSTANCED;
    return TXF_SPRITES_AUTO;
}

static txf_result draw_pass(void *user, txf_error *error)
{
    const txf_sprite_pass *pass = user;
    return pass->sprites->renderer->draw(pass, error);
}

txf_result txf_sprites_draw(txf_sprites *sprites, const txf_sprite_draw *draw, txf_error *error)
{
    TXF_TRY(validate_draw(sprites, draw, error));
    txf_sprite_pass pass = {.sprites = sprites,
                            .atlas = &sprites->atlas,
                            .draw = draw,
                            .method = resolve_method(sprites, draw->method),
                            .stride = draw->alike ? 2 * sizeof(float) : sizeof(txf_sprite)};
    return txf_device_run(sprites->object.device, draw_pass, &pass, error);
}
