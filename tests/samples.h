/* The declarations that the code fragments in the docs assume. See docs.sh. */
#include <stdio.h>
#include <texferry/cuda.h>
#include <texferry/d3d11.h>
#include <texferry/gl.h>
#include <texferry/sprites.h>
#include <texferry/vulkan.h>
#include <texferry/window.h>

extern txf_error error;
extern txf_frame frame;
extern txf_device *device, *gpu, *gpu_a, *gpu_b;
extern txf_image *image, *atlas, *logo;
extern txf_stream *stream;
extern txf_vulkan_context handles;
extern VkSemaphore render_finished;
extern void *data, *texture, *my_device, *my_stream;
