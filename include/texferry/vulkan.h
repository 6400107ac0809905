/* Vulkan: adopt an application's device, wrap its images, and get the native handles of
 * texferry's objects.
 *
 * texferry submits to one queue, between full barriers, so its work is ordered with everything
 * else on that queue. Use a txf_vulkan_sync to order it with other queues. */
#ifndef TEXFERRY_VULKAN_H
#define TEXFERRY_VULKAN_H

#include <texferry/texferry.h>
#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct txf_vulkan_context {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    uint32_t api_version; /* The version that the instance was created with. Default: 1.0. */
    VkPhysicalDevice physical_device;
    VkDevice device;
    /* The enabled device extensions. None is required. With Vulkan 1.1,
     * VK_EXT_external_memory_host lets the device access another device's host memory, and
     * VK_KHR_external_memory_fd and VK_KHR_external_semaphore_fd enable the routes through GPU
     * memory. */
    const char *const *extensions;
    uint32_t extension_count;
    VkQueue queue; /* It supports compute or graphics. `packed` needs compute. */
    uint32_t queue_family;
    /* These are called with `queue_user` around each use of the queue, on the thread that called
     * texferry. Leave them NULL if no other thread uses the queue concurrently. */
    void (*lock_queue)(void *user);
    void (*unlock_queue)(void *user);
    void *queue_user;
    uint64_t reserved[8];
} txf_vulkan_context;

/* The synchronization and ownership transfer of an image, for one send, acquire or copy. A call
 * that returns TXF_TIMEOUT, TXF_ENDED or TXF_ERROR_INVALID has performed none of it. */
typedef struct txf_vulkan_sync {
    /* For wrapped images only: the image's current layout, and the layout to leave it in.
     * `layout` defaults to txf_vulkan_image_desc.layout, and `final_layout` to `layout`. */
    VkImageLayout layout, final_layout;
    /* A wrapped destination is in the undefined layout, and its contents are discarded. */
    bool discard;
    /* For wrapped images only: the application has released the image from `queue_family` to the
     * device's queue family, and will acquire it back. Neither barrier changes the layout. */
    bool transfer_ownership;
    uint32_t queue_family;
    /* `wait` is waited on before the image is accessed, and `signal` is signaled when the
     * application may use it again. A nonzero value marks a timeline semaphore. */
    VkSemaphore wait, signal;
    uint64_t wait_value, signal_value;
    uint64_t reserved[4];
} txf_vulkan_sync;

typedef struct txf_vulkan_image_desc {
    VkImage image;          /* A 2D image with one sample. */
    uint32_t width, height; /* The size of the mip level. */
    VkFormat format;        /* Any format that has a txf_format equivalent. */
    bool opaque;            /* Treats 8-bit alpha as padding. */
    uint32_t level, layer;  /* The only subresource that is accessed, and to which layouts apply. */
    /* The usage and flags that the image was created with. Reading needs TRANSFER_SRC, and
     * writing needs TRANSFER_DST. With STORAGE, MUTABLE_FORMAT and 32- or 64-bit pixels, shaders
     * access the image directly; otherwise it passes through a copy on its GPU. */
    VkImageUsageFlags usage;
    VkImageCreateFlags flags;
    VkImageLayout layout; /* The layout that the image has between calls. Default: GENERAL. */
    uint64_t reserved[4];
} txf_vulkan_image_desc;

/* Writes to `names` up to `capacity` of the device extensions that texferry can use and the GPU
 * supports, and returns the total number. Call it before creating the device, with only the
 * first four fields of `context` set. The strings are static. It never blocks. */
TXF_API uint32_t txf_vulkan_helpful_extensions(const txf_vulkan_context *context,
                                               const char **names, uint32_t capacity);

/* Creates a device from the handles in `context`. The application still owns them, and destroys
 * them only after the device and its objects are closed. It never blocks. */
TXF_API txf_device *txf_vulkan_adopt(const txf_vulkan_context *context,
                                     const txf_device_options *options, txf_error *error);

/* Creates an image from `desc->image`, which the application keeps alive until the txf_image is
 * destroyed. */
TXF_API txf_image *txf_vulkan_wrap(txf_device *device, const txf_vulkan_image_desc *desc,
                                   txf_error *error);

/* Returns the handles of `device`, which owns them, or NULL if it is not a Vulkan device. Hold
 * the queue lock while using the queue. An opened device enables the surface and swapchain
 * extensions that the driver has, and after this call it submits all of its work to this queue. */
TXF_API const txf_vulkan_context *txf_vulkan_get_context(txf_device *device);

/* Returns the VkImage of `image`, or VK_NULL_HANDLE if it is not a Vulkan image. An image that
 * texferry created is in the GENERAL layout between calls, and can be sampled, rendered to, and
 * used in transfers. */
TXF_API VkImage txf_vulkan_image(const txf_image *image);

#ifdef __cplusplus
}
#endif
#endif
