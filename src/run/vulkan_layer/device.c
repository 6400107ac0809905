#include "run/vulkan_layer/device.h"

#include "run/vulkan_layer/surface.h"
#include "run/vulkan_layer/vk_util.h"
#include "util/arithmetic.h"

#include <stdlib.h>

static const char *const host_import_extension = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;

/* A dispatchable object that is created below the loader has no dispatch table, which the lower
 * layers need. */
static VkResult allocate_command_buffers(VkDevice handle,
                                         const VkCommandBufferAllocateInfo *allocate_info,
                                         VkCommandBuffer *buffers)
{
    const layer_device *device = find_device(handle);
    VkResult result = device->AllocateCommandBuffers(handle, allocate_info, buffers);
    for (uint32_t i = 0; result == VK_SUCCESS && i < allocate_info->commandBufferCount; i++)
        result = device->set_loader_data(handle, buffers[i]);
    return result;
}

static PFN_vkVoidFunction load_device_function(VkDevice handle, const char *name)
{
    return strcmp(name, "vkAllocateCommandBuffers") == 0
               ? (PFN_vkVoidFunction)allocate_command_buffers
               : find_device(handle)->GetDeviceProcAddr(handle, name);
}

/* The library loads its functions with this. They call the next layer, and never re-enter the
 * loader. */
static PFN_vkVoidFunction load_instance_function(VkInstance instance, const char *name)
{
    return strcmp(name, "vkGetDeviceProcAddr") == 0
               ? (PFN_vkVoidFunction)load_device_function
               : find_instance(instance)->GetInstanceProcAddr(instance, name);
}

static bool contains_name(const char *const *names, uint32_t count, const char *name)
{
    while (count > 0 && strcmp(names[count - 1], name) != 0)
        count--;
    return count > 0;
}

static VkResult create_device_with_host_import(txf_vulkan_context *context, PFN_vkCreateDevice next,
                                               VkDeviceCreateInfo create_info,
                                               const VkAllocationCallbacks *allocator)
{
    const char *helpful_extensions[8];
    uint32_t count =
        txf_vulkan_helpful_extensions(context, helpful_extensions, TXF_COUNT(helpful_extensions));
    const char **names = calloc(create_info.enabledExtensionCount + 1, sizeof *names);
    if (!names)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < create_info.enabledExtensionCount; i++)
        names[i] = create_info.ppEnabledExtensionNames[i];
    context->extensions = &host_import_extension;
    context->extension_count = contains_name(
        helpful_extensions, TXF_MIN(count, TXF_COUNT(helpful_extensions)), host_import_extension);
    if (context->extension_count &&
        !contains_name(names, create_info.enabledExtensionCount, host_import_extension))
        names[create_info.enabledExtensionCount++] = host_import_extension;
    create_info.ppEnabledExtensionNames = names;
    VkResult result = next(context->physical_device, &create_info, allocator, &context->device);
    free(names);
    return result;
}

/* vkGetDeviceQueue cannot return a queue that has flags. A device with such a queue has Vulkan 1.1,
 * which any other may lack. */
static VkQueue get_queue(const layer_device *device, const VkDeviceQueueCreateInfo *queue_info,
                         uint32_t queue_index)
{
    VkDevice handle = device->context.device;
    VkDeviceQueueInfo2 info = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, nullptr, queue_info->flags,
                               queue_info->queueFamilyIndex, queue_index};
    VkQueue queue = VK_NULL_HANDLE;
    if (!info.flags)
        device->GetDeviceQueue(handle, info.queueFamilyIndex, queue_index, &queue);
    else if (device->GetDeviceQueue2)
        device->GetDeviceQueue2(handle, &info, &queue);
    return queue;
}

static void init_queues(layer_device *device, const VkDeviceCreateInfo *create_info)
{
    for (uint32_t i = 0; i < create_info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *queue_info = &create_info->pQueueCreateInfos[i];
        for (uint32_t queue_index = 0; queue_index < queue_info->queueCount; queue_index++) {
            VkQueue handle = get_queue(device, queue_info, queue_index);
            if (!handle)
                continue;
            layer_queue *queue = &device->queues[device->queue_count++];
            *queue = (layer_queue){handle, .family_index = queue_info->queueFamilyIndex};
            pthread_mutex_init(&queue->mutex, nullptr);
            device->set_loader_data(device->context.device, handle);
        }
    }
}

VkResult layer_CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *create_info,
                            const VkAllocationCallbacks *allocator, VkDevice *out_device)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *link = find_loader_info(create_info->pNext, type, VK_LAYER_LINK_INFO);
    VkLayerDeviceCreateInfo *callback_info =
        find_loader_info(create_info->pNext, type, VK_LOADER_DATA_CALLBACK);
    VkLayerDeviceLink next = *link->u.pLayerInfo;
    link->u.pLayerInfo = next.pNext;
    size_t queue_count = 0;
    for (uint32_t i = 0; i < create_info->queueCreateInfoCount; i++)
        queue_count += create_info->pQueueCreateInfos[i].queueCount;
    layer_device *device = calloc(1, sizeof *device + queue_count * sizeof *device->queues);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    layer_instance *instance = device->instance = find_instance(gpu);
    device->set_loader_data = callback_info->u.pfnSetDeviceLoaderData;
    /* The loader may already have set `*out_device`, so that value is passed down. */
    device->context =
        (txf_vulkan_context){load_instance_function, instance->handle, instance->api_version,
                             .physical_device = gpu, .device = *out_device};
    VkResult result = create_device_with_host_import(
        &device->context,
        (PFN_vkCreateDevice)next.pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice"),
        *create_info, allocator);
    if (result != VK_SUCCESS) {
        free(device);
        return result;
    }
    *out_device = device->context.device;
#define LOAD(name)                                                                                 \
    device->name = (PFN_vk##name)next.pfnNextGetDeviceProcAddr(*out_device, "vk" #name);
    DEVICE_HOOKS(LOAD)
    DEVICE_FUNCTIONS(LOAD)
    device->GetDeviceProcAddr = next.pfnNextGetDeviceProcAddr;
    init_queues(device, create_info);
    object_map_add(&device->entry, VK_OBJECT_TYPE_DEVICE, get_dispatch_key(*out_device));
    return VK_SUCCESS;
}

static void close_stream_on_device(void *object, void *device)
{
    layer_surface *surface = object;
    if (surface->device == device)
        publisher_close_stream(&surface->publisher);
}

void layer_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    layer_device *device = find_device(handle);
    object_map_for_each(VK_OBJECT_TYPE_SURFACE_KHR, close_stream_on_device, device);
    object_map_remove(&device->entry);
    device->DestroyDevice(handle, allocator);
    free(device);
}
