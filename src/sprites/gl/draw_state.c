#include "sprites/gl/draw_state.h"

#include "backends/gl/features.h"
#include "backends/gl/state.h"

/* Vertex input. Without vertex array objects, the application's attributes must be replaced. */

/* The indices of an attribute's parameters in gl_state_value.integers. */
enum {
    ATTRIBUTE_IS_ENABLED,
    ATTRIBUTE_BUFFER,
    ATTRIBUTE_SIZE,
    ATTRIBUTE_TYPE,
    ATTRIBUTE_IS_NORMALIZED,
    ATTRIBUTE_STRIDE,
    ATTRIBUTE_DIVISOR
};

static void save_and_disable_attribute(const gl_device *device, const gl_state_item *item,
                                       gl_state_value *value)
{
    static const GLenum names[] = {[ATTRIBUTE_IS_ENABLED] = GL_VERTEX_ATTRIB_ARRAY_ENABLED,
                                   [ATTRIBUTE_BUFFER] = GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING,
                                   [ATTRIBUTE_SIZE] = GL_VERTEX_ATTRIB_ARRAY_SIZE,
                                   [ATTRIBUTE_TYPE] = GL_VERTEX_ATTRIB_ARRAY_TYPE,
                                   [ATTRIBUTE_IS_NORMALIZED] = GL_VERTEX_ATTRIB_ARRAY_NORMALIZED,
                                   [ATTRIBUTE_STRIDE] = GL_VERTEX_ATTRIB_ARRAY_STRIDE};
    const gl_functions *gl = &device->gl;
    GLuint index = item->target;
    GLint *divisor = &value->integers[ATTRIBUTE_DIVISOR];
    for (size_t i = 0; i < TXF_COUNT(names); i++)
        gl->GetVertexAttribiv(index, names[i], &value->integers[i]);
    gl->GetVertexAttribPointerv(index, GL_VERTEX_ATTRIB_ARRAY_POINTER, &value->pointer);
    if (gl_has_features(device, GL_HAS_ARB_INSTANCED_ARRAYS))
        gl->GetVertexAttribiv(index, GL_VERTEX_ATTRIB_ARRAY_DIVISOR, divisor);
    if (*divisor)
        gl->VertexAttribDivisorARB(index, 0);
    gl->DisableVertexAttribArray(index);
}

static void set_attribute(const gl_device *device, const gl_state_item *item,
                          const gl_state_value *value)
{
    const gl_functions *gl = &device->gl;
    const GLint *saved = value->integers;
    GLuint index = item->target;
    (saved[ATTRIBUTE_IS_ENABLED] ? gl->EnableVertexAttribArray
                                 : gl->DisableVertexAttribArray)(index);
    gl->BindBuffer(GL_ARRAY_BUFFER, (GLuint)saved[ATTRIBUTE_BUFFER]);
    gl->VertexAttribPointer(index, saved[ATTRIBUTE_SIZE], (GLenum)saved[ATTRIBUTE_TYPE],
                            (GLboolean)saved[ATTRIBUTE_IS_NORMALIZED], saved[ATTRIBUTE_STRIDE],
                            value->pointer);
    if (saved[ATTRIBUTE_DIVISOR])
        gl->VertexAttribDivisorARB(index, (GLuint)saved[ATTRIBUTE_DIVISOR]);
}

static void bind_vertex_array(const gl_device *device, const gl_state_item *,
                              const gl_state_value *value)
{
    device->gl.BindVertexArray((GLuint)value->integers[0]);
}

/* Saves the first items of a table, up to the implementation limit `limit_name`. */
static void save_up_to_limit(gl_state_snapshot *snapshot, const gl_state_item *items,
                             size_t item_count, GLenum limit_name)
{
    size_t limit = (size_t)gl_get_integer(snapshot->device, limit_name);
    txf_gl_state_save(snapshot, items, TXF_MIN(item_count, limit));
}

