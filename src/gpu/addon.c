#include "gpu/addon.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct txf_addon {
    const txf_addon_type *type;
    struct txf_addon *next;
    max_align_t state[];
} txf_addon;

static void *find_state(txf_addon *addon, const txf_addon_type *type)
{
    while (addon && addon->type != type)
        addon = addon->next;
    return addon ? addon->state : nullptr;
}

static void destroy_addon(txf_addon *addon)
{
    addon->type->destroy(addon->state);
    free(addon);
}

void *txf_addon_find(const txf_addon_list *list, const txf_addon_type *type)
{
    return find_state(list->first, type);
}

void *txf_addon_get(txf_addon_list *list, const txf_addon_type *type)
{
    txf_addon *first = list->first;
    void *state = find_state(first, type);
    if (state)
        return state;
    txf_addon *addon = calloc(1, sizeof *addon + type->size);
    if (!addon)
        return nullptr;
    addon->type = type;
    addon->next = first;
    type->init(addon->state);
    while (!atomic_compare_exchange_weak(&list->first, &addon->next, addon)) {
        state = find_state(addon->next, type);
        if (state) { /* Another thread has added the same type. */
            destroy_addon(addon);
            return state;
        }
    }
    return addon->state;
}

void txf_addon_list_destroy(txf_addon_list *list)
{
    for (txf_addon *next, *addon = list->first; addon; addon = next) {
        next = addon->next;
        destroy_addon(addon);
    }
}
