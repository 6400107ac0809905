#include "run/vulkan_layer/instance.h"

#include "run/protocol.h"
#include "run/vulkan_layer/vk_util.h"
#include "util/arithmetic.h"

#include <stdlib.h>

constexpr uint32_t MAX_GPUS = 32;

VkResult layer_CreateInstance(const VkInstanceCreateInfo *create_info,
                              const VkAllocationCallbacks *allocator, VkInstance *out_instance)
{
    VkLayerInstanceCreateInfo *link = find_loader_info(
        create_info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    PFN_vkGetInstanceProcAddr get_next_proc_addr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    layer_instance *instance = calloc(1, sizeof *instance);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    /* UUIDs and imported memory require Vulkan 1.1. An application that requested 1.0 cannot
     * observe the difference. */
    VkApplicationInfo application_info = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO};
    VkInstanceCreateInfo modified_info = *create_info;
    if (create_info->pApplicationInfo)
        application_info = *create_info->pApplicationInfo;
    instance->api_version = application_info.apiVersion =
        TXF_MAX(application_info.apiVersion, VK_API_VERSION_1_1);
    modified_info.pApplicationInfo = &application_info;
    VkResult result = ((PFN_vkCreateInstance)get_next_proc_addr(nullptr, "vkCreateInstance"))(
        &modified_info, allocator, out_instance);
    if (result != VK_SUCCESS) {
        free(instance);
        return result;
    }
    instance->handle = *out_instance;
#define LOAD(name) instance->name = (PFN_vk##name)get_next_proc_addr(*out_instance, "vk" #name);
    INSTANCE_HOOKS(LOAD)
    INSTANCE_FUNCTIONS(LOAD)
    instance->GetInstanceProcAddr = get_next_proc_addr;
    object_map_add(&instance->entry, VK_OBJECT_TYPE_INSTANCE, get_dispatch_key(*out_instance));
    return VK_SUCCESS;
}

void layer_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    layer_instance *instance = find_instance(handle);
    object_map_remove(&instance->entry);
    instance->DestroyInstance(handle, allocator);
    free(instance);
}

txf_uuid_text get_gpu_uuid(VkPhysicalDevice gpu)
{
    VkPhysicalDeviceIDProperties id = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &id};
    find_instance(gpu)->GetPhysicalDeviceProperties2(gpu, &properties);
    return txf_format_uuid(id.deviceUUID);
}

static VkResult find_gpu_by_uuid(VkInstance instance, const char *uuid, VkPhysicalDevice *out_gpu)
{
    VkPhysicalDevice gpus[MAX_GPUS];
    uint32_t count = MAX_GPUS;
    VkResult result = find_instance(instance)->EnumeratePhysicalDevices(instance, &count, gpus);
    for (uint32_t i = 0; result >= VK_SUCCESS && i < count; i++) {
        *out_gpu = gpus[i];
        if (strcmp(get_gpu_uuid(*out_gpu).digits, uuid) == 0)
            return VK_SUCCESS;
    }
    return log_error(VK_ERROR_INITIALIZATION_FAILED,
                     "the application's Vulkan instance has no GPU with the UUID \"%s\"; `texferry "
                     "devices --json` lists the UUIDs",
                     uuid);
}

VkResult layer_EnumeratePhysicalDevices(VkInstance instance, uint32_t *count,
                                        VkPhysicalDevice *gpus)
{
    const char *uuid = getenv(RUN_ENV_FROM);
    if (!uuid)
        return find_instance(instance)->EnumeratePhysicalDevices(instance, count, gpus);
    VkPhysicalDevice selected_gpu[1];
    VkResult result = find_gpu_by_uuid(instance, uuid, selected_gpu);
    return result ? result : write_out_array(selected_gpu, 1, sizeof selected_gpu, count, gpus, 0);
}

VkResult layer_EnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t *count,
                                             VkPhysicalDeviceGroupProperties *groups)
{
    if (!getenv(RUN_ENV_FROM))
        return find_instance(instance)->EnumeratePhysicalDeviceGroups(instance, count, groups);
    bool has_capacity = groups && *count > 0;
    if (has_capacity) {
        groups->physicalDeviceCount = 1;
        groups->subsetAllocation = VK_FALSE;
    }
    return layer_EnumeratePhysicalDevices(instance, count,
                                          groups ? groups->physicalDevices : nullptr);
}

/* It matches substrings, so that future extensions are hidden too. */
static bool requires_native_swapchain(const char *name)
{
    static const char *const supported_extensions[] = {
        VK_KHR_SWAPCHAIN_EXTENSION_NAME, VK_KHR_SWAPCHAIN_MUTABLE_FORMAT_EXTENSION_NAME,
        VK_KHR_INCREMENTAL_PRESENT_EXTENSION_NAME};
    static const char *const substrings[] = {"_swapchain",   "_present",     "_display_", "_hdr_",
                                             "_low_latency", "_full_screen", "_nvpresent"};
    for (size_t i = 0; i < TXF_COUNT(supported_extensions); i++) {
        if (strcmp(name, supported_extensions[i]) == 0)
            return false;
    }
    for (size_t i = 0; i < TXF_COUNT(substrings); i++) {
        if (strstr(name, substrings[i]))
            return true;
    }
    return false;
}

VkResult layer_EnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char *layer_name,
                                                  uint32_t *count,
                                                  VkExtensionProperties *out_extensions)
{
    PFN_vkEnumerateDeviceExtensionProperties enumerate =
        find_instance(gpu)->EnumerateDeviceExtensionProperties;
    if (layer_name && layer_name[0])
        return enumerate(gpu, layer_name, count, out_extensions);
    uint32_t native_count = 0;
    VkResult result = enumerate(gpu, nullptr, &native_count, nullptr);
    VkExtensionProperties *extensions = calloc(native_count + 1, sizeof *extensions);
    if (result == VK_SUCCESS)
        result = extensions ? enumerate(gpu, nullptr, &native_count, extensions)
                            : VK_ERROR_OUT_OF_HOST_MEMORY;
    uint32_t visible_count = 0;
    for (uint32_t i = 0; result == VK_SUCCESS && i < native_count; i++) {
        if (!requires_native_swapchain(extensions[i].extensionName))
            extensions[visible_count++] = extensions[i];
    }
    if (result == VK_SUCCESS)
        result = write_out_array(extensions, visible_count, sizeof *extensions, count,
                                 out_extensions, sizeof *out_extensions);
    free(extensions);
    return result;
}
