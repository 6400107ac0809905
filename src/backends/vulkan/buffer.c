#include "backends/vulkan/buffer.h"

#include "backends/vulkan/external_memory.h"
#include "backends/vulkan/memory.h"
#include "os/memory.h"

static bool is_external(const txf_buffer *buffer)
{
    return buffer->type == TXF_BUFFER_EXPORTED || buffer->type == TXF_BUFFER_EXTERNAL;
}

static txf_result import_host_memory(vk_device *device, vk_buffer *buffer,
                                     VkMemoryRequirements requirements, txf_error *error)
{
    void *address = buffer->base.host_address;
    if (((uintptr_t)address | buffer->base.size) % device->import_alignment != 0 ||
        requirements.size > buffer->base.size)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED,
                        "%s cannot import %zu bytes at %p: it needs an alignment of %zu",
                        device->base.info.name, buffer->base.size, address,
                        (size_t)device->import_alignment);
    VkMemoryHostPointerPropertiesEXT pointer_properties = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    VK_TRY(GetMemoryHostPointerPropertiesEXT, device->handle, HOST_POINTER_HANDLE, address,
           &pointer_properties);
    requirements.memoryTypeBits &= pointer_properties.memoryTypeBits;
    requirements.size = buffer->base.size;
    VkImportMemoryHostPointerInfoEXT import_info = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr, HOST_POINTER_HANDLE,
        address};
    return txf_vk_allocate_memory(device, requirements, true,
                                  &(VkMemoryAllocateInfo){.pNext = &import_info}, &buffer->memory,
                                  error);
}

static txf_result export_handles(vk_device *device, vk_buffer *buffer,
                                 VkMemoryRequirements requirements, txf_error *error)
{
    txf_external_handle *handle = &buffer->base.handle;
    VkExportMemoryAllocateInfo export_info = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                              nullptr, MEMORY_FD_HANDLE};
    VkMemoryAllocateInfo allocate_info = {.pNext = &export_info};
    /* llvmpipe needs spare memory past the end of a buffer. */
    requirements.size += TXF_PAGE_ALIGNMENT;
    TXF_TRY(txf_vk_allocate_memory(device, requirements, false, &allocate_info, &buffer->memory,
                                   error));
    handle->type = TXF_HANDLE_OPAQUE_FD;
    handle->allocation_size = allocate_info.allocationSize;
    handle->memory_type = allocate_info.memoryTypeIndex;
    VkMemoryGetFdInfoKHR memory = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr,
                                   buffer->memory, MEMORY_FD_HANDLE};
    VK_TRY(GetMemoryFdKHR, device->handle, &memory, &handle->fd);
    if (!buffer->base.has_semaphore)
        return TXF_OK;

    VkExportSemaphoreCreateInfo export_semaphore_info = {
        VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr, SEMAPHORE_FD_HANDLE};
    VkSemaphoreCreateInfo create_info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                         &export_semaphore_info, 0};
    VK_TRY(CreateSemaphore, device->handle, &create_info, nullptr, &buffer->semaphore);
    VkSemaphoreGetFdInfoKHR semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr,
                                         buffer->semaphore, SEMAPHORE_FD_HANDLE};
    VK_TRY(GetSemaphoreFdKHR, device->handle, &semaphore, &handle->semaphore_fd);
    return TXF_OK;
}

/* A driver takes ownership of a descriptor only if the import succeeds. Until then, the buffer
 * closes it. */
static txf_result import_handles(vk_device *device, vk_buffer *buffer,
                                 VkMemoryRequirements requirements, txf_error *error)
{
    txf_external_handle *handle = &buffer->base.handle;
    VkImportMemoryFdInfoKHR import_info = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, nullptr,
                                           MEMORY_FD_HANDLE, handle->fd};
    requirements.size = handle->allocation_size;
    requirements.memoryTypeBits &= 1U << handle->memory_type;
    TXF_TRY(txf_vk_allocate_memory(device, requirements, false,
                                   &(VkMemoryAllocateInfo){.pNext = &import_info}, &buffer->memory,
                                   error));
    handle->fd = TXF_NO_FD;
    if (!buffer->base.has_semaphore)
        return TXF_OK;

    VkSemaphoreCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VK_TRY(CreateSemaphore, device->handle, &create_info, nullptr, &buffer->semaphore);
    VkImportSemaphoreFdInfoKHR semaphore = {VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
                                            nullptr,
                                            buffer->semaphore,
                                            0,
                                            SEMAPHORE_FD_HANDLE,
                                            handle->semaphore_fd};
    VK_TRY(ImportSemaphoreFdKHR, device->handle, &semaphore);
    handle->semaphore_fd = TXF_NO_FD;
    return TXF_OK;
}

