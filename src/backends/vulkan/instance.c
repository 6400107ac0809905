#include "backends/vulkan/instance.h"

#include "os/library.h"
#include "util/arithmetic.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define VULKAN_LIBRARY "vulkan-1.dll"
#else
#define VULKAN_LIBRARY "libvulkan.so.1"
#endif

/* An extension is enabled only if its environment variable, if any, is set. Some layers connect
 * to every enabled window system, and print to standard error if they cannot. */
static const struct {
    const char *name, *required_variable;
} optional_extensions[] = {{"VK_KHR_surface", nullptr},
                           {"VK_KHR_win32_surface", nullptr},
                           {"VK_KHR_xcb_surface", "DISPLAY"},
                           {"VK_KHR_xlib_surface", "DISPLAY"},
                           {"VK_KHR_wayland_surface", "WAYLAND_DISPLAY"}};

bool txf_vk_has_extension(const vk_extension_list *available, const char *name)
{
    for (uint32_t i = 0; i < available->count; i++) {
        if (strcmp(available->extensions[i].extensionName, name) == 0)
            return true;
    }
    return false;
}

static VKAPI_ATTR VkBool32 VKAPI_CALL
on_debug_message(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                 const VkDebugUtilsMessengerCallbackDataEXT *data, void *device)
{
    txf_device_log(device, data->pMessage);
    return VK_FALSE;
}

static txf_result create_messenger(vk_device *device, txf_error *error)
{
    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_debug_message,
        .pUserData = device};
    VK_TRY(CreateDebugUtilsMessengerEXT, device->context.instance, &messenger, nullptr,
           &device->messenger);
    return TXF_OK;
}

txf_result txf_vk_create_instance(vk_device *device, vk_extension_list *available, txf_error *error)
{
    txf_vulkan_context *context = &device->context;
    PFN_vkGetInstanceProcAddr get_proc_addr = (PFN_vkGetInstanceProcAddr)txf_library_get_function(
        txf_library_load(VULKAN_LIBRARY), "vkGetInstanceProcAddr");
    if (!get_proc_addr)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, VULKAN_LIBRARY " is not installed");
#define LOAD_GLOBAL(name) ((PFN_##name)get_proc_addr(nullptr, #name))
    context->get_instance_proc_addr = get_proc_addr;
    context->api_version =
        LOAD_GLOBAL(vkEnumerateInstanceVersion) ? VK_API_VERSION_1_2 : VK_API_VERSION_1_0;

    const char *extensions[VK_MAX_ENABLED_EXTENSIONS];
    uint32_t count = 0;
    available->count = VK_MAX_AVAILABLE_EXTENSIONS;
    TXF_TRY(txf_vk_check_result(LOAD_GLOBAL(vkEnumerateInstanceExtensionProperties)(
                                    nullptr, &available->count, available->extensions),
                                "vkEnumerateInstanceExtensionProperties", error));
    for (size_t i = 0; i < TXF_COUNT(optional_extensions); i++) {
        const char *name = optional_extensions[i].name;
        const char *variable = optional_extensions[i].required_variable;
        if (txf_vk_has_extension(available, name) && (!variable || getenv(variable)))
            extensions[count++] = name;
    }
    bool debug = device->base.options.debug;
    if (debug) {
        extensions[count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        extensions[count++] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
    }
    VkValidationFeaturesEXT validation = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures = &(VkValidationFeatureEnableEXT){
            VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT}};
    VkInstanceCreateInfo instance = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = debug ? &validation : nullptr,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pEngineName = "texferry",
                                                 .apiVersion = context->api_version},
        .enabledLayerCount = debug ? 1 : 0,
        .ppEnabledLayerNames = &(const char *){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = count,
        .ppEnabledExtensionNames = extensions};
    TXF_TRY(
        txf_vk_check_result(LOAD_GLOBAL(vkCreateInstance)(&instance, nullptr, &context->instance),
                            "vkCreateInstance", error));
#undef LOAD_GLOBAL
    txf_vk_load_instance_functions(device);
    return debug ? create_messenger(device, error) : TXF_OK;
}

txf_result txf_vk_find_gpus(vk_device *device, VkPhysicalDevice *gpus, size_t *count,
                            txf_error *error)
{
    VkPhysicalDevice all_gpus[TXF_MAX_DEVICES_PER_API];
    uint32_t gpu_count = TXF_MAX_DEVICES_PER_API;
    *count = 0;
    if (device->vk.EnumeratePhysicalDevices(device->context.instance, &gpu_count, all_gpus) < 0 ||
        gpu_count == 0)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "no Vulkan driver found a GPU");
    for (int software = 0; software <= 1; software++) {
        for (uint32_t i = 0; i < gpu_count; i++) {
            VkPhysicalDeviceProperties properties;
            device->vk.GetPhysicalDeviceProperties(all_gpus[i], &properties);
            if ((properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) == software)
                gpus[(*count)++] = all_gpus[i];
        }
    }
    return TXF_OK;
}

void txf_vk_destroy_instance(vk_device *device)
{
    if (device->messenger)
        device->vk.DestroyDebugUtilsMessengerEXT(device->context.instance, device->messenger,
                                                 nullptr);
    if (device->context.instance)
        device->vk.DestroyInstance(device->context.instance, nullptr);
}

void txf_vk_describe_with_extensions(vk_device *device, VkPhysicalDevice gpu,
                                     vk_extension_list *available, txf_device_info *info)
{
    txf_vk_describe_device(device, gpu, info);
    available->count = VK_MAX_AVAILABLE_EXTENSIONS;
    if (info->software || device->version < VK_API_VERSION_1_1 ||
        device->vk.EnumerateDeviceExtensionProperties(gpu, nullptr, &available->count,
                                                      available->extensions) < 0)
        return;
    VkPhysicalDevicePCIBusInfoPropertiesEXT bus = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
    if (txf_vk_has_extension(available, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) {
        device->vk.GetPhysicalDeviceProperties2(
            gpu, &(VkPhysicalDeviceProperties2){
                     .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &bus});
        txf_append_text(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x.%x",
                        bus.pciDomain, bus.pciBus, bus.pciDevice, bus.pciFunction);
    }
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 memory = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
        .pNext = txf_vk_has_extension(available, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME) ? &budget
                                                                                      : nullptr};
    device->vk.GetPhysicalDeviceMemoryProperties2(gpu, &memory);
    for (uint32_t i = 0; i < memory.memoryProperties.memoryHeapCount; i++) {
        VkMemoryHeap heap = memory.memoryProperties.memoryHeaps[i];
        if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) && heap.size > info->memory_total) {
            info->memory_total = heap.size;
            info->memory_free =
                budget.heapBudget[i] - TXF_MIN(budget.heapUsage[i], budget.heapBudget[i]);
        }
    }
}

txf_result txf_vk_list_devices(txf_device_info *devices, size_t capacity, size_t *count,
                               txf_error *error)
{
    vk_device temporary_device = {};
    VkPhysicalDevice gpus[TXF_MAX_DEVICES_PER_API];
    vk_extension_list *available = malloc(sizeof *available);
    txf_result result = available ? txf_vk_create_instance(&temporary_device, available, error)
                                  : TXF_OUT_OF_MEMORY(error);
    if (result == TXF_OK)
        result = txf_vk_find_gpus(&temporary_device, gpus, count, error);
    for (size_t i = 0; result == TXF_OK && i < TXF_MIN(*count, capacity); i++)
        txf_vk_describe_with_extensions(&temporary_device, gpus[i], available, &devices[i]);
    txf_vk_destroy_instance(&temporary_device);
    free(available);
    return result;
}
