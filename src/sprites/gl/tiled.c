#include "sprites/gl/tiled.h"

#include "sprites/gl/program.h"

/* These must match tiles.glsl. */
constexpr GLuint TILE_SIZE = 16;
constexpr size_t WORKGROUP_SIZE = 256;
constexpr GLuint SPRITES_PER_MASK_WORD = 32 * 32;
constexpr size_t PLACEMENT_BYTES = 64;
constexpr size_t BOUNDS_BYTES = 8;

constexpr size_t MAX_SCRATCH_BUFFER_SIZE = 64 << 20;
/* GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT is at most this. */
constexpr size_t STORAGE_OFFSET_ALIGNMENT = 256;
/* llvmpipe silently ends a shader's loops after a total of 65535 iterations. */
constexpr size_t MAX_SOFTWARE_BATCH_SIZE = 8192;
constexpr GLuint MAX_SOFTWARE_TILE_COUNT = 32768;

typedef struct tile_grid {
    GLuint column_count, row_count;
    size_t max_batch_size; /* The number of sprites whose masks and placements fit the buffers. */
} tile_grid;

static tile_grid get_tile_grid(const gl_sprite_pass *pass)
{
    tile_grid grid = {.column_count = TXF_DIVIDE_UP((GLuint)pass->base.viewport.width, TILE_SIZE),
                      .row_count = TXF_DIVIDE_UP((GLuint)pass->base.viewport.height, TILE_SIZE)};
    GLint64 max_block_size = 0;
    pass->gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &max_block_size);
    size_t capacity = TXF_MIN((size_t)max_block_size, MAX_SCRATCH_BUFFER_SIZE);
    size_t max_words_per_tile = capacity / sizeof(GLuint) / grid.column_count / grid.row_count;
    grid.max_batch_size =
        TXF_MIN(max_words_per_tile * SPRITES_PER_MASK_WORD, capacity / PLACEMENT_BYTES);
    if (pass->device->base.info.software)
        grid.max_batch_size = TXF_MIN(grid.max_batch_size, MAX_SOFTWARE_BATCH_SIZE);
    return grid;
}

static size_t get_masks_size(const tile_grid *grid, size_t sprite_count)
{
    return sizeof(GLuint) * grid->column_count * grid->row_count *
           TXF_DIVIDE_UP(sprite_count, SPRITES_PER_MASK_WORD);
}

static bool reserve_buffer(const gl_functions *gl, gl_scratch_buffer *buffer, size_t size)
{
    if (buffer->size >= size)
        return true;
    if (!buffer->name)
        gl->GenBuffers(1, &buffer->name);
    GLint64 allocated_size = 0;
    gl->BindBuffer(GL_SHADER_STORAGE_BUFFER, buffer->name);
    gl->BufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)(size + size / 4), nullptr,
                   GL_DYNAMIC_COPY);
    gl->GetBufferParameteri64v(GL_SHADER_STORAGE_BUFFER, GL_BUFFER_SIZE, &allocated_size);
    buffer->size = (size_t)allocated_size;
    return buffer->size >= size;
}

static bool reserve_layer(const gl_sprite_pass *pass)
{
    const gl_functions *gl = pass->gl;
    txf_viewport viewport = pass->base.viewport;
    typeof(pass->sprites->tiled) *tiled = &pass->sprites->tiled;
    if (tiled->layer_width >= viewport.width && tiled->layer_height >= viewport.height)
        return true;
    gl->DeleteTextures(1, &tiled->layer);
    gl->GenTextures(1, &tiled->layer);
    gl->ActiveTexture(GL_TEXTURE1); /* The atlas is bound to unit 0. */
    gl->BindTexture(GL_TEXTURE_2D, tiled->layer);
    gl->TexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA16F, TXF_MAX(tiled->layer_width, viewport.width),
                     TXF_MAX(tiled->layer_height, viewport.height));
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &tiled->layer_width);
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &tiled->layer_height);
    gl->ActiveTexture(GL_TEXTURE0);
    return tiled->layer_width > 0;
}

txf_result txf_gl_prepare_tiled(const gl_sprite_pass *pass, size_t sprite_count, txf_error *error)
{
    const gl_functions *gl = pass->gl;
    gl_sprites *sprites = pass->sprites;
    const txf_device_info *info = &pass->device->base.info;
    tile_grid grid = get_tile_grid(pass);
    if (info->software && grid.column_count * grid.row_count > MAX_SOFTWARE_TILE_COUNT)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "on a software driver the tiled method supports at most 8 million pixels; "
                        "the viewport is %dx%d",
                        pass->base.viewport.width, pass->base.viewport.height);
    size_t batch_size = TXF_MIN(sprite_count, grid.max_batch_size);
    if (!reserve_layer(pass) ||
        !reserve_buffer(gl, &sprites->tiled.placements, batch_size * PLACEMENT_BYTES) ||
        !reserve_buffer(gl, &sprites->tiled.bounds, batch_size * BOUNDS_BYTES) ||
        !reserve_buffer(gl, &sprites->tiled.masks, get_masks_size(&grid, batch_size)))
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY,
                        "%s failed to allocate the memory to tile %zu sprites", info->name,
                        batch_size);
    TXF_TRY(txf_gl_use_sprite_program(pass, PROGRAM_BIN, error));
    TXF_TRY(txf_gl_use_sprite_program(pass, PROGRAM_TILE, error));
    return txf_gl_use_sprite_program(pass, PROGRAM_COMPOSITE, error);
}

