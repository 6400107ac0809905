/* The public functions that adopt an application's device, and that expose a device's handles. */
#include "backends/vulkan/backend.h"
#include "backends/vulkan/device.h"

txf_device *txf_vulkan_adopt(const txf_vulkan_context *context, const txf_device_options *options,
                             txf_error *error)
{
    if (!context || !context->get_instance_proc_addr || !context->instance ||
        !context->physical_device || !context->device || !context->queue ||
        !context->lock_queue != !context->unlock_queue) {
        txf_set_error(
            error, TXF_ERROR_INVALID,
            "txf_vulkan_adopt needs a loader, an instance, a physical device, a device and a "
            "queue, and both queue locks or neither");
        return nullptr;
    }
    vk_device *device = (vk_device *)txf_device_create(&txf_vulkan_backend, options, error);
    if (!device)
        return nullptr;
    device->context = *context;
    txf_vk_load_instance_functions(device);
    if (txf_vk_init_device(device, error) != TXF_OK) {
        txf_device_release(&device->base);
        return nullptr;
    }
    /* The application's list is valid only during this call, so the device keeps its own. */
    const txf_caps *caps = &device->base.caps;
    uint32_t extension_count = 0;
    if (caps->has_host_import)
        device->extensions[extension_count++] = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;
    if (caps->has_external_memory)
        device->extensions[extension_count++] = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
    if (caps->has_external_semaphores)
        device->extensions[extension_count++] = VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME;
    device->context.extensions = device->extensions;
    device->context.extension_count = extension_count;
    return &device->base;
}

const txf_vulkan_context *txf_vulkan_get_context(txf_device *base)
{
    if (!base || base->backend != &txf_vulkan_backend)
        return nullptr;
    vk_device *device = (vk_device *)base;
    /* The application's submissions must come after the work on our other queues. */
    if (!atomic_exchange(&device->is_queue_exposed, true) && device->queue_timeline)
        txf_device_wait_idle_and_collect(base);
    return &device->context;
}
