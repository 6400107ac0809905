#include "backends/vulkan/device.h"

#include "backends/vulkan/external_memory.h"
#include "backends/vulkan/formats.h"
#include "gpu/vendor.h"
#include "util/arithmetic.h"

#include <stdio.h>
#include <string.h>

void txf_vk_load_instance_functions(vk_device *device)
{
    const txf_vulkan_context *context = &device->context;
#define LOAD(name)                                                                                 \
    device->vk.name = (PFN_vk##name)context->get_instance_proc_addr(context->instance, "v"         \
                                                                                       "k" #name);
    TXF_VULKAN_INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
}

void txf_vk_describe_device(vk_device *device, VkPhysicalDevice physical_device,
                            txf_device_info *info)
{
    VkPhysicalDeviceProperties properties;
    device->vk.GetPhysicalDeviceProperties(physical_device, &properties);
    device->version = TXF_MIN(properties.apiVersion, device->context.api_version);

    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceIDProperties id = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES,
                                       .pNext = device->version >= VK_API_VERSION_1_2 ? &driver
                                                                                      : nullptr};
    VkPhysicalDeviceProperties2 properties2 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &id};
    if (device->version >= VK_API_VERSION_1_1)
        device->vk.GetPhysicalDeviceProperties2(physical_device, &properties2);

    info->api = TXF_API_VULKAN;
    info->software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    info->max_size = TXF_MIN(properties.limits.maxImageDimension2D, TXF_MAX_SIZE);
    info->formats = txf_vk_get_supported_formats(&device->vk, physical_device);
    memcpy(device->base.caps.driver_uuid, id.driverUUID, sizeof id.driverUUID);
    memcpy(info->uuid, id.deviceUUID, sizeof info->uuid);
    if (id.deviceLUIDValid)
        memcpy(&info->luid, id.deviceLUID, sizeof info->luid);
    txf_set_vendor(info, txf_get_vendor_name(properties.vendorID));
    snprintf(info->model, sizeof info->model, "%.127s", properties.deviceName);
    snprintf(info->driver, sizeof info->driver, "Vulkan %u.%u%s%.90s",
             VK_API_VERSION_MAJOR(properties.apiVersion),
             VK_API_VERSION_MINOR(properties.apiVersion), driver.driverInfo[0] ? ", " : "",
             driver.driverInfo);
}

static bool is_extension_enabled(const txf_vulkan_context *context, const char *extension)
{
    for (uint32_t i = 0; i < context->extension_count; i++) {
        if (strcmp(context->extensions[i], extension) == 0)
            return true;
    }
    return false;
}

static VkDeviceSize find_import_alignment(const vk_device *device)
{
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host_properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &host_properties};
    if (device->version >= VK_API_VERSION_1_1 &&
        is_extension_enabled(&device->context, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME))
        device->vk.GetPhysicalDeviceProperties2(device->context.physical_device, &properties);
    return host_properties.minImportedHostPointerAlignment;
}

static void find_external_caps(vk_device *device, bool is_memory_enabled, bool is_semaphore_enabled)
{
    if (device->version < VK_API_VERSION_1_1)
        return;
    VkPhysicalDevice gpu = device->context.physical_device;
    VkExternalBufferProperties buffer = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    VkPhysicalDeviceExternalBufferInfo buffer_info = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
        .usage = BUFFER_USAGE,
        .handleType = MEMORY_FD_HANDLE};
    VkExternalSemaphoreProperties semaphore = {.sType =
                                                   VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    VkPhysicalDeviceExternalSemaphoreInfo semaphore_info = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
        .handleType = SEMAPHORE_FD_HANDLE};
    device->vk.GetPhysicalDeviceExternalBufferProperties(gpu, &buffer_info, &buffer);
    device->vk.GetPhysicalDeviceExternalSemaphoreProperties(gpu, &semaphore_info, &semaphore);
    device->base.caps.has_external_memory =
        is_memory_enabled &&
        buffer.externalMemoryProperties.externalMemoryFeatures ==
            (VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT);
    device->base.caps.has_external_semaphores =
        is_semaphore_enabled &&
        semaphore.externalSemaphoreFeatures == (VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT |
                                                VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT);
}

txf_result txf_vk_init_device(vk_device *device, txf_error *error)
{
    const txf_vulkan_context *context = &device->context;
    VkQueueFamilyProperties families[VK_MAX_QUEUE_FAMILIES];
    uint32_t family_count = VK_MAX_QUEUE_FAMILIES;
    device->vk.GetPhysicalDeviceQueueFamilyProperties(context->physical_device, &family_count,
                                                      families);
    VkQueueFlags queue_flags =
        context->queue_family < family_count ? families[context->queue_family].queueFlags : 0;
    if (!(queue_flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
        return TXF_FAIL(error, TXF_ERROR_INVALID,
                        "queue family %u has neither graphics nor compute", context->queue_family);

#define LOAD(name)                                                                                 \
    device->vk.name = (PFN_vk##name)device->vk.GetDeviceProcAddr(context->device, "vk" #name);
    TXF_VULKAN_DEVICE_FUNCTIONS(LOAD)
#undef LOAD
    device->handle = context->device;
    txf_mutex_init(&device->task_mutex);
    txf_vk_describe_device(device, context->physical_device, &device->base.info);
    device->queues[TXF_QUEUE_GRAPHICS] = (vk_queue){context->queue, context->queue_family};
    device->vk.GetPhysicalDeviceMemoryProperties(context->physical_device, &device->memory);
    device->import_alignment = find_import_alignment(device);
    if (!(queue_flags & VK_QUEUE_GRAPHICS_BIT)) /* Only a graphics queue may upload depth. */
        device->base.info.formats &= ~txf_format_to_bit(TXF_FORMAT_D32F);

    txf_caps *caps = &device->base.caps;
    caps->has_host_import = device->import_alignment != 0;
    caps->has_compute = queue_flags & VK_QUEUE_COMPUTE_BIT;
    caps->has_emulated_compute = device->base.info.software;
    caps->external_memory_extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
    caps->has_export_api = caps->has_driver_uuid = caps->has_explicit_sync = true;
    caps->has_async_completion = caps->can_wait_on_any_thread = true;
    find_external_caps(device,
                       is_extension_enabled(context, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME),
                       is_extension_enabled(context, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME));
    snprintf(device->base.compute_unavailable_reason,
             sizeof device->base.compute_unavailable_reason, "its queue has no compute");
    txf_device_set_caps(&device->base, caps);
    return TXF_OK;
}
