/* Instances, and the GPUs and device extensions that the application sees. */
#ifndef TXF_RUN_VULKAN_LAYER_INSTANCE_H
#define TXF_RUN_VULKAN_LAYER_INSTANCE_H

#include "run/vulkan_layer/hooks.h"
#include "run/vulkan_layer/object_map.h"
#include "util/gpu_identity.h"

typedef struct layer_instance {
    object_entry entry;
    VkInstance handle;
    uint32_t api_version;
    INSTANCE_HOOKS(DECLARE_NEXT)
    INSTANCE_FUNCTIONS(DECLARE_NEXT)
} layer_instance;

/* `handle` is a VkInstance or a VkPhysicalDevice. */
static inline layer_instance *find_instance(const void *handle)
{
    return object_map_find(VK_OBJECT_TYPE_INSTANCE, get_dispatch_key(handle));
}

txf_uuid_text get_gpu_uuid(VkPhysicalDevice gpu);

#endif
