/* The public sprite functions that select a renderer, or copy between devices. */
#include "sprites/sprites.h"
#include "backends/gl/backend.h"
#include "sprites/gl/renderer.h"

txf_sprites *txf_sprites_create(txf_device *device, txf_error *error)
{
    if (!device || device->backend != &txf_gl_backend) {
        txf_set_error(error, TXF_ERROR_INVALID, "txf_sprites_create needs a GL device");
        return nullptr;
    }
    return txf_sprites_create_with_renderer(device, &txf_gl_sprite_renderer, error);
}

/* Assembles and premultiplies the cells in `staging`, and then uploads that to the atlas. */
static txf_result copy_cells(const txf_atlas *atlas, const txf_cell *cells, txf_image *staging,
                             txf_error *error)
{
    for (uint32_t i = 0; i < atlas->region_count; i++) {
        txf_atlas_region region = atlas->regions[i];
        txf_copy_options options = {txf_cell_get_rect(&cells[i]), .x = region.x, .y = region.y};
        TXF_TRY(txf_copy(staging, cells[i].image, &options, error));
        if (!cells[i].premultiplied)
            txf_premultiply_region(&staging->desc, region);
    }
    return txf_copy(atlas->image, staging, nullptr, error);
}

static txf_result create_atlas_image(txf_atlas *atlas, txf_device *device, const txf_cell *cells,
                                     txf_error *error)
{
    txf_image_desc desc = {.width = atlas->width, .height = atlas->height};
    txf_error cause;
    txf_device *cpu = txf_device_open("cpu", nullptr, &cause);
    txf_image *staging = cpu ? txf_image_create(cpu, &desc, &cause) : nullptr;
    atlas->image = staging ? txf_image_create(device, &desc, &cause) : nullptr;
    txf_result result =
        atlas->image ? copy_cells(atlas, cells, staging, error) : txf_forward_error(error, &cause);
    txf_image_destroy(staging);
    txf_device_close(cpu);
    return result;
}

txf_result txf_sprites_set_cells(txf_sprites *sprites, const txf_cell *cells, size_t count,
                                 txf_error *error)
{
    if (!sprites)
        return TXF_FAIL(error, TXF_ERROR_INVALID, "txf_sprites_set_cells needs `sprites`");
    txf_atlas atlas;
    TXF_TRY(txf_sprites_prepare_atlas(sprites, cells, count, &atlas, error));
    txf_result result = atlas.is_borrowed
                            ? TXF_OK
                            : create_atlas_image(&atlas, sprites->object.device, cells, error);
    if (result == TXF_OK)
        txf_sprites_set_atlas(sprites, &atlas);
    else
        txf_atlas_release(&atlas);
    return result;
}
