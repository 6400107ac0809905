/* The types of the GL sprite renderer. GL objects are created on first use, within a task. */
#ifndef TXF_SPRITES_GL_TYPES_H
#define TXF_SPRITES_GL_TYPES_H

#include "backends/gl/device.h"
#include "sprites/sprites.h"
#include "util/arithmetic.h"

/* The shaders name their vertex attributes input0 to input3. */
constexpr GLuint GL_SPRITE_ATTRIBUTE_COUNT = 4;
/* Each program is compiled with and without each of NEAREST and HAS_PROTOTYPE. */
constexpr size_t GL_SPRITE_VARIANT_COUNT = 4;

typedef enum gl_sprite_program {
    PROGRAM_BATCHED,
    PROGRAM_INSTANCED,
    PROGRAM_BIN,
    PROGRAM_TILE,
    PROGRAM_COMPOSITE,
    PROGRAM_COUNT
} gl_sprite_program;

typedef struct gl_scratch_buffer {
    GLuint name;
    size_t size;
} gl_scratch_buffer;

typedef struct gl_sprites {
    txf_sprites base;
    GLuint programs[PROGRAM_COUNT][GL_SPRITE_VARIANT_COUNT];
    GLuint vertex_array;
    GLuint upload_buffer;          /* Holds sprites or vertices that come from host memory. */
    GLuint region_table;           /* A texture of the atlas's regions. */
    uint64_t region_table_version; /* The `atlas_version` that it was uploaded from. */
    GLuint timestamp_queries[TXF_SCENE_CLASS_COUNT][TXF_TIMESTAMPS_PER_DRAW];

    struct {
        GLuint index_buffer;
        void *vertices;
        void *readback; /* A copy of sprites from the application's buffer. */
    } batched;
    struct {
        gl_scratch_buffer placements, bounds, masks;
        GLuint layer; /* The texture that the tiles are drawn to. */
        GLint layer_width, layer_height;
    } tiled;
} gl_sprites;

/* A txf_sprite_pass, with its objects converted to the renderer's types. */
typedef struct gl_sprite_pass {
    txf_sprite_pass base;
    gl_sprites *sprites;
    const gl_device *device;
    const gl_functions *gl;
} gl_sprite_pass;

/* A range of at most TXF_MAX_SPRITES_PER_CHUNK consecutive sprites. */
typedef struct gl_sprite_chunk {
    size_t count;
    const uint8_t *host_address; /* If null, they are in `buffer`, starting at `offset`. */
    GLuint buffer;
    size_t offset;
} gl_sprite_chunk;

/* Returns the part of `chunk` that starts at sprite `first` and has at most `max_count` sprites. */
static inline gl_sprite_chunk gl_sprite_chunk_slice(const gl_sprite_pass *pass,
                                                    gl_sprite_chunk chunk, size_t first,
                                                    size_t max_count)
{
    size_t offset = first * pass->base.stride;
    return (gl_sprite_chunk){TXF_MIN(max_count, chunk.count - first),
                             chunk.host_address ? chunk.host_address + offset : nullptr,
                             chunk.buffer, chunk.offset + offset};
}

#endif