static void save_vertex_input(const gl_sprite_pass *pass, gl_state_snapshot *snapshot)
{
    static const gl_state_accessor buffer_binding = {
        txf_gl_state_get_integers, txf_gl_state_bind_buffer, GL_STATE_ALWAYS_RESTORE};
    static const gl_state_accessor vertex_array_binding = {
        txf_gl_state_get_integers, bind_vertex_array, GL_STATE_ALWAYS_RESTORE};
    static const gl_state_accessor attribute = {save_and_disable_attribute, set_attribute,
                                                GL_STATE_ALWAYS_RESTORE};
    static const gl_state_item vertex_array = {.name = GL_VERTEX_ARRAY_BINDING,
                                               .accessor = &vertex_array_binding};
    static const gl_state_item index_buffer = {GL_ELEMENT_ARRAY_BUFFER_BINDING, &buffer_binding,
                                               .target = GL_ELEMENT_ARRAY_BUFFER};
    static const gl_state_item array_buffer = {GL_ARRAY_BUFFER_BINDING, &buffer_binding,
                                               .target = GL_ARRAY_BUFFER};
#define ITEM(index)                                                                                \
    {                                                                                              \
        .accessor = &attribute, .target = (index)                                                  \
    }
    static const gl_state_item attributes[] = {
        ITEM(0), ITEM(1), ITEM(2),  ITEM(3),  ITEM(4),  ITEM(5),  ITEM(6),  ITEM(7),
        ITEM(8), ITEM(9), ITEM(10), ITEM(11), ITEM(12), ITEM(13), ITEM(14), ITEM(15)};
#undef ITEM

    const gl_functions *gl = pass->gl;
    txf_gl_state_init(snapshot, pass->device);
    if (gl_has_features(pass->device, GL_HAS_VERTEX_ARRAYS)) {
        txf_gl_state_save(snapshot, &vertex_array, 1);
        if (!pass->sprites->vertex_array)
            gl->GenVertexArrays(1, &pass->sprites->vertex_array);
        gl->BindVertexArray(pass->sprites->vertex_array);
        for (GLuint i = 0; i < GL_SPRITE_ATTRIBUTE_COUNT; i++)
            gl->DisableVertexAttribArray(i);
    } else {
        txf_gl_state_save(snapshot, &index_buffer, 1);
        save_up_to_limit(snapshot, attributes, TXF_COUNT(attributes), GL_MAX_VERTEX_ATTRIBS);
    }
    /* This is last, because restoring an attribute changes it. */
    txf_gl_state_save(snapshot, &array_buffer, 1);
}

/* Texture units. They are one item, because accessing any of them changes the active unit. Its
 * values are the texture and the sampler of each unit, and then the active unit. */

constexpr GLuint TEXTURE_UNIT_COUNT = 2;

/* Leaves unit 0 active, and no sampler bound. */
static void save_and_reset_texture_units(const gl_device *device, const gl_state_item *,
                                         gl_state_value *value)
{
    const gl_functions *gl = &device->gl;
    gl->GetIntegerv(GL_ACTIVE_TEXTURE, &value->integers[2 * TEXTURE_UNIT_COUNT]);
    for (GLuint i = TEXTURE_UNIT_COUNT; i-- > 0;) {
        gl->ActiveTexture(GL_TEXTURE0 + i);
        gl->GetIntegerv(GL_TEXTURE_BINDING_2D, &value->integers[2 * i]);
        if (gl_has_features(device, GL_HAS_SAMPLERS)) {
            gl->GetIntegerv(GL_SAMPLER_BINDING, &value->integers[2 * i + 1]);
            gl->BindSampler(i, 0);
        }
    }
}

static void set_texture_units(const gl_device *device, const gl_state_item *,
                              const gl_state_value *value)
{
    const gl_functions *gl = &device->gl;
    for (GLuint i = 0; i < TEXTURE_UNIT_COUNT; i++) {
        GLuint sampler = (GLuint)value->integers[2 * i + 1];
        gl->ActiveTexture(GL_TEXTURE0 + i);
        gl->BindTexture(GL_TEXTURE_2D, (GLuint)value->integers[2 * i]);
        if (sampler)
            gl->BindSampler(i, sampler);
    }
    gl->ActiveTexture((GLenum)value->integers[2 * TEXTURE_UNIT_COUNT]);
}

static void save_texture_units(const gl_sprite_pass *pass, gl_state_snapshot *snapshot)
{
    static const gl_state_accessor accessor = {save_and_reset_texture_units, set_texture_units,
                                               GL_STATE_ALWAYS_RESTORE};
    static const gl_state_item texture_units = {.accessor = &accessor};
    txf_gl_state_init(snapshot, pass->device);
    txf_gl_state_save(snapshot, &texture_units, 1);
}

