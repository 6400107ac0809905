#include "backends/gl/state.h"

#include <string.h>

static gl_state_value get_value(const gl_device *device, const gl_state_item *item)
{
    gl_state_value value = {};
    item->accessor->get(device, item, &value);
    return value;
}

static bool is_equal(const gl_state_value *a, const gl_state_value *b)
{
    return memcmp(a->integers, b->integers, sizeof a->integers) == 0 && a->pointer == b->pointer;
}

void txf_gl_state_init(gl_state_snapshot *snapshot, const gl_device *device)
{
    snapshot->device = device;
    snapshot->item_count = 0;
}

void txf_gl_state_save(gl_state_snapshot *snapshot, const gl_state_item *items, size_t item_count)
{
    const gl_device *device = snapshot->device;
    for (size_t i = 0; i < item_count; i++) {
        const gl_state_item *item = &items[i];
        if (!gl_has_features(device, item->required_features))
            continue;
        gl_state_value value = get_value(device, item);
        snapshot->items[snapshot->item_count] = item;
        snapshot->values[snapshot->item_count++] = value;
        gl_state_policy policy = item->accessor->policy;
        bool should_reset = policy == GL_STATE_RESET_AND_COMPARE || policy == GL_STATE_RESET_ONLY;
        if (should_reset && !is_equal(&value, &item->default_value))
            item->accessor->set(device, item, &item->default_value);
    }
}

static bool needs_restore(const gl_device *device, const gl_state_item *item,
                          const gl_state_value *saved)
{
    if (item->accessor->policy == GL_STATE_ALWAYS_RESTORE)
        return true;
    gl_state_value current = item->accessor->policy == GL_STATE_RESET_ONLY
                                 ? item->default_value
                                 : get_value(device, item);
    return !is_equal(&current, saved);
}

void txf_gl_state_restore(const gl_state_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->item_count; i++) {
        const gl_state_item *item = snapshot->items[i];
        if (needs_restore(snapshot->device, item, &snapshot->values[i]))
            item->accessor->set(snapshot->device, item, &snapshot->values[i]);
    }
}

void txf_gl_state_reset(const gl_device *device, const gl_state_item *items, size_t item_count)
{
    for (size_t i = 0; i < item_count; i++) {
        if (gl_has_features(device, items[i].required_features))
            items[i].accessor->set(device, &items[i], &items[i].default_value);
    }
}

void txf_gl_state_get_integers(const gl_device *device, const gl_state_item *item,
                               gl_state_value *value)
{
    device->gl.GetIntegerv(item->name, value->integers);
}

void txf_gl_state_get_floats(const gl_device *device, const gl_state_item *item,
                             gl_state_value *value)
{
    device->gl.GetFloatv(item->name, value->floats);
}

void txf_gl_state_set_capability(const gl_device *device, const gl_state_item *item,
                                 const gl_state_value *value)
{
    (value->integers[0] ? device->gl.Enable : device->gl.Disable)(item->name);
}

void txf_gl_state_bind_buffer(const gl_device *device, const gl_state_item *item,
                              const gl_state_value *value)
{
    device->gl.BindBuffer(item->target, (GLuint)value->integers[0]);
}
