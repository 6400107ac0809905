/* Virtual swapchains, of ordinary images. An image can be acquired again as soon as it is
 * presented, because the acquire signals on the queue that reads the image, after that read. */
#ifndef TXF_RUN_VULKAN_LAYER_SWAPCHAIN_H
#define TXF_RUN_VULKAN_LAYER_SWAPCHAIN_H

#include "run/vulkan_layer/surface.h"

constexpr uint32_t MAX_SWAPCHAIN_IMAGES = 8;
constexpr uint32_t MAX_VIEW_FORMATS = 8;

typedef struct layer_swapchain {
    object_entry entry;
    layer_surface *surface;       /* Null once the surface is destroyed. */
    struct layer_swapchain *next; /* The next swapchain of the same surface. */
    VkImageCreateInfo image_info; /* It points to the next three members. */
    VkImageFormatListCreateInfo format_list;
    VkFormat view_formats[MAX_VIEW_FORMATS];
    uint32_t family_indices[MAX_QUEUE_FAMILIES];
    bool is_retired;
    uint32_t image_count;
    uint32_t next_image_index; /* An acquire starts its search here. */
    struct {
        VkImage handle;
        VkDeviceMemory memory;
        txf_image *wrapped; /* Null until it is presented on the publisher's current device. */
        bool is_acquired;
    } images[MAX_SWAPCHAIN_IMAGES];
} layer_swapchain;

/* Returns null for a native swapchain. */
static inline layer_swapchain *find_swapchain(VkSwapchainKHR handle)
{
    return object_map_find(VK_OBJECT_TYPE_SWAPCHAIN_KHR, (uint64_t)handle);
}

#endif