/* Capabilities that must be disabled while drawing. */

static void get_capability(const gl_device *device, const gl_state_item *item,
                           gl_state_value *value)
{
    value->integers[0] = device->gl.IsEnabled(item->name);
}

static void save_capabilities(const gl_sprite_pass *pass, gl_state_snapshot *snapshot)
{
    static const gl_state_accessor capability = {get_capability, txf_gl_state_set_capability,
                                                 GL_STATE_RESET_ONLY};
#define ITEM(name, features)                                                                       \
    {                                                                                              \
        (name), &capability, .required_features = (features)                                       \
    }
    static const gl_state_item items[] = {
        ITEM(GL_DEPTH_TEST, 0),
        ITEM(GL_CULL_FACE, 0),
        ITEM(GL_DITHER, 0),
        ITEM(GL_SAMPLE_ALPHA_TO_COVERAGE, 0),
        ITEM(GL_MULTISAMPLE, GL_HAS_DESKTOP), /* The shaders antialias edges themselves. */
        ITEM(GL_POLYGON_SMOOTH, GL_HAS_DESKTOP),
        ITEM(GL_RASTERIZER_DISCARD, GL_HAS_VERTEX_ARRAYS),
        ITEM(GL_COLOR_LOGIC_OP, GL_HAS_DESKTOP),
        ITEM(GL_ALPHA_TEST, GL_HAS_FIXED_FUNCTION),
        ITEM(GL_POLYGON_STIPPLE, GL_HAS_FIXED_FUNCTION),
    };
    static const gl_state_item stencil_test = ITEM(GL_STENCIL_TEST, 0);
    static const gl_state_item primitive_restart =
        ITEM(GL_PRIMITIVE_RESTART, GL_HAS_PRIMITIVE_RESTART);
    static const gl_state_item clip_distances[] = {
        ITEM(GL_CLIP_DISTANCE0, 0), ITEM(GL_CLIP_DISTANCE1, 0), ITEM(GL_CLIP_DISTANCE2, 0),
        ITEM(GL_CLIP_DISTANCE3, 0), ITEM(GL_CLIP_DISTANCE4, 0), ITEM(GL_CLIP_DISTANCE5, 0),
        ITEM(GL_CLIP_DISTANCE6, 0), ITEM(GL_CLIP_DISTANCE7, 0)};
#undef ITEM

    txf_gl_state_init(snapshot, pass->device);
    txf_gl_state_save(snapshot, items, TXF_COUNT(items));
    if (pass->base.draw->target) /* The application's own framebuffer keeps its stencil test. */
        txf_gl_state_save(snapshot, &stencil_test, 1);
    txf_gl_state_save(snapshot, &primitive_restart, 1);
    if (gl_has_features(pass->device, GL_HAS_DESKTOP))
        save_up_to_limit(snapshot, clip_distances, TXF_COUNT(clip_distances),
                         GL_MAX_CLIP_DISTANCES);
}

/* Output state. If the context has separate state for each draw buffer or viewport, only the first
 * is changed. */

static bool has_indexed_draw_buffers(const gl_device *device)
{
    return gl_has_features(device, GL_HAS_INDEXED_BLEND) ||
           gl_has_features(device, GL_HAS_DESKTOP | GL_HAS_VERTEX_ARRAYS);
}

static void get_blend_function(const gl_device *device, const gl_state_item *,
                               gl_state_value *value)
{
    static const GLenum names[] = {GL_BLEND_SRC_RGB,      GL_BLEND_DST_RGB,
                                   GL_BLEND_SRC_ALPHA,    GL_BLEND_DST_ALPHA,
                                   GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};
    for (size_t i = 0; i < TXF_COUNT(names); i++)
        device->gl.GetIntegerv(names[i], &value->integers[i]);
}

