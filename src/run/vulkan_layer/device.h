/* Devices, which are created with what texferry needs to adopt them. */
#ifndef TXF_RUN_VULKAN_LAYER_DEVICE_H
#define TXF_RUN_VULKAN_LAYER_DEVICE_H

#include "run/vulkan_layer/instance.h"

#include <pthread.h>
#include <texferry/vulkan.h>

constexpr uint32_t MAX_QUEUE_FAMILIES = 16;

/* An acquire must submit to a queue that the application has not synchronized for that call. So
 * every use of a queue, by the layer or the application, holds its mutex. */
typedef struct layer_queue {
    VkQueue handle;
    uint32_t family_index;
    pthread_mutex_t mutex;
} layer_queue;

typedef struct layer_device {
    object_entry entry;
    txf_vulkan_context context; /* Its queue fields are not set. */
    layer_instance *instance;
    PFN_vkSetDeviceLoaderData set_loader_data;
    DEVICE_HOOKS(DECLARE_NEXT)
    DEVICE_FUNCTIONS(DECLARE_NEXT)
    uint32_t queue_count;
    layer_queue queues[];
} layer_device;

/* `handle` is a VkDevice or a VkQueue. */
static inline layer_device *find_device(const void *handle)
{
    return object_map_find(VK_OBJECT_TYPE_DEVICE, get_dispatch_key(handle));
}

#endif
