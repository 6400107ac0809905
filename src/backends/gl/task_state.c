#include "backends/gl/task_state.h"

#include "backends/gl/state.h"
#include "util/arithmetic.h"

static void set_pixel_store(const gl_device *device, const gl_state_item *item,
                            const gl_state_value *value)
{
    device->gl.PixelStorei(item->name, value->integers[0]);
}

/* ES provides GL_PACK_INVERT_MESA under this name. */
constexpr GLenum PACK_REVERSE_ROW_ORDER_ANGLE = 0x93A4;

static GLenum get_pack_invert_name(const gl_device *device)
{
    return device->report.es ? PACK_REVERSE_ROW_ORDER_ANGLE : GL_PACK_INVERT_MESA;
}

static void get_pack_invert(const gl_device *device, const gl_state_item *, gl_state_value *value)
{
    device->gl.GetIntegerv(get_pack_invert_name(device), value->integers);
}

static void set_pack_invert(const gl_device *device, const gl_state_item *,
                            const gl_state_value *value)
{
    device->gl.PixelStorei(get_pack_invert_name(device), value->integers[0]);
}

static void set_pixel_transfer(const gl_device *device, const gl_state_item *item,
                               const gl_state_value *value)
{
    device->gl.PixelTransferf(item->name, value->floats[0]);
}

static void set_color_clamp(const gl_device *device, const gl_state_item *item,
                            const gl_state_value *value)
{
    device->gl.ClampColor(item->name, (GLenum)value->integers[0]);
}

/* Returns 0 if the task has deleted `texture`, which can be an image that the application bound. */
static GLuint get_existing_texture(const gl_device *device, GLint texture)
{
    return device->gl.IsTexture((GLuint)texture) ? (GLuint)texture : 0;
}

static void bind_texture(const gl_device *device, const gl_state_item *item,
                         const gl_state_value *value)
{
    device->gl.BindTexture(item->target, get_existing_texture(device, value->integers[0]));
}

static void bind_framebuffer(const gl_device *device, const gl_state_item *item,
                             const gl_state_value *value)
{
    device->gl.BindFramebuffer(item->target, (GLuint)value->integers[0]);
}

/* If the application deleted its program while it was in use, GL frees it when ours replaces it. */
static void use_program(const gl_device *device, const gl_state_item *, const gl_state_value *value)
{
    GLuint program = (GLuint)value->integers[0];
    device->gl.UseProgram(device->gl.IsProgram(program) ? program : 0);
}

static void get_image_unit(const gl_device *device, const gl_state_item *item,
                           gl_state_value *value)
{
    /* These are in the order of the parameters of glBindImageTexture. */
    static const GLenum names[] = {GL_IMAGE_BINDING_NAME,    GL_IMAGE_BINDING_LEVEL,
                                   GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_LAYER,
                                   GL_IMAGE_BINDING_ACCESS,  GL_IMAGE_BINDING_FORMAT};
    for (size_t i = 0; i < TXF_COUNT(names); i++)
        device->gl.GetIntegeri_v(names[i], item->target, &value->integers[i]);
}

static void set_image_unit(const gl_device *device, const gl_state_item *item,
                           const gl_state_value *value)
{
    const GLint *parameters = value->integers;
    device->gl.BindImageTexture(item->target, get_existing_texture(device, parameters[0]),
                                parameters[1], (GLboolean)parameters[2], parameters[3],
                                (GLenum)parameters[4], (GLenum)parameters[5]);
}

static void get_storage_range(const gl_device *device, const gl_state_item *item,
                              gl_state_value *value)
{
    static const GLenum names[] = {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
                                   GL_SHADER_STORAGE_BUFFER_SIZE};
    for (size_t i = 0; i < TXF_COUNT(names); i++)
        device->gl.GetInteger64i_v(names[i], item->target, &value->integers64[i]);
}

static void set_storage_range(const gl_device *device, const gl_state_item *item,
                              const gl_state_value *value)
{
    GLuint buffer = (GLuint)value->integers64[0];
    GLint64 start = value->integers64[1];
    GLint64 size = value->integers64[2];
    if (buffer && size > 0)
        device->gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, item->target, buffer, start, size);
    else
        device->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, item->target, buffer);
}

