#include "atlas.h"

#include "atlas_png.h"

#include <png.h>
#include <stdlib.h>

uint8_t *atlas_decode(void)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&png, atlas_png, sizeof atlas_png))
        return nullptr;
    png.format = PNG_FORMAT_RGBA;
    uint8_t *pixels = malloc(4 * (size_t)png.width * png.height);
    if (png_image_finish_read(&png, nullptr, pixels, 0, nullptr))
        return pixels;
    free(pixels);
    return nullptr;
}

txf_sprites *atlas_create_sprites(txf_device *device, txf_error *error)
{
    txf_image_desc desc = {
        .width = ATLAS_WIDTH, .height = ATLAS_CELL_SIZE, .pixels = atlas_decode()};
    txf_device *cpu = txf_device_open("cpu", nullptr, error);
    txf_image *image = cpu ? txf_image_create(cpu, &desc, error) : nullptr;
    txf_sprites *sprites = image ? txf_sprites_create(device, error) : nullptr;
    txf_cell cells[ATLAS_CELL_COUNT];
    for (uint32_t i = 0; i < ATLAS_CELL_COUNT; i++)
        cells[i] = (txf_cell){.image = image,
                              .rect = {i * ATLAS_CELL_SIZE, 0, ATLAS_CELL_SIZE, ATLAS_CELL_SIZE}};
    if (sprites && txf_sprites_set_cells(sprites, cells, ATLAS_CELL_COUNT, error) != TXF_OK) {
        txf_sprites_destroy(sprites);
        sprites = nullptr;
    }
    txf_image_destroy(image);
    txf_device_close(cpu);
    free(desc.pixels);
    return sprites;
}
