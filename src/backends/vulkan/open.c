#include "backends/vulkan/open.h"

#include "backends/vulkan/instance.h"
#include "util/arithmetic.h"

#include <stdlib.h>

/* The swapchain extension is first. `version` is the Vulkan version that provides an extension's
 * dependencies. */
static const struct {
    const char *name;
    uint32_t version;
} optional_extensions[] = {{VK_KHR_SWAPCHAIN_EXTENSION_NAME, VK_API_VERSION_1_0},
                           {VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME, VK_API_VERSION_1_1},
                           {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, VK_API_VERSION_1_1},
                           {VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME, VK_API_VERSION_1_1}};

uint32_t txf_vulkan_helpful_extensions(const txf_vulkan_context *context, const char **names,
                                       uint32_t capacity)
{
    if (!context || !context->get_instance_proc_addr || !context->physical_device)
        return 0;
    VkPhysicalDeviceProperties properties;
    vk_extension_list *available = malloc(sizeof *available);
    if (!available)
        return 0;
#define LOAD_FUNCTION(name) ((PFN_##name)context->get_instance_proc_addr(context->instance, #name))
    available->count = VK_MAX_AVAILABLE_EXTENSIONS;
    LOAD_FUNCTION(vkGetPhysicalDeviceProperties)(context->physical_device, &properties);
    if (LOAD_FUNCTION(vkEnumerateDeviceExtensionProperties)(
            context->physical_device, nullptr, &available->count, available->extensions) < 0)
        available->count = 0;
    uint32_t count = 0;
    /* Index 0 is the swapchain extension. */
    for (size_t i = 1; i < TXF_COUNT(optional_extensions); i++) {
        if (TXF_MIN(context->api_version, properties.apiVersion) >=
                optional_extensions[i].version &&
            txf_vk_has_extension(available, optional_extensions[i].name) && count++ < capacity &&
            names)
            names[count - 1] = optional_extensions[i].name;
    }
    free(available);
    return count;
}

/* Returns a set with bit `1 << type` for each txf_queue_type that has a queue family of its own. */
static uint32_t choose_queues(vk_device *device)
{
    const VkQueueFlags shader_flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[VK_MAX_QUEUE_FAMILIES];
    uint32_t count = VK_MAX_QUEUE_FAMILIES;
    device->vk.GetPhysicalDeviceQueueFamilyProperties(device->context.physical_device, &count,
                                                      families);
    uint32_t best_family = 0;
    for (uint32_t i = 0; i < count; i++) {
        if ((families[i].queueFlags & shader_flags) >
            (families[best_family].queueFlags & shader_flags))
            best_family = i;
    }
    device->queues[TXF_QUEUE_GRAPHICS].family = device->context.queue_family = best_family;
    uint32_t queue_types = 1U << TXF_QUEUE_GRAPHICS;
    for (uint32_t i = count; device->version >= VK_API_VERSION_1_2 && i-- > 0;) {
        VkQueueFlags flags = families[i].queueFlags & ~(VkQueueFlags)VK_QUEUE_SPARSE_BINDING_BIT;
        VkExtent3D granularity = families[i].minImageTransferGranularity;
        bool is_transfer_only =
            flags == VK_QUEUE_TRANSFER_BIT && granularity.width == 1 && granularity.height == 1;
        txf_queue_type queue_type = is_transfer_only ? TXF_QUEUE_TRANSFER : TXF_QUEUE_COMPUTE;
        if (i != best_family &&
            (is_transfer_only || (flags & shader_flags) == VK_QUEUE_COMPUTE_BIT)) {
            device->queues[queue_type] = (vk_queue){nullptr, i};
            queue_types |= 1U << queue_type;
        }
    }
    return queue_types;
}

static void lock_queue(void *device)
{
    txf_mutex_lock(&((vk_device *)device)->queue_mutex);
}

static void unlock_queue(void *device)
{
    txf_mutex_unlock(&((vk_device *)device)->queue_mutex);
}

