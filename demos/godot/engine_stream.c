#include "engine_stream.h"

#include <dlfcn.h>
#include <texferry/gl.h>
#include <texferry/vulkan.h>

#define TO_HANDLE(type, number) ((type)(intptr_t)(number)) /* NOLINT(performance-no-int-to-ptr) */

/* A plugin cannot enable Vulkan extensions on the engine's device, so none are listed. */
static txf_device *adopt_vulkan(const engine_vulkan_handles *handles, txf_error *error)
{
    txf_vulkan_context context = {.instance = TO_HANDLE(VkInstance, handles->instance),
                                  .physical_device =
                                      TO_HANDLE(VkPhysicalDevice, handles->physical_device),
                                  .device = TO_HANDLE(VkDevice, handles->device),
                                  .queue = TO_HANDLE(VkQueue, handles->queue),
                                  .queue_family = (uint32_t)handles->queue_family};
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NOLOAD);
    *(void **)&context.get_instance_proc_addr =
        loader ? dlsym(loader, "vkGetInstanceProcAddr") : nullptr;
    return txf_vulkan_adopt(&context, nullptr, error);
}

bool engine_stream_open(engine_stream *endpoint, const char *name, bool is_publisher,
                        const engine_vulkan_handles *vulkan)
{
    engine_stream_close(endpoint);
    endpoint->device = vulkan->instance ? adopt_vulkan(vulkan, &endpoint->error)
                                        : txf_gl_adopt(nullptr, nullptr, &endpoint->error);
    txf_stream_desc desc = {.from = is_publisher ? endpoint->device : nullptr,
                            .to = is_publisher ? nullptr : endpoint->device,
                            .delivery = TXF_DELIVER_NEWEST,
                            .format = is_publisher ? TXF_FORMAT_DEFAULT : TXF_FORMAT_RGBA8,
                            .share = name};
    endpoint->stream = endpoint->device ? txf_stream_open(&desc, &endpoint->error) : nullptr;
    return endpoint->stream != nullptr;
}

bool engine_stream_set_texture(engine_stream *endpoint, int64_t handle, int64_t width,
                               int64_t height, int64_t format)
{
    txf_image_destroy(endpoint->texture);
    endpoint->texture = nullptr;
    if (!handle)
        return true;
    txf_vulkan_image_desc vulkan_desc = {
        TO_HANDLE(VkImage, handle), (uint32_t)width, (uint32_t)height, (VkFormat)format,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    if (txf_gl_get_report(endpoint->device))
        endpoint->texture = txf_gl_wrap(
            endpoint->device, &(txf_gl_image_desc){.texture = (uint32_t)handle}, &endpoint->error);
    else
        endpoint->texture = txf_vulkan_wrap(endpoint->device, &vulkan_desc, &endpoint->error);
    return endpoint->texture != nullptr;
}

/* Returns `sync`, or null if there is no Vulkan image to synchronize. Godot does not expose
 * image layouts. However, it uses the staging texture only for one copy in each frame, so the
 * texture is always in the layout of that copy. */
static const txf_vulkan_sync *select_vulkan_sync(const engine_stream *endpoint,
                                                 const txf_vulkan_sync *sync)
{
    return txf_gl_get_report(endpoint->device) || !endpoint->texture ? nullptr : sync;
}

bool engine_stream_send(engine_stream *endpoint)
{
    static const txf_vulkan_sync copy_destination = {.layout =
                                                         VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL};
    txf_send_options options = {.vulkan = select_vulkan_sync(endpoint, &copy_destination)};
    return txf_stream_send(endpoint->stream, endpoint->texture, &options, 0, &endpoint->error) ==
           TXF_OK;
}

bool engine_stream_receive(engine_stream *endpoint)
{
    static const txf_vulkan_sync copy_source = {.layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
    txf_acquire_options options = {endpoint->texture, select_vulkan_sync(endpoint, &copy_source),
                                   .replace = true};
    endpoint->frame = (txf_frame){};
    return txf_stream_acquire(endpoint->stream, &endpoint->frame, &options, 0, &endpoint->error) ==
           TXF_OK;
}

void engine_stream_close(engine_stream *endpoint)
{
    txf_stream_close(endpoint->stream);
    txf_image_destroy(endpoint->texture);
    txf_device_close(endpoint->device);
    *endpoint = (engine_stream){};
}
