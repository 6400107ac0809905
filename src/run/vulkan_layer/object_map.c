#include "run/vulkan_layer/object_map.h"

#include <pthread.h>

static pthread_rwlock_t entries_lock = PTHREAD_RWLOCK_INITIALIZER;
static object_entry *entries;

void object_map_add(object_entry *entry, VkObjectType type, uint64_t key)
{
    pthread_rwlock_wrlock(&entries_lock);
    *entry = (object_entry){type, key, entries};
    entries = entry;
    pthread_rwlock_unlock(&entries_lock);
}

void object_map_remove(object_entry *entry)
{
    pthread_rwlock_wrlock(&entries_lock);
    object_entry **link = &entries;
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    pthread_rwlock_unlock(&entries_lock);
}

void *object_map_find(VkObjectType type, uint64_t key)
{
    pthread_rwlock_rdlock(&entries_lock);
    object_entry *entry = entries;
    while (entry && (entry->type != type || entry->key != key))
        entry = entry->next;
    pthread_rwlock_unlock(&entries_lock);
    return entry;
}

void object_map_for_each(VkObjectType type, void (*visit)(void *object, void *user), void *user)
{
    pthread_rwlock_rdlock(&entries_lock);
    for (object_entry *entry = entries; entry; entry = entry->next) {
        if (entry->type == type)
            visit(entry, user);
    }
    pthread_rwlock_unlock(&entries_lock);
}
