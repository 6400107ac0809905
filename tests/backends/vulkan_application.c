#include "os/fd.h"
#include "support/applications.h"
#include "support/harness.h"

constexpr uint32_t MAX_GPU_COUNT = 16;

static VKAPI_ATTR VkBool32 VKAPI_CALL
log_validation_message(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                       const VkDebugUtilsMessengerCallbackDataEXT *data, void *)
{
    debug_options.log(nullptr, data->pMessage);
    return VK_FALSE;
}

/* This uses the variable `application` of the calling function. */
#define GET_INSTANCE_FUNCTION(name)                                                                \
    ((PFN_##name)vkGetInstanceProcAddr(application->context.instance, #name))

static bool create_instance(vulkan_application *application)
{
    const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                      VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    VkValidationFeatureEnableEXT synchronization_validation =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT features = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                        .enabledValidationFeatureCount = 1,
                                        .pEnabledValidationFeatures = &synchronization_validation};
    VkApplicationInfo application_info = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                          .apiVersion = application->context.api_version};
    VkInstanceCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pNext = debug_options.debug ? &features : nullptr,
                                        .pApplicationInfo = &application_info,
                                        .enabledLayerCount = debug_options.debug ? 1 : 0,
                                        .ppEnabledLayerNames =
                                            &(const char *){"VK_LAYER_KHRONOS_validation"},
                                        .enabledExtensionCount = debug_options.debug ? 2 : 1,
                                        .ppEnabledExtensionNames = extensions};
    VkDebugUtilsMessengerCreateInfoEXT messenger_info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = log_validation_message};
    return vkCreateInstance(&create_info, nullptr, &application->context.instance) == VK_SUCCESS &&
           GET_INSTANCE_FUNCTION(vkCreateDebugUtilsMessengerEXT)(
               application->context.instance, &messenger_info, nullptr, &application->messenger) ==
               VK_SUCCESS;
}

/* Selects the first hardware GPU or else a software one, and a second queue family if any. */
static void select_gpu(vulkan_application *application)
{
    VkPhysicalDevice gpus[MAX_GPU_COUNT];
    uint32_t gpu_count = MAX_GPU_COUNT;
    vkEnumeratePhysicalDevices(application->context.instance, &gpu_count, gpus);
    for (uint32_t i = gpu_count; i-- > 0;) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(gpus[i], &properties);
        if (!application->context.physical_device ||
            properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
            application->context.physical_device = gpus[i];
    }
    uint32_t family_count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(application->context.physical_device, &family_count,
                                             nullptr);
    application->other_family = family_count > 1 ? 1 : 0;
}

static void lock_queue(void *application)
{
    ((vulkan_application *)application)->locks++;
}

static void unlock_queue(void *application)
{
    ((vulkan_application *)application)->unlocks++;
}

txf_device *vulkan_application_open(vulkan_application *application, bool is_modern)
{
    static const char *const extensions[] = {VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
                                             VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME};
    *application =
        (vulkan_application){.context = {.get_instance_proc_addr = vkGetInstanceProcAddr,
                                         .api_version = is_modern ? VK_API_VERSION_1_2 : 0,
                                         .extensions = extensions,
                                         .extension_count = is_modern ? 1 + TXF_HAS_FD_SHARING : 0,
                                         .lock_queue = lock_queue,
                                         .unlock_queue = unlock_queue,
                                         .queue_user = application}};
    txf_vulkan_context *context = &application->context;
    if (!create_instance(application))
        return nullptr;
    select_gpu(application);
    const float priority = 1;
    VkDeviceQueueCreateInfo queue_infos[2];
    for (uint32_t i = 0; i < 2; i++)
        queue_infos[i] =
            (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = i,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
    VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = true};
    VkDeviceCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = is_modern ? &features : nullptr,
                                      .queueCreateInfoCount = application->other_family + 1,
                                      .pQueueCreateInfos = queue_infos,
                                      .enabledExtensionCount = context->extension_count,
                                      .ppEnabledExtensionNames = extensions};
    if (vkCreateDevice(context->physical_device, &create_info, nullptr, &context->device) !=
        VK_SUCCESS)
        return nullptr;
    vkGetDeviceQueue(context->device, 0, 0, &context->queue);
    vkGetDeviceQueue(context->device, application->other_family, 0, &application->other_queue);
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .queueFamilyIndex = application->other_family};
    vkCreateCommandPool(context->device, &pool_info, nullptr, &application->pool);
    return txf_vulkan_adopt(context, &debug_options, &error);
}

void vulkan_application_close(vulkan_application *application)
{
    if (!application->context.device)
        return;
    vkDestroyCommandPool(application->context.device, application->pool, nullptr);
    vkDestroyDevice(application->context.device, nullptr);
    GET_INSTANCE_FUNCTION(vkDestroyDebugUtilsMessengerEXT)(application->context.instance,
                                                           application->messenger, nullptr);
    vkDestroyInstance(application->context.instance, nullptr);
}
