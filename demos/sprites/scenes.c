#include "scenes.h"

#include "atlas.h"

#include <math.h>

constexpr float TWO_PI = 6.2831853F;

/* Returns a pseudorandom value in [0, 1) that depends only on the arguments. */
static float hash_to_unit(size_t sprite_index, uint32_t attribute_index)
{
    uint32_t bits = (uint32_t)sprite_index * 0x9E3779B1U + attribute_index * 0x85EBCA77U;
    bits = (bits ^ bits >> 16) * 0x7FEB352DU;
    bits = (bits ^ bits >> 15) * 0x846CA68BU;
    return (float)(bits >> 8) * 0x1p-24F;
}

static float get_fraction(float value)
{
    return value - (float)(long)value;
}

/* Returns a value from 0 to 1, with a period of 1. */
static float triangle_wave(float value)
{
    return fabsf(2 * get_fraction(value) - 1);
}

/* Approximates sinf(TWO_PI * turns), which is too slow to call for millions of sprites. */
static float fast_sin(float turns)
{
    float x = 2 * triangle_wave(turns + 0.75F) - 1;
    return x * (1.5708F - x * x * (0.6423F - 0.0715F * x * x));
}

static uint8_t to_unorm8(float level)
{
    level = level < 0 ? 0 : level;
    return (uint8_t)(level > 1 ? 255 : 255 * level);
}

/* Particles move outwards from the centre in a rotating petal pattern, and cool with distance.
 * The hottest are last in the array, so they are drawn on top. */
static void update_explosion(txf_sprite *sprites, size_t count, float seconds)
{
    float scale = 30 / sqrtf(sqrtf(1 + (float)count / 2000));
    for (size_t i = 0; i < count; i++) {
        float speed = 1 - 0.85F * (float)i / (float)count;
        float age = get_fraction(hash_to_unit(i, 0) + seconds * 0.2F);
        float turns = hash_to_unit(i, 1);
        float petal_radius =
            0.8F + 0.2F * fast_sin(7 * turns + seconds * 0.1F) + 0.06F * fast_sin(23 * turns);
        float distance = speed * age * (2 - age);
        float heat = 1.25F - distance * 1.2F + 0.25F * hash_to_unit(i, 2);
        float size =
            scale * (0.4F + hash_to_unit(i, 3)) * (0.5F + distance) * (1 - age * age * age * age);
        turns += 1 + 0.12F * distance + seconds * 0.01F;
        sprites[i] = (txf_sprite){
            .x = WORLD_WIDTH / 2.0F + 680 * distance * petal_radius * fast_sin(turns + 0.25F),
            .y = WORLD_HEIGHT / 2.0F + 430 * distance * petal_radius * fast_sin(turns),
            .width = size,
            .height = size,
            .cell = ATLAS_DISC,
            .colour = {to_unorm8(0.2F + 1.6F * heat), to_unorm8(1.25F * heat - 0.45F),
                       to_unorm8(heat < 0.7F ? 0.55F - 0.7F * heat : 1.6F * heat - 1.2F), 255}};
    }
}

/* Spinning shapes bounce on the bottom edge and between the sides. */
static void update_bouncing(txf_sprite *sprites, size_t count, float seconds)
{
    float scale = 90 / sqrtf(sqrtf(1 + (float)count / 60));
    for (size_t i = 0; i < count; i++) {
        float size = scale * (0.5F + hash_to_unit(i, 0));
        float phase =
            2 * get_fraction(hash_to_unit(i, 1) + seconds * (0.3F + 0.2F * hash_to_unit(i, 2))) - 1;
        float height = (1 - phase * phase) * (1 - 0.8F * hash_to_unit(i, 2));
        float hue = hash_to_unit(i, 3);
        sprites[i] = (txf_sprite){
            .x = size / 2 +
                 (WORLD_WIDTH - size) *
                     triangle_wave(hash_to_unit(i, 4) + seconds * 0.1F * hash_to_unit(i, 5)),
            .y = size / 2 + (WORLD_HEIGHT - size) * (1 - height),
            .width = size,
            .height = size,
            .rotation = TWO_PI * (hash_to_unit(i, 6) - 0.5F) * seconds,
            .cell = ATLAS_FIRST_SHAPE + (uint32_t)(i % (ATLAS_CELL_COUNT - ATLAS_FIRST_SHAPE)),
            .colour = {to_unorm8(0.75F + 0.4F * fast_sin(hue)),
                       to_unorm8(0.72F + 0.3F * fast_sin(hue + 0.33F)),
                       to_unorm8(0.72F + 0.4F * fast_sin(hue + 0.67F)), 255}};
    }
}

const scene scenes[SCENE_COUNT] = {{"explosion", {0.03F, 0.02F, 0.09F, 1}, update_explosion},
                                   {"bouncing", {0.09F, 0.13F, 0.22F, 1}, update_bouncing}};
