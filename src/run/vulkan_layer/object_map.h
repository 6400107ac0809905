/* A thread-safe map from the application's handles to the layer's objects. */
#ifndef TXF_RUN_VULKAN_LAYER_OBJECT_MAP_H
#define TXF_RUN_VULKAN_LAYER_OBJECT_MAP_H

#include <vulkan/vulkan_core.h>

/* Each of the layer's objects starts with this. */
typedef struct object_entry {
    VkObjectType type;
    uint64_t key;
    struct object_entry *next;
} object_entry;

void object_map_add(object_entry *entry, VkObjectType type, uint64_t key);
void object_map_remove(object_entry *entry);

/* Returns null if there is no object of `type` for `key`. */
void *object_map_find(VkObjectType type, uint64_t key);

/* Calls `visit` on each object of `type`. It must not add or remove an object. */
void object_map_for_each(VkObjectType type, void (*visit)(void *object, void *user), void *user);

/* The loader starts each dispatchable `handle` with the address of a dispatch table, which the
 * handle's children share. */
static inline uint64_t get_dispatch_key(const void *handle)
{
    return *(const uintptr_t *)handle;
}

#endif