static void set_blend_function(const gl_device *device, const gl_state_item *,
                               const gl_state_value *value)
{
    const gl_functions *gl = &device->gl;
    const GLenum *factors = (const GLenum *)value->integers;
    const GLenum *equations = factors + 4;
    if (gl_has_features(device, GL_HAS_INDEXED_BLEND)) {
        gl->BlendFuncSeparatei(0, factors[0], factors[1], factors[2], factors[3]);
        gl->BlendEquationSeparatei(0, equations[0], equations[1]);
    } else {
        gl->BlendFuncSeparate(factors[0], factors[1], factors[2], factors[3]);
        gl->BlendEquationSeparate(equations[0], equations[1]);
    }
}

/* `item` is GL_BLEND or GL_SCISSOR_TEST. */
static void set_indexed_capability(const gl_device *device, const gl_state_item *item,
                                   const gl_state_value *value)
{
    bool is_indexed = item->name == GL_BLEND ? has_indexed_draw_buffers(device)
                                             : gl_has_features(device, GL_HAS_VIEWPORT_ARRAY);
    if (is_indexed)
        (value->integers[0] ? device->gl.Enablei : device->gl.Disablei)(item->name, 0);
    else
        txf_gl_state_set_capability(device, item, value);
}

static void set_color_mask(const gl_device *device, const gl_state_item *,
                           const gl_state_value *value)
{
    const GLint *mask = value->integers;
    if (has_indexed_draw_buffers(device))
        device->gl.ColorMaski(0, mask[0] != 0, mask[1] != 0, mask[2] != 0, mask[3] != 0);
    else
        device->gl.ColorMask(mask[0] != 0, mask[1] != 0, mask[2] != 0, mask[3] != 0);
}

static void set_scissor_box(const gl_device *device, const gl_state_item *,
                            const gl_state_value *value)
{
    const GLint *box = value->integers;
    if (gl_has_features(device, GL_HAS_VIEWPORT_ARRAY))
        device->gl.ScissorIndexedv(0, box);
    else
        device->gl.Scissor(box[0], box[1], box[2], box[3]);
}

static void set_viewport(const gl_device *device, const gl_state_item *,
                         const gl_state_value *value)
{
    const GLfloat *box = value->floats;
    if (gl_has_features(device, GL_HAS_VIEWPORT_ARRAY))
        device->gl.ViewportIndexedfv(0, box);
    else
        device->gl.Viewport((GLint)box[0], (GLint)box[1], (GLsizei)box[2], (GLsizei)box[3]);
}

static void set_stencil_mask(const gl_device *device, const gl_state_item *item,
                             const gl_state_value *value)
{
    device->gl.StencilMaskSeparate(item->target, (GLuint)value->integers[0]);
}

static void set_polygon_mode(const gl_device *device, const gl_state_item *,
                             const gl_state_value *value)
{
    const GLint *modes = value->integers;
    device->gl.PolygonMode(GL_FRONT_AND_BACK, (GLenum)modes[0]);
    /* A core profile has no separate mode for back faces. */
    if (gl_has_features(device, GL_HAS_FIXED_FUNCTION) && modes[1] != modes[0])
        device->gl.PolygonMode(GL_BACK, (GLenum)modes[1]);
}

/* clang-format off */
static const gl_state_accessor
    blend_function     = {get_blend_function,        set_blend_function,     GL_STATE_ALWAYS_RESTORE},
    indexed_capability = {get_capability,            set_indexed_capability, GL_STATE_ALWAYS_RESTORE},
    color_mask         = {txf_gl_state_get_integers, set_color_mask,         GL_STATE_ALWAYS_RESTORE},
    scissor_box        = {txf_gl_state_get_integers, set_scissor_box,        GL_STATE_ALWAYS_RESTORE},
    viewport_box       = {txf_gl_state_get_floats,   set_viewport,           GL_STATE_ALWAYS_RESTORE},
    stencil_mask       = {txf_gl_state_get_integers, set_stencil_mask,       GL_STATE_ALWAYS_RESTORE},
    polygon_mode       = {txf_gl_state_get_integers, set_polygon_mode,       GL_STATE_ALWAYS_RESTORE};

/* Indices of `output_items`, and of a snapshot of them: only the last item can be skipped. */
enum {
    BLEND_FUNCTION, BLEND, COLOR_MASK, SCISSOR_TEST, SCISSOR_BOX, VIEWPORT, FRONT_STENCIL_MASK,
    BACK_STENCIL_MASK, POLYGON_MODE
};

/* The default values are those for drawing. The scissor test is always enabled, because nothing
 * else restricts a clear to the viewport. */
