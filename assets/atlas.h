/* The texture atlas of the sprite demo and benchmark. atlas.png is compiled into those programs. */
#ifndef ASSETS_ATLAS_H
#define ASSETS_ATLAS_H

#include <texferry/sprites.h>

/* The atlas is one row of square cells. */
constexpr int ATLAS_CELL_SIZE = 64;
constexpr int ATLAS_CELL_COUNT = 8;
constexpr int ATLAS_WIDTH = ATLAS_CELL_COUNT * ATLAS_CELL_SIZE;

/* Cell indices. Every cell from ATLAS_FIRST_SHAPE on is an outlined shape. */
enum {
    ATLAS_DISC,
    ATLAS_GLOW,
    ATLAS_FIRST_SHAPE
};

/* Returns the atlas as RGBA8 with straight alpha, for the caller to free. Returns null if memory
 * runs out. */
[[nodiscard]] uint8_t *atlas_decode(void);

/* Creates a sprite renderer on `device`, with the atlas's cells. Returns null and sets `error` on
 * failure. */
[[nodiscard]] txf_sprites *atlas_create_sprites(txf_device *device, txf_error *error);

#endif
