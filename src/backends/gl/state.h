/* Saves and restores the parts of a context's state that a table lists. */
#ifndef TXF_BACKENDS_GL_STATE_H
#define TXF_BACKENDS_GL_STATE_H

#include "backends/gl/device.h"

/* The values of one item. Its accessor determines which members are used. */
typedef struct gl_state_value {
    union {
        GLint integers[8];
        GLfloat floats[8];
        GLint64 integers64[4];
    };
    void *pointer;
} gl_state_value;

/* What saving and restoring do with an item. To reset it is to set it to its default value. */
typedef enum gl_state_policy {
    /* Saving resets it. Restoring queries it again, and sets it if it has changed. */
    GL_STATE_RESET_AND_COMPARE,
    /* Saving resets it, and nothing else changes it. Restoring sets it if it was reset. */
    GL_STATE_RESET_ONLY,
    /* Restoring queries it again, and sets it if it has changed. */
    GL_STATE_COMPARE,
    /* Restoring always sets it. `get` is called only once, so it may also change the state. */
    GL_STATE_ALWAYS_RESTORE,
} gl_state_policy;

typedef struct gl_state_item gl_state_item;

/* How to access one type of state. `*value` is zero when `get` is called. */
typedef struct gl_state_accessor {
    void (*get)(const gl_device *device, const gl_state_item *item, gl_state_value *value);
    void (*set)(const gl_device *device, const gl_state_item *item, const gl_state_value *value);
    gl_state_policy policy;
} gl_state_accessor;

struct gl_state_item {
    GLenum name; /* The parameter of glGet or glIsEnabled. */
    const gl_state_accessor *accessor;
    uint32_t required_features; /* The item is skipped unless the device has all of these. */
    GLuint target;              /* The binding target, face or index, if the accessor needs one. */
    gl_state_value default_value;
};

constexpr size_t GL_MAX_SNAPSHOT_ITEMS = 56;

typedef struct gl_state_snapshot {
    const gl_device *device;
    size_t item_count;
    const gl_state_item *items[GL_MAX_SNAPSHOT_ITEMS];
    gl_state_value values[GL_MAX_SNAPSHOT_ITEMS];
} gl_state_snapshot;

/* Makes `snapshot` empty. It does not clear the arrays, because every task takes a snapshot. */
void txf_gl_state_init(gl_state_snapshot *snapshot, const gl_device *device);

/* Appends the current values of `items` to `snapshot`, and resets those whose policy says so. The
 * total may not exceed GL_MAX_SNAPSHOT_ITEMS. */
void txf_gl_state_save(gl_state_snapshot *snapshot, const gl_state_item *items, size_t item_count);

/* Sets the context's state to the values in `snapshot`, in the order in which they were saved. */
void txf_gl_state_restore(const gl_state_snapshot *snapshot);

/* Sets each of `items` to its default value, whatever its policy. */
void txf_gl_state_reset(const gl_device *device, const gl_state_item *items, size_t item_count);

/* Accessor functions that call glGetIntegerv, glGetFloatv, and glEnable or glDisable. */
void txf_gl_state_get_integers(const gl_device *device, const gl_state_item *item,
                               gl_state_value *value);
void txf_gl_state_get_floats(const gl_device *device, const gl_state_item *item,
                             gl_state_value *value);
void txf_gl_state_set_capability(const gl_device *device, const gl_state_item *item,
                                 const gl_state_value *value);
/* An accessor function that binds a buffer to `item->target`. */
void txf_gl_state_bind_buffer(const gl_device *device, const gl_state_item *item,
                              const gl_state_value *value);

#endif
