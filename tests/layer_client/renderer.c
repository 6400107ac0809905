#include "renderer.h"

#include <stdio.h>
#include <stdlib.h>

void check_result(VkResult result, const char *call)
{
    if (result < VK_SUCCESS) {
        fprintf(stderr, "%s failed with VkResult %d\n", call, (int)result);
        _Exit(3); /* This skips the leak checker, as Vulkan objects still exist. */
    }
}

VkDeviceMemory renderer_allocate_memory(const renderer *gpu, VkMemoryRequirements requirements,
                                        VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties properties;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    VkMemoryAllocateInfo allocate_info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                          requirements.size, 0};
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device, &properties);
    while (!(requirements.memoryTypeBits >> allocate_info.memoryTypeIndex & 1) ||
           (properties.memoryTypes[allocate_info.memoryTypeIndex].propertyFlags & flags) != flags)
        allocate_info.memoryTypeIndex++;
    CHECK(vkAllocateMemory(gpu->device, &allocate_info, nullptr, &memory));
    return memory;
}

host_buffer renderer_create_buffer(const renderer *gpu, VkDeviceSize size)
{
    host_buffer buffer = {};
    VkMemoryRequirements requirements;
    VkBufferCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = size,
                                      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                               VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    CHECK(vkCreateBuffer(gpu->device, &create_info, nullptr, &buffer.handle));
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &requirements);
    buffer.memory = renderer_allocate_memory(gpu, requirements,
                                             VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                                 VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    CHECK(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
    CHECK(vkMapMemory(gpu->device, buffer.memory, 0, size, 0, (void **)&buffer.pixels));
    return buffer;
}

void renderer_destroy_buffer(const renderer *gpu, host_buffer buffer)
{
    vkDestroyBuffer(gpu->device, buffer.handle, nullptr);
    vkFreeMemory(gpu->device, buffer.memory, nullptr);
}

/* It requests Vulkan 1.0, which gives the layer the fewest features, unless the queue has flags. */
void renderer_open(renderer *gpu, VkDeviceQueueCreateFlags queue_flags)
{
    const char *const extensions[] = {"VK_KHR_surface", "VK_KHR_xcb_surface", "VK_KHR_xlib_surface",
                                      "VK_KHR_swapchain"};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = queue_flags ? &application : nullptr,
                                     .enabledExtensionCount = 3,
                                     .ppEnabledExtensionNames = extensions};
    CHECK(vkCreateInstance(&instance, nullptr, &gpu->instance));
    CHECK(vkEnumeratePhysicalDevices(gpu->instance, &(uint32_t){1}, &gpu->physical_device));
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .flags = queue_flags,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &extensions[3]};
    CHECK(vkCreateDevice(gpu->physical_device, &device, nullptr, &gpu->device));
    VkDeviceQueueInfo2 queue_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
                                     .flags = queue_flags};
    if (queue_flags)
        vkGetDeviceQueue2(gpu->device, &queue_info, &gpu->queue);
    else
        vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    CHECK(vkCreateCommandPool(gpu->device, &pool, nullptr, &gpu->pool));
    VkCommandBufferAllocateInfo allocate_info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 nullptr, gpu->pool,
                                                 VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr,
                               VK_FENCE_CREATE_SIGNALED_BIT};
    for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++) {
        CHECK(vkAllocateCommandBuffers(gpu->device, &allocate_info, &gpu->frames[i].commands));
        CHECK(vkCreateFence(gpu->device, &fence, nullptr, &gpu->frames[i].fence));
    }
    gpu->box = renderer_create_buffer(gpu, sizeof(uint32_t) * MAX_BOX_SIZE * MAX_BOX_SIZE);
    for (uint32_t i = 0; i < MAX_BOX_SIZE * MAX_BOX_SIZE; i++)
        gpu->box.pixels[i] = 0x00FF8000; /* Alpha is 0, which a window must ignore. */
}

void renderer_close(renderer *gpu)
{
    renderer_destroy_buffer(gpu, gpu->box);
    for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++)
        vkDestroyFence(gpu->device, gpu->frames[i].fence, nullptr);
    vkDestroyCommandPool(gpu->device, gpu->pool, nullptr);
    vkDestroyDevice(gpu->device, nullptr);
}

VkCommandBuffer renderer_begin_frame(const renderer *gpu, uint64_t frame_index)
{
    VkCommandBuffer commands = gpu->frames[frame_index % FRAMES_IN_FLIGHT].commands;
    const VkFence *fence = &gpu->frames[frame_index % FRAMES_IN_FLIGHT].fence;
    CHECK(vkWaitForFences(gpu->device, 1, fence, VK_TRUE, UINT64_MAX));
    CHECK(vkResetFences(gpu->device, 1, fence));
    CHECK(vkBeginCommandBuffer(
        commands,
        &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    return commands;
}

static const VkImageSubresourceRange full_range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static void transition_image(VkCommandBuffer commands, VkImage image, VkImageLayout old_layout,
                             VkImageLayout new_layout)
{
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .dstAccessMask =
                                        VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_TRANSFER_READ_BIT,
                                    .oldLayout = old_layout,
                                    .newLayout = new_layout,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image,
                                    .subresourceRange = full_range};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         0, 0, nullptr, 0, nullptr, 1, &barrier);
}

void renderer_draw_scene(const renderer *gpu, VkCommandBuffer commands, VkImage image,
                         scene_desc scene, VkImageLayout final_layout)
{
    const VkImageLayout transfer_layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    VkClearColorValue colour = {
        {(float)scene.red / 255, (float)scene.green / 255, (float)scene.blue / 255, 1}};
    uint32_t corner_offset = scene.box_size + scene.box_inset;
    VkBufferImageCopy box = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageOffset = {(int32_t)(scene.size.width - corner_offset),
                                             (int32_t)(scene.size.height - corner_offset), 0},
                             .imageExtent = {scene.box_size, scene.box_size, 1}};
    transition_image(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, transfer_layout);
    vkCmdClearColorImage(commands, image, transfer_layout, &colour, 1, &full_range);
    transition_image(commands, image, transfer_layout, transfer_layout);
    if (corner_offset <= scene.size.width && corner_offset <= scene.size.height)
        vkCmdCopyBufferToImage(commands, gpu->box.handle, image, transfer_layout, 1, &box);
    transition_image(commands, image, transfer_layout, final_layout);
}

void renderer_submit_frame(const renderer *gpu, uint64_t frame_index, VkSubmitInfo submit_info)
{
    const VkPipelineStageFlags stages[] = {VK_PIPELINE_STAGE_TRANSFER_BIT,
                                           VK_PIPELINE_STAGE_TRANSFER_BIT};
    submit_info.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    submit_info.pWaitDstStageMask = stages;
    submit_info.commandBufferCount = 1;
    submit_info.pCommandBuffers = &gpu->frames[frame_index % FRAMES_IN_FLIGHT].commands;
    CHECK(vkEndCommandBuffer(*submit_info.pCommandBuffers));
    CHECK(vkQueueSubmit(gpu->queue, 1, &submit_info,
                        gpu->frames[frame_index % FRAMES_IN_FLIGHT].fence));
}
