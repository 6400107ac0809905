/* Converts sprites to vertices on the CPU, for the batched method. */
#ifndef TXF_SPRITES_QUADS_H
#define TXF_SPRITES_QUADS_H

#include "sprites/pass.h"

/* The values that are constant over one sprite. shade.glsl describes them. */
typedef struct txf_sprite_attributes {
    float edges[4], cell[4], tint[4];
} txf_sprite_attributes;

/* A vertex is (x, y, u, v), followed by its txf_sprite_attributes unless there is a prototype. */
constexpr size_t TXF_MAX_QUAD_VERTEX_SIZE = 4 * sizeof(float) + sizeof(txf_sprite_attributes);
size_t txf_get_quad_vertex_size(const txf_sprite_pass *pass);

/* Writes four vertices for each visible sprite in `sprites`, and returns the number of quads. */
size_t txf_generate_quads(const txf_sprite_pass *pass, const uint8_t *sprites, size_t sprite_count,
                          void *vertices);

/* Writes six indices, which form two triangles, for each of `quad_count` quads. */
void txf_generate_quad_indices(size_t quad_count, uint16_t *indices);

/* Returns false if the pass has no prototype, or if the prototype's cell does not exist. */
[[nodiscard]] bool txf_get_prototype_attributes(const txf_sprite_pass *pass,
                                                txf_sprite_attributes *attributes);

#endif
