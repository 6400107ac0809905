/* The client's Vulkan device, and the scene that it draws. */
#ifndef TXF_TESTS_LAYER_CLIENT_RENDERER_H
#define TXF_TESTS_LAYER_CLIENT_RENDERER_H

#include <vulkan/vulkan.h>

constexpr uint32_t FRAMES_IN_FLIGHT = 2;
constexpr uint32_t MAX_BOX_SIZE = 512;

/* Exits with status 3 if `call` returns an error. */
#define CHECK(call) check_result(call, #call)
void check_result(VkResult result, const char *call);

typedef struct host_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint32_t *pixels;
} host_buffer;

typedef struct renderer {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    host_buffer box; /* The orange pixels of the box. */
    struct {
        VkCommandBuffer commands;
        VkFence fence;
    } frames[FRAMES_IN_FLIGHT];
} renderer;

typedef struct scene_desc {
    VkExtent2D size;
    uint8_t red, green, blue; /* The background colour. */
    uint32_t box_size;
    uint32_t box_inset; /* The box's distance from the bottom and right edges. */
} scene_desc;

void renderer_open(renderer *gpu, VkDeviceQueueCreateFlags queue_flags);
/* Destroys everything except the instance, so that surfaces can outlive the device. */
void renderer_close(renderer *gpu);
VkDeviceMemory renderer_allocate_memory(const renderer *gpu, VkMemoryRequirements requirements,
                                        VkMemoryPropertyFlags flags);
host_buffer renderer_create_buffer(const renderer *gpu, VkDeviceSize size);
void renderer_destroy_buffer(const renderer *gpu, host_buffer buffer);
/* Waits until the command buffer for `frame_index` is free, and begins it. */
VkCommandBuffer renderer_begin_frame(const renderer *gpu, uint64_t frame_index);
void renderer_draw_scene(const renderer *gpu, VkCommandBuffer commands, VkImage image,
                         scene_desc scene, VkImageLayout final_layout);
/* The caller sets only the semaphores of `submit_info`. */
void renderer_submit_frame(const renderer *gpu, uint64_t frame_index, VkSubmitInfo submit_info);

#endif
