/* A Vulkan device once its handles exist, whether texferry opened it or adopted it. */
#ifndef TXF_VULKAN_DEVICE_H
#define TXF_VULKAN_DEVICE_H

#include "backends/vulkan/functions.h"
#include "backends/vulkan/result.h"
#include "gpu/backend.h"

#include <texferry/vulkan.h>

constexpr uint32_t VK_MAX_QUEUE_FAMILIES = 16;
constexpr uint32_t VK_MAX_ENABLED_EXTENSIONS = 16;

typedef struct vk_queue {
    VkQueue handle;
    uint32_t family;
} vk_queue;

typedef struct vk_device {
    txf_device base;
    txf_vulkan_context context;
    vk_functions vk;
    VkDevice handle;
    txf_mutex task_mutex;
    uint32_t version;
    VkPhysicalDeviceMemoryProperties memory;
    VkDeviceSize import_alignment;

    /* Only an opened device has a compute or a transfer queue. They start a job sooner than the
     * graphics queue, and run concurrently with it. */
    vk_queue queues[TXF_QUEUE_TYPE_COUNT];
    /* The application has the graphics queue, so every job must be ordered with its work there. */
    atomic_bool is_queue_exposed;
    VkSemaphore queue_timeline; /* Orders jobs across queues. It is null if there is only one. */
    uint64_t last_timeline_value;
    txf_queue_type last_queue_type;

    VkDescriptorSetLayout set_layout;
    VkPipelineLayout pipeline_layout;
    VkPipeline pipelines[TXF_KERNEL_COUNT][TXF_VARIANT_COUNT];

    bool is_opened; /* If false, the application owns the instance and the device. */
    txf_mutex queue_mutex;
    VkDebugUtilsMessengerEXT messenger;
    const char *extensions[VK_MAX_ENABLED_EXTENSIONS];
} vk_device;

/* Loads the instance functions through `device->context`. */
void txf_vk_load_instance_functions(vk_device *device);

/* Fills in `info` for `physical_device`, and stores its version and limits in `device`. */
void txf_vk_describe_device(vk_device *device, VkPhysicalDevice physical_device,
                            txf_device_info *info);

/* Loads the device functions and finds the capabilities, once `device->context` is complete. */
[[nodiscard]] txf_result txf_vk_init_device(vk_device *device, txf_error *error);

#endif