/* clang-format off */
static const gl_state_accessor
    pixel_store         = {txf_gl_state_get_integers, set_pixel_store,             GL_STATE_RESET_AND_COMPARE},
    pack_invert         = {get_pack_invert,           set_pack_invert,             GL_STATE_RESET_AND_COMPARE},
    pixel_transfer      = {txf_gl_state_get_floats,   set_pixel_transfer,          GL_STATE_RESET_AND_COMPARE},
    color_clamp         = {txf_gl_state_get_integers, set_color_clamp,             GL_STATE_RESET_AND_COMPARE},
    capability          = {txf_gl_state_get_integers, txf_gl_state_set_capability, GL_STATE_RESET_AND_COMPARE},
    buffer_binding      = {txf_gl_state_get_integers, txf_gl_state_bind_buffer,    GL_STATE_COMPARE},
    texture_binding     = {txf_gl_state_get_integers, bind_texture,                GL_STATE_COMPARE},
    framebuffer_binding = {txf_gl_state_get_integers, bind_framebuffer,            GL_STATE_COMPARE},
    program_binding     = {txf_gl_state_get_integers, use_program,                 GL_STATE_COMPARE},
    image_unit          = {get_image_unit,            set_image_unit,              GL_STATE_ALWAYS_RESTORE},
    storage_range       = {get_storage_range,         set_storage_range,           GL_STATE_ALWAYS_RESTORE};
/* clang-format on */

/* A task must set any binding that it uses. The order matters: binding a storage range also changes
 * GL_SHADER_STORAGE_BUFFER_BINDING, and GL_FRAMEBUFFER also changes the read framebuffer. */
