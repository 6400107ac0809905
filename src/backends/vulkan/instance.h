/* The instance of an opened device, and the physical devices that it enumerates. */
#ifndef TXF_VULKAN_INSTANCE_H
#define TXF_VULKAN_INSTANCE_H

#include "backends/vulkan/device.h"

constexpr uint32_t VK_MAX_AVAILABLE_EXTENSIONS = 512;

/* It is too large for a small stack, so one allocation is passed down and overwritten by each
 * query. */
typedef struct vk_extension_list {
    uint32_t count;
    VkExtensionProperties extensions[VK_MAX_AVAILABLE_EXTENSIONS];
} vk_extension_list;

bool txf_vk_has_extension(const vk_extension_list *available, const char *name);

/* Leaves the instance extensions in `available`. The caller destroys the instance, even after a
 * failure. */
[[nodiscard]] txf_result txf_vk_create_instance(vk_device *device, vk_extension_list *available,
                                                txf_error *error);
void txf_vk_destroy_instance(vk_device *device);

/* Writes up to TXF_MAX_DEVICES_PER_API handles to `gpus`: hardware first, and otherwise in the
 * loader's order. */
[[nodiscard]] txf_result txf_vk_find_gpus(vk_device *device, VkPhysicalDevice *gpus, size_t *count,
                                          txf_error *error);

/* Like txf_vk_describe_device, but adds the PCI address and the memory budget, which need
 * extensions. */
void txf_vk_describe_with_extensions(vk_device *device, VkPhysicalDevice gpu,
                                     vk_extension_list *available, txf_device_info *info);

/* Implements txf_backend.list. */
txf_result txf_vk_list_devices(txf_device_info *devices, size_t capacity, size_t *count,
                               txf_error *error);

#endif
