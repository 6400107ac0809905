/* The layer's interface to the loader. */
#include "run/vulkan_layer/device.h"
#include "run/vulkan_layer/vk_util.h"

typedef struct hook {
    const char *name;
    PFN_vkVoidFunction function;
} hook;

#define HOOK(name) {"vk" #name, (PFN_vkVoidFunction)layer_##name},
static const hook instance_hooks[] = {
    INSTANCE_HOOKS(HOOK){"vkEnumeratePhysicalDeviceGroupsKHR",
                         (PFN_vkVoidFunction)layer_EnumeratePhysicalDeviceGroups},
    {}};
static const hook device_hooks[] = {DEVICE_HOOKS(HOOK){}};

/* Returns the hook for `name` if there is one, and otherwise `next`. If `next` is null, the
 * application has not enabled the function, so it is not hooked. */
static PFN_vkVoidFunction select_function(PFN_vkVoidFunction next, const hook *hooks,
                                          const char *name)
{
    while (hooks->name && strcmp(hooks->name, name) != 0)
        hooks++;
    return next && hooks->name ? hooks->function : next;
}

PFN_vkVoidFunction layer_GetDeviceProcAddr(VkDevice device, const char *name)
{
    return select_function(find_device(device)->GetDeviceProcAddr(device, name), device_hooks,
                           name);
}

static PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char *name)
{
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)layer_CreateInstance;
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_proc_addr;
    if (strcmp(name, "vkCreateDevice") == 0) /* Some loaders pass no instance. */
        return (PFN_vkVoidFunction)layer_CreateDevice;
    const layer_instance *layer = instance ? find_instance(instance) : nullptr;
    PFN_vkVoidFunction next = layer ? layer->GetInstanceProcAddr(instance, name) : nullptr;
    return select_function(select_function(next, instance_hooks, name), device_hooks, name);
}

TXF_API VkResult txf_layer_negotiate(VkNegotiateLayerInterface *interface);

VkResult txf_layer_negotiate(VkNegotiateLayerInterface *interface)
{
    if (interface->loaderLayerInterfaceVersion < 2)
        return log_error(
            VK_ERROR_INITIALIZATION_FAILED,
            "the layer requires loader interface version 2, but the Vulkan loader has version %u",
            interface->loaderLayerInterfaceVersion);
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = get_instance_proc_addr;
    interface->pfnGetDeviceProcAddr = layer_GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