static txf_result acquire_memory(vk_device *device, vk_buffer *buffer, txf_error *error)
{
    VkMemoryRequirements requirements;
    device->vk.GetBufferMemoryRequirements(device->handle, buffer->handle, &requirements);
    switch (buffer->base.type) {
    case TXF_BUFFER_IMPORTED:
        return import_host_memory(device, buffer, requirements, error);
    case TXF_BUFFER_EXPORTED:
        return export_handles(device, buffer, requirements, error);
    case TXF_BUFFER_EXTERNAL:
        return import_handles(device, buffer, requirements, error);
    default:
        return txf_vk_allocate_memory(device, requirements, buffer->base.type == TXF_BUFFER_MAPPED,
                                      &(VkMemoryAllocateInfo){}, &buffer->memory, error);
    }
}

txf_result txf_vk_buffer_create(txf_buffer *base, txf_error *error)
{
    vk_buffer *buffer = (vk_buffer *)base;
    vk_device *device = (vk_device *)base->object.device;
    vk_sharing_mode sharing =
        is_external(base) ? (vk_sharing_mode){} : txf_vk_get_sharing_mode(device);
    VkExternalMemoryBufferCreateInfo external_info = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
        is_external(base) ? MEMORY_FD_HANDLE : HOST_POINTER_HANDLE};
    VkBufferCreateInfo create_info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        is_external(base) || base->type == TXF_BUFFER_IMPORTED ? &external_info : nullptr,
        0,
        base->size,
        BUFFER_USAGE,
        sharing.mode,
        sharing.family_count,
        sharing.families};
    VK_TRY(CreateBuffer, device->handle, &create_info, nullptr, &buffer->handle);
    TXF_TRY(acquire_memory(device, buffer, error));
    VK_TRY(BindBufferMemory, device->handle, buffer->handle, buffer->memory, 0);
    if (base->type == TXF_BUFFER_MAPPED) {
        void *address = nullptr;
        VK_TRY(MapMemory, device->handle, buffer->memory, 0, VK_WHOLE_SIZE, 0, &address);
        base->host_address = address;
    }
    return TXF_OK;
}

void txf_vk_buffer_destroy(txf_buffer *base)
{
    vk_buffer *buffer = (vk_buffer *)base;
    vk_device *device = (vk_device *)base->object.device;
    device->vk.DestroySemaphore(device->handle, buffer->semaphore, nullptr);
    device->vk.DestroyBuffer(device->handle, buffer->handle, nullptr);
    device->vk.FreeMemory(device->handle, buffer->memory, nullptr);
}

static void transfer_ownership(vk_job *job, const txf_buffer *buffer, bool is_acquire)
{
    const vk_device *device = (vk_device *)job->base.device;
    uint32_t queue_family = device->queues[job->queue_type].family;
    VkBufferMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .srcQueueFamilyIndex = is_acquire ? VK_QUEUE_FAMILY_EXTERNAL : queue_family,
        .dstQueueFamilyIndex = is_acquire ? queue_family : VK_QUEUE_FAMILY_EXTERNAL,
        .buffer = ((const vk_buffer *)buffer)->handle,
        .size = VK_WHOLE_SIZE};
    if (is_external(buffer))
        device->vk.CmdPipelineBarrier(job->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 1,
                                      &barrier, 0, nullptr);
}

void txf_vk_acquire_buffer(txf_job *base, txf_buffer *buffer, bool wait)
{
    vk_job *job = (vk_job *)base;
    transfer_ownership(job, buffer, true);
    if (wait)
        txf_vk_add_semaphore(&job->waits, ((vk_buffer *)buffer)->semaphore, 0);
}

void txf_vk_release_buffer(txf_job *base, txf_buffer *buffer, bool signal)
{
    vk_job *job = (vk_job *)base;
    transfer_ownership(job, buffer, false);
    if (signal)
        txf_vk_add_semaphore(&job->signals, ((vk_buffer *)buffer)->semaphore, 0);
}
