#include "readback.h"

#include <stdlib.h>

struct readback_presenter {
    const renderer *gpu;
    xcb_connection_t *connection;
    xcb_window_t window;
    xcb_gcontext_t gc;
    VkImage image;
    VkDeviceMemory memory;
    host_buffer buffer;
};

readback_presenter *readback_open(const renderer *gpu, xcb_connection_t *connection,
                                  xcb_window_t window, VkExtent2D size)
{
    readback_presenter *presenter = malloc(sizeof *presenter);
    if (!presenter)
        abort();
    *presenter = (readback_presenter){
        gpu, connection, window, xcb_generate_id(connection),
        .buffer = renderer_create_buffer(gpu, sizeof(uint32_t) * size.width * size.height)};
    xcb_create_gc(connection, presenter->gc, window, 0, nullptr);
    VkImageCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = VK_FORMAT_B8G8R8A8_UNORM,
                                     .extent = {size.width, size.height, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                              VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements requirements;
    CHECK(vkCreateImage(gpu->device, &create_info, nullptr, &presenter->image));
    vkGetImageMemoryRequirements(gpu->device, presenter->image, &requirements);
    presenter->memory =
        renderer_allocate_memory(gpu, requirements, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    CHECK(vkBindImageMemory(gpu->device, presenter->image, presenter->memory, 0));
    return presenter;
}

void readback_present(readback_presenter *presenter, uint64_t frame_index, scene_desc scene)
{
    const VkImageLayout transfer_layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    VkExtent2D size = scene.size;
    VkBufferImageCopy full_region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                     .imageExtent = {size.width, size.height, 1}};
    VkMemoryBarrier host_barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                    VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    VkCommandBuffer commands = renderer_begin_frame(presenter->gpu, frame_index);
    renderer_draw_scene(presenter->gpu, commands, presenter->image, scene, transfer_layout);
    vkCmdCopyImageToBuffer(commands, presenter->image, transfer_layout, presenter->buffer.handle, 1,
                           &full_region);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &host_barrier, 0, nullptr, 0, nullptr);
    renderer_submit_frame(presenter->gpu, frame_index, (VkSubmitInfo){});
    CHECK(vkQueueWaitIdle(presenter->gpu->queue));
    /* The requests have the same size as XPutImage's. */
    uint32_t rows_per_request = 262144 / (4 * size.width);
    for (uint32_t y = 0; y < size.height; y += rows_per_request) {
        uint32_t row_count =
            size.height - y < rows_per_request ? size.height - y : rows_per_request;
        xcb_put_image(presenter->connection, XCB_IMAGE_FORMAT_Z_PIXMAP, presenter->window,
                      presenter->gc, (uint16_t)size.width, (uint16_t)row_count, 0, (int16_t)y, 0,
                      24, 4 * size.width * row_count,
                      (const uint8_t *)(presenter->buffer.pixels + (size_t)y * size.width));
    }
    xcb_flush(presenter->connection);
}

void readback_close(readback_presenter *presenter)
{
    if (!presenter)
        return;
    renderer_destroy_buffer(presenter->gpu, presenter->buffer);
    vkDestroyImage(presenter->gpu->device, presenter->image, nullptr);
    vkFreeMemory(presenter->gpu->device, presenter->memory, nullptr);
    free(presenter);
}