static const gl_state_item output_items[] = {
    [BLEND_FUNCTION]     = {GL_BLEND_SRC_RGB, &blend_function, 0, 0,
                            {.integers = {GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE,
                                          GL_ONE_MINUS_SRC_ALPHA, GL_FUNC_ADD, GL_FUNC_ADD}}},
    [BLEND]              = {GL_BLEND, &indexed_capability, 0, 0, {.integers = {GL_TRUE}}},
    [COLOR_MASK]         = {GL_COLOR_WRITEMASK, &color_mask, 0, 0, {.integers = {1, 1, 1, 1}}},
    [SCISSOR_TEST]       = {GL_SCISSOR_TEST, &indexed_capability, 0, 0, {.integers = {GL_TRUE}}},
    [SCISSOR_BOX]        = {GL_SCISSOR_BOX, &scissor_box, 0, 0, {}},
    [VIEWPORT]           = {GL_VIEWPORT, &viewport_box, 0, 0, {}},
    [FRONT_STENCIL_MASK] = {GL_STENCIL_WRITEMASK, &stencil_mask, 0, GL_FRONT, {}},
    [BACK_STENCIL_MASK]  = {GL_STENCIL_BACK_WRITEMASK, &stencil_mask, 0, GL_BACK, {}},
    [POLYGON_MODE]       = {GL_POLYGON_MODE, &polygon_mode, GL_HAS_DESKTOP, 0,
                            {.integers = {GL_FILL, GL_FILL}}},
};
/* clang-format on */

/* A box is (x, y, width, height). */
static void intersect_boxes(GLint box[4], const GLint other[4])
{
    for (int axis = 0; axis < 2; axis++) {
        int64_t end =
            TXF_MIN((int64_t)box[axis] + box[axis + 2], (int64_t)other[axis] + other[axis + 2]);
        box[axis] = TXF_MAX(box[axis], other[axis]);
        box[axis + 2] = (GLint)TXF_MAX(end - box[axis], 0);
    }
}

/* Without a target image, the application's viewport, scissor and colour mask apply. */
static void set_output_state(gl_sprite_pass *pass, const gl_state_snapshot *saved)
{
    const txf_image *target = pass->base.draw->target;
    const GLfloat *saved_viewport = saved->values[VIEWPORT].floats;
    gl_state_value values[TXF_COUNT(output_items)];
    for (size_t i = 0; i < TXF_COUNT(output_items); i++)
        values[i] = output_items[i].default_value;
    GLint box[4] = {0, 0, target ? (GLint)target->desc.width : 0,
                    target ? (GLint)target->desc.height : 0};
    for (size_t i = 0; i < TXF_COUNT(box); i++) {
        if (!target)
            box[i] = (GLint)saved_viewport[i];
        values[VIEWPORT].floats[i] = (GLfloat)box[i];
        values[SCISSOR_BOX].integers[i] = box[i];
    }
    pass->base.viewport = (txf_viewport){box[0], box[1], box[2], box[3]};
    if (!target) {
        values[COLOR_MASK] = saved->values[COLOR_MASK];
        if (saved->values[SCISSOR_TEST].integers[0])
            intersect_boxes(values[SCISSOR_BOX].integers, saved->values[SCISSOR_BOX].integers);
    }
    for (size_t i = 0; i < saved->item_count; i++)
        output_items[i].accessor->set(pass->device, &output_items[i], &values[i]);
}

txf_result txf_gl_run_with_draw_state(gl_sprite_pass *pass, txf_task task, txf_error *error)
{
    gl_state_snapshot vertex_input;
    gl_state_snapshot texture_units;
    gl_state_snapshot capabilities;
    gl_state_snapshot output;
    save_vertex_input(pass, &vertex_input);
    save_texture_units(pass, &texture_units);
    save_capabilities(pass, &capabilities);
    txf_gl_state_init(&output, pass->device);
    txf_gl_state_save(&output, output_items, TXF_COUNT(output_items));
    set_output_state(pass, &output);

    txf_result result = task(pass, error);

    txf_gl_state_restore(&output);
    txf_gl_state_restore(&capabilities);
    txf_gl_state_restore(&texture_units);
    txf_gl_state_restore(&vertex_input);
    return result;
}
