/* The demo's scenes. A frame depends only on its time, so the output is reproducible. */
#ifndef DEMO_SCENES_H
#define DEMO_SCENES_H

#include <texferry/sprites.h>

constexpr int WORLD_WIDTH = 1280;
constexpr int WORLD_HEIGHT = 720;

typedef struct scene {
    const char *name;
    float background[4];
    /* Fills `count` elements of `sprites` with the frame at the time `seconds`. */
    void (*update_sprites)(txf_sprite *sprites, size_t count, float seconds);
} scene;

constexpr size_t SCENE_COUNT = 2;
extern const scene scenes[SCENE_COUNT];

#endif
