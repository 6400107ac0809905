/* State that a higher layer attaches to a device, without the device knowing its type. An add-on is
 * created on first use and destroyed with the device. Any thread may call these functions. */
#ifndef TXF_GPU_ADDON_H
#define TXF_GPU_ADDON_H

#include <stddef.h>

typedef struct txf_addon_type {
    size_t size;
    /* Both receive the add-on's state, which starts as `size` zero bytes. */
    void (*init)(void *state);
    void (*destroy)(void *state);
} txf_addon_type;

typedef struct txf_addon_list {
    struct txf_addon *_Atomic first;
} txf_addon_list;

/* Returns the state of the add-on of `type`, or null if it has not been created. */
void *txf_addon_find(const txf_addon_list *list, const txf_addon_type *type);

/* Like txf_addon_find, but creates a missing add-on. Returns null if memory runs out. */
void *txf_addon_get(txf_addon_list *list, const txf_addon_type *type);

void txf_addon_list_destroy(txf_addon_list *list);

#endif