static const gl_state_item items[] = {
    {GL_IMAGE_BINDING_NAME,
     &image_unit,
     GL_HAS_COMPUTE,
     0,
     {.integers = {0, 0, 0, 0, GL_READ_ONLY, GL_R8}}},
    {GL_SHADER_STORAGE_BUFFER_BINDING, &storage_range, GL_HAS_COMPUTE, 0, {}},
    {GL_SHADER_STORAGE_BUFFER_BINDING, &storage_range, GL_HAS_COMPUTE, 1, {}},
    {GL_SHADER_STORAGE_BUFFER_BINDING, &storage_range, GL_HAS_COMPUTE, 2, {}},
    {GL_SHADER_STORAGE_BUFFER_BINDING, &storage_range, GL_HAS_COMPUTE, 3, {}},
    {GL_SHADER_STORAGE_BUFFER_BINDING, &storage_range, GL_HAS_COMPUTE, 4, {}},
    {GL_PACK_ALIGNMENT, &pixel_store, 0, 0, {.integers = {4}}},
    {GL_UNPACK_ALIGNMENT, &pixel_store, 0, 0, {.integers = {4}}},
    {GL_PACK_ROW_LENGTH, &pixel_store, GL_HAS_PIXEL_BUFFERS, 0, {}},
    {GL_PACK_SKIP_ROWS, &pixel_store, GL_HAS_PIXEL_BUFFERS, 0, {}},
    {GL_PACK_SKIP_PIXELS, &pixel_store, GL_HAS_PIXEL_BUFFERS, 0, {}},
    {GL_UNPACK_ROW_LENGTH, &pixel_store, GL_HAS_PIXEL_BUFFERS, 0, {}},
    {GL_UNPACK_SKIP_ROWS, &pixel_store, GL_HAS_PIXEL_BUFFERS, 0, {}},
    {GL_UNPACK_SKIP_PIXELS, &pixel_store, GL_HAS_PIXEL_BUFFERS, 0, {}},
    {GL_UNPACK_SKIP_IMAGES, &pixel_store, GL_HAS_TEXTURE_ARRAYS, 0, {}},
    {GL_PACK_SKIP_IMAGES, &pixel_store, GL_HAS_SUB_IMAGES, 0, {}},
    {GL_PACK_COMPRESSED_BLOCK_WIDTH, &pixel_store, GL_HAS_SUB_IMAGES, 0, {}},
    {GL_PACK_COMPRESSED_BLOCK_HEIGHT, &pixel_store, GL_HAS_SUB_IMAGES, 0, {}},
    {GL_PACK_COMPRESSED_BLOCK_SIZE, &pixel_store, GL_HAS_SUB_IMAGES, 0, {}},
    {GL_UNPACK_COMPRESSED_BLOCK_WIDTH, &pixel_store, GL_HAS_SUB_IMAGES, 0, {}},
    {GL_UNPACK_COMPRESSED_BLOCK_HEIGHT, &pixel_store, GL_HAS_SUB_IMAGES, 0, {}},
    {GL_UNPACK_COMPRESSED_BLOCK_SIZE, &pixel_store, GL_HAS_SUB_IMAGES, 0, {}},
    {GL_CLAMP_READ_COLOR, &color_clamp, GL_HAS_EXTENDED_FORMATS, 0, {.integers = {GL_FIXED_ONLY}}},
    {GL_DEPTH_SCALE, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {.floats = {1}}},
    {GL_DEPTH_BIAS, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {}},
    {GL_PACK_SWAP_BYTES, &pixel_store, GL_HAS_DESKTOP, 0, {}},
    {GL_UNPACK_SWAP_BYTES, &pixel_store, GL_HAS_DESKTOP, 0, {}},
    {GL_PACK_INVERT_MESA, &pack_invert, GL_HAS_PACK_INVERT, 0, {}},
    {GL_MAP_COLOR, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {}},
    {GL_RED_SCALE, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {.floats = {1}}},
    {GL_GREEN_SCALE, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {.floats = {1}}},
    {GL_BLUE_SCALE, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {.floats = {1}}},
    {GL_ALPHA_SCALE, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {.floats = {1}}},
    {GL_RED_BIAS, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {}},
    {GL_GREEN_BIAS, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {}},
    {GL_BLUE_BIAS, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {}},
    {GL_ALPHA_BIAS, &pixel_transfer, GL_HAS_FIXED_FUNCTION, 0, {}},
    {GL_FRAMEBUFFER_SRGB, &capability, GL_HAS_SRGB_CONTROL, 0, {}},
    {GL_PIXEL_PACK_BUFFER_BINDING, &buffer_binding, GL_HAS_PIXEL_BUFFERS, GL_PIXEL_PACK_BUFFER, {}},
    {GL_PIXEL_UNPACK_BUFFER_BINDING,
     &buffer_binding,
     GL_HAS_PIXEL_BUFFERS,
     GL_PIXEL_UNPACK_BUFFER,
     {}},
    {GL_SHADER_STORAGE_BUFFER_BINDING,
     &buffer_binding,
     GL_HAS_COMPUTE,
     GL_SHADER_STORAGE_BUFFER,
     {}},
    {GL_QUERY_BUFFER_BINDING, &buffer_binding, GL_HAS_QUERY_BUFFERS, GL_QUERY_BUFFER, {}},
    {GL_TEXTURE_BINDING_2D, &texture_binding, 0, GL_TEXTURE_2D, {}},
    {GL_TEXTURE_BINDING_CUBE_MAP, &texture_binding, 0, GL_TEXTURE_CUBE_MAP, {}},
    {GL_TEXTURE_BINDING_2D_ARRAY, &texture_binding, GL_HAS_TEXTURE_ARRAYS, GL_TEXTURE_2D_ARRAY, {}},
    {GL_FRAMEBUFFER_BINDING, &framebuffer_binding, 0, GL_FRAMEBUFFER, {}},
    {GL_READ_FRAMEBUFFER_BINDING,
     &framebuffer_binding,
     GL_HAS_READ_FRAMEBUFFER,
     GL_READ_FRAMEBUFFER,
     {}},
    {GL_CURRENT_PROGRAM, &program_binding, 0, 0, {}},
};
static_assert(TXF_BIND_COUNT == 5, "each kernel binding needs a storage_range item");
static_assert(TXF_COUNT(items) <= GL_MAX_SNAPSHOT_ITEMS);

txf_result txf_gl_run_with_saved_state(const gl_device *device, txf_task task, void *user,
                                       txf_error *error)
{
    gl_state_snapshot snapshot;
    txf_gl_state_init(&snapshot, device);
    txf_gl_state_save(&snapshot, items, TXF_COUNT(items));
    txf_result result = task(user, error);
    txf_gl_state_restore(&snapshot);
    return result;
}

void txf_gl_reset_task_state(const gl_device *device)
{
    txf_gl_state_reset(device, items, TXF_COUNT(items));
}