/* The default framebuffer is assumed to have 8-bit channels. */
static bool is_target_8_bit(const gl_functions *gl)
{
    GLint framebuffer = 0;
    GLint object_type = GL_NONE;
    GLint red_bits = 8;
    gl->GetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &framebuffer);
    if (framebuffer)
        gl->GetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                                GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
                                                &object_type);
    if (object_type != GL_NONE)
        gl->GetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                                GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE, &red_bits);
    return red_bits == 8;
}

static void use_compute_program(const gl_sprite_pass *pass, gl_sprite_program program,
                                const tile_grid *grid, GLuint sprite_count)
{
    const gl_functions *gl = pass->gl;
    txf_gl_use_sprite_program(pass, program, nullptr);
    gl->Uniform2uiv(txf_gl_get_sprite_uniform(pass, program, "grid_size"), 1,
                    (GLuint[]){grid->column_count, grid->row_count});
    gl->Uniform1uiv(txf_gl_get_sprite_uniform(pass, program, "sprite_count"), 1, &sprite_count);
    gl->Uniform1uiv(txf_gl_get_sprite_uniform(pass, program, "words_per_mask"), 1,
                    &(GLuint){TXF_DIVIDE_UP(sprite_count, SPRITES_PER_MASK_WORD)});
}

/* Computes each sprite's placement, and marks the tiles that it overlaps. */
static void bin_sprites(const gl_sprite_pass *pass, const tile_grid *grid, gl_sprite_chunk batch)
{
    const gl_functions *gl = pass->gl;
    const gl_sprites *sprites = pass->sprites;
    size_t padding = batch.offset % STORAGE_OFFSET_ALIGNMENT;
    GLsizeiptr masks_size = (GLsizeiptr)get_masks_size(grid, batch.count);
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, batch.buffer,
                        (GLintptr)(batch.offset - padding),
                        (GLsizeiptr)(padding + batch.count * pass->base.stride));
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, sprites->tiled.placements.name, 0,
                        (GLsizeiptr)(batch.count * PLACEMENT_BYTES));
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, 2, sprites->tiled.bounds.name, 0,
                        (GLsizeiptr)(batch.count * BOUNDS_BYTES));
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, 3, sprites->tiled.masks.name, 0, masks_size);
    gl->ClearBufferSubData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, 0, masks_size, GL_RED_INTEGER,
                           GL_UNSIGNED_INT, nullptr);
    txf_gl_bind_region_table(pass);
    use_compute_program(pass, PROGRAM_BIN, grid, (GLuint)batch.count);
    gl->Uniform1uiv(txf_gl_get_sprite_uniform(pass, PROGRAM_BIN, "first_word"), 1,
                    &(GLuint){(GLuint)padding / 4});
    gl->DispatchCompute((GLuint)TXF_DIVIDE_UP(batch.count, WORKGROUP_SIZE), 1, 1);
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

static void draw_tiles(const gl_sprite_pass *pass, const tile_grid *grid, size_t sprite_count)
{
    const gl_functions *gl = pass->gl;
    use_compute_program(pass, PROGRAM_TILE, grid, (GLuint)sprite_count);
    gl->Uniform1i(txf_gl_get_sprite_uniform(pass, PROGRAM_TILE, "is_additive_8_bit"),
                  pass->base.draw->additive && is_target_8_bit(gl));
    gl->BindImageTexture(0, pass->sprites->tiled.layer, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA16F);
    gl->DispatchCompute(grid->column_count, grid->row_count, 1);
    gl->MemoryBarrier(GL_ALL_BARRIER_BITS);
}

static void composite_layer(const gl_sprite_pass *pass)
{
    const gl_functions *gl = pass->gl;
    txf_gl_use_sprite_program(pass, PROGRAM_COMPOSITE, nullptr);
    gl->Uniform1i(txf_gl_get_sprite_uniform(pass, PROGRAM_COMPOSITE, "layer"), 1);
    gl->ActiveTexture(GL_TEXTURE1);
    gl->BindTexture(GL_TEXTURE_2D, pass->sprites->tiled.layer);
    gl->ActiveTexture(GL_TEXTURE0);
    gl->DrawArrays(GL_TRIANGLES, 0, 3);
}

txf_result txf_gl_draw_tiled(const gl_sprite_pass *pass, gl_sprite_chunk chunk, txf_error *error)
{
    tile_grid grid = get_tile_grid(pass);
    pass->sprites->base.last_method = TXF_SPRITES_TILED;
    TXF_TRY(txf_gl_prepare_tiled(pass, chunk.count, error));
    for (size_t first = 0; first < chunk.count; first += grid.max_batch_size) {
        gl_sprite_chunk batch = gl_sprite_chunk_slice(pass, chunk, first, grid.max_batch_size);
        bin_sprites(pass, &grid, batch);
        draw_tiles(pass, &grid, batch.count);
        composite_layer(pass);
    }
    return TXF_OK;
}
