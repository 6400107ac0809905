/* Vulkan images. Between acquisition and release, an image is in the GENERAL layout. */
#ifndef TXF_VULKAN_IMAGE_H
#define TXF_VULKAN_IMAGE_H

#include "backends/vulkan/job.h"

typedef struct vk_image {
    txf_image base;
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView storage_view; /* An integer view, through which kernels access the bits. */
    VkImageSubresourceLayers subresource;
    VkImageLayout default_layout; /* The layout of a wrapped image between calls. */
    bool is_wrapped;
} vk_image;

VkImageSubresourceLayers txf_vk_get_subresource(txf_format format, uint32_t level, uint32_t layer);

/* Returns whether an image of `format` can have a storage view. */
bool txf_vk_has_storage_view(txf_format format);
[[nodiscard]] txf_result txf_vk_create_storage_view(vk_device *device, vk_image *image,
                                                    txf_error *error);

/* Records a barrier that changes the layout of `image` and transfers it between queue families. */
void txf_vk_record_image_barrier(vk_job *job, const vk_image *image, VkImageLayout from,
                                 VkImageLayout to, uint32_t from_family, uint32_t to_family);
/* Records a layout transition, unless `from` equals `to`. */
void txf_vk_transition_image(vk_job *job, const vk_image *image, VkImageLayout from,
                             VkImageLayout to);

/* These implement the txf_backend functions with the same names. */
txf_result txf_vk_image_create(txf_image *base, txf_error *error);
void txf_vk_image_destroy(txf_image *base);

#endif
