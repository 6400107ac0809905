/* One endpoint of an interprocess stream, on the engine's own device. It uses no Godot types: the
 * engine's handles arrive as integers. Call every function on the render thread. Those that return
 * bool return false on failure, with the reason in `error`. */
#ifndef GODOT_ENGINE_STREAM_H
#define GODOT_ENGINE_STREAM_H

#include <texferry/texferry.h>

typedef struct engine_stream {
    txf_device *device;
    txf_stream *stream;
    txf_image *texture;
    txf_frame frame;
    txf_error error;
} engine_stream;

/* All zero if the engine uses OpenGL. */
typedef struct engine_vulkan_handles {
    int64_t instance, physical_device, device, queue, queue_family;
} engine_vulkan_handles;

/* Adopts the engine's device, and publishes or subscribes to the stream `name`. */
[[nodiscard]] bool engine_stream_open(engine_stream *endpoint, const char *name, bool is_publisher,
                                      const engine_vulkan_handles *vulkan);

/* Sets the texture to send from or receive into. `handle` is a VkImage or a GL texture name, or 0
 * to release the previous texture. OpenGL ignores `width`, `height` and the VkFormat `format`. */
[[nodiscard]] bool engine_stream_set_texture(engine_stream *endpoint, int64_t handle, int64_t width,
                                             int64_t height, int64_t format);

/* Sends the texture without blocking. The frame is dropped if the GPU is behind. */
[[nodiscard]] bool engine_stream_send(engine_stream *endpoint);

/* Returns whether the texture received a new frame, without blocking. If the next frame has a
 * different size, this returns false and `frame` holds that size. */
[[nodiscard]] bool engine_stream_receive(engine_stream *endpoint);

void engine_stream_close(engine_stream *endpoint);

#endif
