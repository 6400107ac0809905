/* The conventional transfer between CUDA and GL on one GPU: register each texture once, and then
 * map, copy and unmap it for every frame. Its single pass is counted as the receive pass. */
#include "cuda_status.h"
#include "method.h"

#include <GL/gl.h>
#include <cuda_gl_interop.h>
#include <string.h>
#include <texferry/cuda.h>
#include <texferry/gl.h>

typedef struct map_copy_unmap_state {
    method_state base;
    bool is_cuda_to_gl;
    txf_device *gl_device;
    const txf_cuda_context *cuda;
    txf_image *target;
    cudaGraphicsResource_t resources[MAX_CLIP_FRAMES]; /* One for each GL texture. */
    uint32_t resource_count;
    uint32_t queued_frame_indices[RING_DEPTH];
} map_copy_unmap_state;

static void call_in_gl_context(map_copy_unmap_state *state, void (*function)(void *user))
{
    require_ok(txf_gl_call(state->gl_device, function, state, &last_error));
}

static void register_textures(void *user)
{
    map_copy_unmap_state *state = user;
    unsigned flags = state->is_cuda_to_gl ? cudaGraphicsRegisterFlagsWriteDiscard
                                          : cudaGraphicsRegisterFlagsReadOnly;
    require_cuda_success(cudaSetDevice(state->cuda->device));
    for (uint32_t i = 0; i < state->resource_count; i++) {
        const txf_image *image =
            state->is_cuda_to_gl ? state->target : state->base.workload->images[i];
        require_cuda_success(cudaGraphicsGLRegisterImage(
            &state->resources[i], txf_gl_texture(image), GL_TEXTURE_2D, flags));
    }
}

static bool open_method(method_state *base, txf_error *)
{
    map_copy_unmap_state *state = (map_copy_unmap_state *)base;
    const transfer_workload *workload = base->workload;
    const txf_device_info *from_info = txf_device_get_info(workload->from);
    const txf_device_info *to_info = txf_device_get_info(workload->to);
    state->is_cuda_to_gl = to_info->api == TXF_API_GL;
    state->gl_device = state->is_cuda_to_gl ? workload->to : workload->from;
    state->cuda = txf_cuda_get_context(state->is_cuda_to_gl ? workload->from : workload->to);
    if (!state->cuda || txf_device_get_info(state->gl_device)->api != TXF_API_GL ||
        memcmp(from_info->uuid, to_info->uuid, sizeof to_info->uuid) != 0)
        return false;
    state->target = workload_create_target(workload);
    state->resource_count = state->is_cuda_to_gl ? 1 : workload->clip->frame_count;
    call_in_gl_context(state, register_textures);
    return true;
}

static void queue_frame(method_state *base, uint32_t frame_index)
{
    map_copy_unmap_state *state = (map_copy_unmap_state *)base;
    state->queued_frame_indices[base->sent_count % RING_DEPTH] = frame_index;
}

static void map_copy_unmap(void *user)
{
    map_copy_unmap_state *state = user;
    uint32_t frame_index = state->queued_frame_indices[state->base.received_count % RING_DEPTH];
    cudaGraphicsResource_t *resource = &state->resources[state->is_cuda_to_gl ? 0 : frame_index];
    cudaStream_t stream = state->cuda->stream;
    const txf_image *cuda_image =
        state->is_cuda_to_gl ? state->base.workload->images[frame_index] : state->target;
    const txf_image_desc *desc = txf_image_get_desc(cuda_image);
    size_t row_bytes = 4 * (size_t)desc->width;
    cudaArray_t array = nullptr;

    require_cuda_success(cudaGraphicsMapResources(1, resource, stream));
    require_cuda_success(cudaGraphicsSubResourceGetMappedArray(&array, *resource, 0, 0));
    if (state->is_cuda_to_gl)
        require_cuda_success(cudaMemcpy2DToArrayAsync(array, 0, 0, txf_cuda_pointer(cuda_image),
                                                      desc->pitch, row_bytes, desc->height,
                                                      cudaMemcpyDeviceToDevice, stream));
    else
        require_cuda_success(cudaMemcpy2DFromArrayAsync(txf_cuda_pointer(cuda_image), desc->pitch,
                                                        array, 0, 0, row_bytes, desc->height,
                                                        cudaMemcpyDeviceToDevice, stream));
    require_cuda_success(cudaGraphicsUnmapResources(1, resource, stream));
    if (state->is_cuda_to_gl)
        glFinish();
    require_cuda_success(cudaStreamSynchronize(stream));
}

static void receive_frame(method_state *base)
{
    call_in_gl_context((map_copy_unmap_state *)base, map_copy_unmap);
}

static void read_back_frame(method_state *base, uint8_t *out_pixels)
{
    workload_download_image(base->workload, ((map_copy_unmap_state *)base)->target, out_pixels);
}

static void unregister_textures(void *user)
{
    const map_copy_unmap_state *state = user;
    for (uint32_t i = 0; i < state->resource_count; i++)
        require_cuda_success(cudaGraphicsUnregisterResource(state->resources[i]));
}

static void close_method(method_state *base)
{
    map_copy_unmap_state *state = (map_copy_unmap_state *)base;
    call_in_gl_context(state, unregister_textures);
    txf_image_destroy(state->target);
}

const transfer_method map_copy_unmap_method = {
    .name = "map-copy-unmap",
    .state_size = sizeof(map_copy_unmap_state),
    .open = open_method,
    .send = queue_frame,
    .finish_sending = finish_immediately,
    .receive = receive_frame,
    .finish_receiving = finish_immediately,
    .read_back = read_back_frame,
    .close = close_method,
};
