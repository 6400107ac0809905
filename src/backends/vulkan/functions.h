/* Vulkan's entry points. Each device has its own table, because an application may have its own
 * loader. */
#ifndef TXF_VULKAN_FUNCTIONS_H
#define TXF_VULKAN_FUNCTIONS_H

#include <vulkan/vulkan_core.h>

/* clang-format off */
#define TXF_VULKAN_INSTANCE_FUNCTIONS(X)                                                           \
    X(CreateDebugUtilsMessengerEXT) X(CreateDevice) X(DestroyDebugUtilsMessengerEXT)               \
    X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices)           \
    X(GetDeviceProcAddr) X(GetPhysicalDeviceFormatProperties)                                      \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties)       \
    X(GetPhysicalDeviceExternalBufferProperties) X(GetPhysicalDeviceExternalSemaphoreProperties)   \
    X(GetPhysicalDeviceMemoryProperties2) X(GetPhysicalDeviceProperties2)                          \
    X(GetPhysicalDeviceQueueFamilyProperties)

#define TXF_VULKAN_DEVICE_FUNCTIONS(X)                                                             \
    X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer)    \
    X(BindBufferMemory) X(BindImageMemory) X(CmdBindDescriptorSets) X(CmdBindPipeline)             \
    X(CmdCopyBuffer) X(CmdCopyBufferToImage) X(CmdCopyImage) X(CmdCopyImageToBuffer)               \
    X(CmdDispatch) X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdPushConstants) X(CreateBuffer)      \
    X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool)                         \
    X(CreateDescriptorSetLayout) X(CreateFence) X(CreateImage) X(CreateImageView)                  \
    X(CreatePipelineLayout) X(CreateSemaphore) X(CreateShaderModule) X(DestroyBuffer)              \
    X(DestroyCommandPool) X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) X(DestroyDevice)  \
    X(DestroyFence) X(DestroyImage) X(DestroyImageView) X(DestroyPipeline)                         \
    X(DestroyPipelineLayout) X(DestroySemaphore) X(DestroyShaderModule) X(EndCommandBuffer)        \
    X(FreeMemory) X(GetBufferMemoryRequirements) X(GetDeviceQueue) X(GetImageMemoryRequirements)   \
    X(GetMemoryFdKHR) X(GetMemoryHostPointerPropertiesEXT) X(GetSemaphoreFdKHR)                    \
    X(ImportSemaphoreFdKHR) X(MapMemory) X(QueueSubmit) X(ResetCommandPool) X(ResetDescriptorPool) \
    X(ResetFences) X(UpdateDescriptorSets) X(WaitForFences)
/* clang-format on */

typedef struct vk_functions {
#define TXF_DECLARE(name) PFN_vk##name name;
    TXF_VULKAN_INSTANCE_FUNCTIONS(TXF_DECLARE)
    TXF_VULKAN_DEVICE_FUNCTIONS(TXF_DECLARE)
#undef TXF_DECLARE
} vk_functions;

#endif
