/* A Vulkan layer that gives each X11 surface a virtual swapchain of ordinary images, and publishes
 * the images that are presented. Other surfaces and their native swapchains pass to the next layer.
 *
 * This header lists the functions that the layer intercepts (HOOKS), each of which is defined as
 * layer_NAME, and those that it only calls (FUNCTIONS). */
#ifndef TXF_RUN_VULKAN_LAYER_HOOKS_H
#define TXF_RUN_VULKAN_LAYER_HOOKS_H

#include <vulkan/vk_layer.h>
#include <vulkan/vulkan.h>

/* clang-format off */
#define INSTANCE_HOOKS(X)                                                                          \
    X(DestroyInstance) X(EnumeratePhysicalDevices) X(EnumeratePhysicalDeviceGroups)                \
    X(EnumerateDeviceExtensionProperties) X(CreateDevice) X(CreateXcbSurfaceKHR)                   \
    X(CreateXlibSurfaceKHR) X(DestroySurfaceKHR) X(GetPhysicalDeviceSurfaceSupportKHR)             \
    X(GetPhysicalDeviceXcbPresentationSupportKHR) X(GetPhysicalDeviceXlibPresentationSupportKHR)   \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR) X(GetPhysicalDeviceSurfaceCapabilities2KHR)         \
    X(GetPhysicalDeviceSurfaceFormatsKHR) X(GetPhysicalDeviceSurfaceFormats2KHR)                   \
    X(GetPhysicalDeviceSurfacePresentModesKHR) X(GetPhysicalDevicePresentRectanglesKHR)
#define INSTANCE_FUNCTIONS(X)                                                                      \
    X(GetInstanceProcAddr) X(GetPhysicalDeviceProperties2)                                         \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties)
#define DEVICE_HOOKS(X)                                                                            \
    X(GetDeviceProcAddr) X(DestroyDevice) X(DeviceWaitIdle) X(QueueSubmit) X(QueueSubmit2)         \
    X(QueueSubmit2KHR) X(QueueBindSparse) X(QueueWaitIdle) X(CreateSwapchainKHR)                   \
    X(DestroySwapchainKHR) X(GetSwapchainImagesKHR) X(AcquireNextImageKHR) X(AcquireNextImage2KHR) \
    X(QueuePresentKHR) X(GetDeviceGroupSurfacePresentModesKHR) X(SetDebugUtilsObjectNameEXT)       \
    X(SetDebugUtilsObjectTagEXT) X(SetPrivateData) X(SetPrivateDataEXT) X(GetPrivateData)          \
    X(GetPrivateDataEXT) X(CreateImage) X(BindImageMemory2) X(BindImageMemory2KHR)                \
    X(DebugMarkerSetObjectNameEXT) X(DebugMarkerSetObjectTagEXT)
#define DEVICE_FUNCTIONS(X)                                                                        \
    X(GetDeviceQueue) X(GetDeviceQueue2) X(AllocateCommandBuffers) X(DestroyImage)                 \
    X(AllocateMemory) X(FreeMemory) X(GetImageMemoryRequirements) X(BindImageMemory)               \
    X(CreateFence) X(DestroyFence) X(WaitForFences)
/* clang-format on */

#define DECLARE_HOOK(name) typeof(*(PFN_vk##name)0) layer_##name;
INSTANCE_HOOKS(DECLARE_HOOK) DEVICE_HOOKS(DECLARE_HOOK) DECLARE_HOOK(CreateInstance)

/* Declares a struct member that points to the next layer's function. */
#define DECLARE_NEXT(name) PFN_vk##name name;

#endif
