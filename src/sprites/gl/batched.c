#include "sprites/gl/batched.h"

#include "sprites/gl/program.h"
#include "sprites/quads.h"

#include <stdlib.h>
#include <string.h>

/* A batch is small enough for 16-bit indices, and for the CPU's cache. */
constexpr size_t MAX_QUADS_PER_BATCH = 4096;

static txf_result allocate_host_buffers(gl_sprites *sprites, txf_error *error)
{
    if (!sprites->batched.vertices)
        sprites->batched.vertices = malloc(TXF_MAX_QUAD_VERTEX_SIZE * 4 * MAX_QUADS_PER_BATCH);
    if (!sprites->batched.readback)
        sprites->batched.readback = malloc(sizeof(txf_sprite) * MAX_QUADS_PER_BATCH);
    if (!sprites->batched.vertices || !sprites->batched.readback)
        return TXF_OUT_OF_MEMORY(error);
    return TXF_OK;
}

static void bind_index_buffer(const gl_functions *gl, gl_sprites *sprites)
{
    bool is_new = !sprites->batched.index_buffer;
    if (is_new)
        gl->GenBuffers(1, &sprites->batched.index_buffer);
    gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, sprites->batched.index_buffer);
    if (is_new) {
        uint16_t *indices = sprites->batched.vertices; /* This memory is not in use yet. */
        txf_generate_quad_indices(MAX_QUADS_PER_BATCH, indices);
        gl->BufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof *indices * 6 * MAX_QUADS_PER_BATCH, indices,
                       GL_STATIC_DRAW);
    }
}

static void set_vertex_attributes(const gl_sprite_pass *pass, size_t vertex_size)
{
    const gl_functions *gl = pass->gl;
    size_t attribute_size = 4 * sizeof(float);
    gl->BindBuffer(GL_ARRAY_BUFFER, pass->sprites->upload_buffer);
    for (GLuint i = 0; i < vertex_size / attribute_size; i++) {
        gl->EnableVertexAttribArray(i);
        gl->VertexAttribPointer(i, 4, GL_FLOAT, GL_FALSE, (GLsizei)vertex_size,
                                gl_offset_to_pointer(i * attribute_size));
        if (gl_has_features(pass->device, GL_HAS_INSTANCING))
            gl->VertexAttribDivisor(i, 0);
    }
}

/* Returns the sprites of `batch` in host memory, or null if their buffer cannot be mapped. */
static const uint8_t *read_sprites(const gl_sprite_pass *pass, gl_sprite_chunk batch)
{
    const gl_functions *gl = pass->gl;
    if (batch.host_address)
        return batch.host_address;
    void *readback = pass->sprites->batched.readback;
    GLintptr offset = (GLintptr)batch.offset;
    GLsizeiptr size = (GLsizeiptr)(batch.count * pass->base.stride);
    gl->BindBuffer(GL_ARRAY_BUFFER, batch.buffer);
    if (gl_has_features(pass->device, GL_HAS_DESKTOP)) {
        gl->GetBufferSubData(GL_ARRAY_BUFFER, offset, size, readback);
        return readback;
    }
    const void *mapping = gl->MapBufferRange(GL_ARRAY_BUFFER, offset, size, GL_MAP_READ_BIT);
    if (!mapping)
        return nullptr;
    memcpy(readback, mapping, (size_t)size);
    gl->UnmapBuffer(GL_ARRAY_BUFFER);
    return readback;
}

txf_result txf_gl_draw_batched(const gl_sprite_pass *pass, gl_sprite_chunk chunk, txf_error *error)
{
    const gl_functions *gl = pass->gl;
    gl_sprites *sprites = pass->sprites;
    size_t vertex_size = txf_get_quad_vertex_size(&pass->base);
    sprites->base.last_method = TXF_SPRITES_BATCHED;
    TXF_TRY(allocate_host_buffers(sprites, error));
    bind_index_buffer(gl, sprites);
    TXF_TRY(txf_gl_use_sprite_program(pass, PROGRAM_BATCHED, error));
    set_vertex_attributes(pass, vertex_size);
    for (size_t first = 0; first < chunk.count; first += MAX_QUADS_PER_BATCH) {
        gl_sprite_chunk batch = gl_sprite_chunk_slice(pass, chunk, first, MAX_QUADS_PER_BATCH);
        const uint8_t *source = read_sprites(pass, batch);
        if (!source)
            return TXF_FAIL(error, TXF_ERROR_DRIVER, "cannot map buffer %u to read its sprites",
                            chunk.buffer);
        size_t quad_count =
            txf_generate_quads(&pass->base, source, batch.count, sprites->batched.vertices);
        gl->BindBuffer(GL_ARRAY_BUFFER, sprites->upload_buffer);
        gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(4 * quad_count * vertex_size),
                       sprites->batched.vertices, GL_STREAM_DRAW);
        gl->DrawElements(GL_TRIANGLES, (GLsizei)(6 * quad_count), GL_UNSIGNED_SHORT, nullptr);
    }
    return TXF_OK;
}
