#include "backends/vulkan/commands.h"

#include "backends/vulkan/buffer.h"
#include "backends/vulkan/image.h"

static VkBufferImageCopy get_copy_region(const txf_transfer *transfer)
{
    txf_rect rect = transfer->rect;
    const txf_format_info *format = txf_format_get_info(transfer->image->desc.format);
    return (VkBufferImageCopy){
        .bufferOffset = transfer->offset,
        .bufferRowLength =
            (uint32_t)(transfer->pitch / format->packet_block_bytes * format->block_size),
        .imageSubresource = ((vk_image *)transfer->image)->subresource,
        .imageOffset = {(int32_t)rect.x, (int32_t)rect.y, 0},
        .imageExtent = {rect.width, rect.height, 1}};
}

void txf_vk_download(txf_job *base, const txf_transfer *transfer)
{
    vk_job *job = (vk_job *)base;
    const vk_device *device = (vk_device *)base->device;
    VkBufferImageCopy region = get_copy_region(transfer);
    txf_vk_insert_barrier(job, VK_COMMAND_DOWNLOAD);
    device->vk.CmdCopyImageToBuffer(job->commands, ((vk_image *)transfer->image)->handle,
                                    VK_IMAGE_LAYOUT_GENERAL,
                                    ((vk_buffer *)transfer->buffer)->handle, 1, &region);
}

void txf_vk_upload(txf_job *base, const txf_transfer *transfer)
{
    vk_job *job = (vk_job *)base;
    const vk_device *device = (vk_device *)base->device;
    VkBufferImageCopy region = get_copy_region(transfer);
    txf_vk_insert_barrier(job, VK_COMMAND_UPLOAD);
    device->vk.CmdCopyBufferToImage(job->commands, ((vk_buffer *)transfer->buffer)->handle,
                                    ((vk_image *)transfer->image)->handle, VK_IMAGE_LAYOUT_GENERAL,
                                    1, &region);
}

void txf_vk_blit(txf_job *base, txf_image *to, uint32_t x, uint32_t y, txf_image *from,
                 txf_rect rect)
{
    vk_job *job = (vk_job *)base;
    const vk_device *device = (vk_device *)base->device;
    VkImageCopy region = {.srcSubresource = ((vk_image *)from)->subresource,
                          .srcOffset = {(int32_t)rect.x, (int32_t)rect.y, 0},
                          .dstSubresource = ((vk_image *)to)->subresource,
                          .dstOffset = {(int32_t)x, (int32_t)y, 0},
                          .extent = {rect.width, rect.height, 1}};
    txf_vk_insert_barrier(job, VK_COMMAND_OTHER);
    device->vk.CmdCopyImage(job->commands, ((vk_image *)from)->handle, VK_IMAGE_LAYOUT_GENERAL,
                            ((vk_image *)to)->handle, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
}

void txf_vk_copy(txf_job *base, txf_buffer *to, txf_buffer_range from)
{
    vk_job *job = (vk_job *)base;
    const vk_device *device = (vk_device *)base->device;
    txf_vk_insert_barrier(job, VK_COMMAND_COPY);
    device->vk.CmdCopyBuffer(job->commands, ((vk_buffer *)from.buffer)->handle,
                             ((vk_buffer *)to)->handle, 1,
                             &(VkBufferCopy){from.offset, from.offset, from.size});
}

void txf_vk_clear(txf_job *base, txf_buffer_range range)
{
    vk_job *job = (vk_job *)base;
    const vk_device *device = (vk_device *)base->device;
    txf_vk_insert_barrier(job, VK_COMMAND_OTHER);
    device->vk.CmdFillBuffer(job->commands, ((vk_buffer *)range.buffer)->handle, range.offset,
                             range.size, 0);
}