static txf_result create_device(vk_device *device, uint32_t queue_types, bool has_surfaces,
                                vk_extension_list *available, txf_error *error)
{
    txf_vulkan_context *context = &device->context;
    available->count = VK_MAX_AVAILABLE_EXTENSIONS;
    VK_TRY(EnumerateDeviceExtensionProperties, context->physical_device, nullptr, &available->count,
           available->extensions);
    context->extensions = device->extensions;
    for (size_t i = has_surfaces ? 0 : 1; i < TXF_COUNT(optional_extensions); i++) {
        if (device->version >= optional_extensions[i].version &&
            txf_vk_has_extension(available, optional_extensions[i].name))
            device->extensions[context->extension_count++] = optional_extensions[i].name;
    }

    const float priority = 1;
    VkDeviceQueueCreateInfo queues[TXF_QUEUE_TYPE_COUNT];
    uint32_t count = 0;
    for (int queue_type = 0; queue_type < TXF_QUEUE_TYPE_COUNT; queue_type++) {
        if (queue_types >> queue_type & 1)
            queues[count++] =
                (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = device->queues[queue_type].family,
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
    }
    VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .timelineSemaphore = VK_TRUE}; /* Vulkan 1.2 requires support for it. */
    VkDeviceCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = device->version >= VK_API_VERSION_1_2 ? &features
                                                                                     : nullptr,
                                      .queueCreateInfoCount = count,
                                      .pQueueCreateInfos = queues,
                                      .enabledExtensionCount = context->extension_count,
                                      .ppEnabledExtensionNames = context->extensions};
    VK_TRY(CreateDevice, context->physical_device, &create_info, nullptr, &context->device);
    return TXF_OK;
}

static txf_result create_queue_timeline(vk_device *device, txf_error *error)
{
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                         .pNext = &type};
    VK_TRY(CreateSemaphore, device->handle, &create_info, nullptr, &device->queue_timeline);
    return TXF_OK;
}

static txf_result open_device(vk_device *device, size_t index, vk_extension_list *available,
                              txf_error *error)
{
    txf_vulkan_context *context = &device->context;
    VkPhysicalDevice gpus[TXF_MAX_DEVICES_PER_API];
    size_t count = 0;
    TXF_TRY(txf_vk_create_instance(device, available, error));
    TXF_TRY(txf_vk_find_gpus(device, gpus, &count, error));
    if (index >= count)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "there is no vk:%zu", index);
    context->physical_device = gpus[index];
    bool has_surfaces = txf_vk_has_extension(available, "VK_KHR_surface");
    txf_vk_describe_with_extensions(device, gpus[index], available, &device->base.info);

    uint32_t queue_types = choose_queues(device);
    TXF_TRY(create_device(device, queue_types, has_surfaces, available, error));
    context->lock_queue = lock_queue;
    context->unlock_queue = unlock_queue;
    context->queue_user = device;
    TXF_TRY(txf_vk_init_device(device, error));
    for (int queue_type = 0; queue_type < TXF_QUEUE_TYPE_COUNT; queue_type++) {
        vk_queue *queue = &device->queues[queue_type];
        if (queue_types >> queue_type & 1)
            device->vk.GetDeviceQueue(device->handle, queue->family, 0, &queue->handle);
    }
    context->queue = device->queues[TXF_QUEUE_GRAPHICS].handle;
    return queue_types == 1U << TXF_QUEUE_GRAPHICS ? TXF_OK : create_queue_timeline(device, error);
}

/* NVIDIA's Vulkan driver is built on its EGL driver, and unbinds the calling thread's GL context
 * when it loads or unloads. Instances are therefore created and destroyed on a temporary thread. */
typedef struct open_args {
    vk_device *device;
    size_t index;
    txf_error *error;
    txf_result result;
} open_args;

static void run_open(void *argument)
{
    open_args *args = argument;
    vk_extension_list *available = malloc(sizeof *available);
    args->result = available ? open_device(args->device, args->index, available, args->error)
                             : TXF_OUT_OF_MEMORY(args->error);
    free(available);
}

txf_result txf_vk_open_device(txf_device *base, size_t index, txf_error *error)
{
    open_args args = {(vk_device *)base, index, error, TXF_OK};
    args.device->is_opened = true;
    txf_mutex_init(&args.device->queue_mutex);
    txf_run_on_temporary_thread(run_open, &args);
    return args.result;
}

static void run_destroy(void *argument)
{
    vk_device *device = argument;
    if (device->handle) {
        device->vk.DestroySemaphore(device->handle, device->queue_timeline, nullptr);
        device->vk.DestroyDevice(device->handle, nullptr);
    }
    txf_vk_destroy_instance(device);
}

void txf_vk_destroy_opened_device(vk_device *device)
{
    txf_run_on_temporary_thread(run_destroy, device);
    txf_mutex_destroy(&device->queue_mutex);
}
