/* The conventional transfer between two GL contexts: read back into a pixel buffer, map it, memcpy
 * into a mapped buffer of the other context, and upload from that. */
#include "fatal.h"
#include "method.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <string.h>
#include <texferry/gl.h>

typedef struct map_memcpy_state {
    method_state base;
    txf_image *target;
    GLuint framebuffer, download_buffers[RING_DEPTH], upload_buffer;
    GLuint texture_to_send;
    const void *mapped_download;
} map_memcpy_state;

static void call_in_context(txf_device *device, void (*function)(void *user), method_state *base)
{
    require_ok(txf_gl_call(device, function, base, &last_error));
}

static GLsizeiptr get_buffer_size(const map_memcpy_state *state)
{
    return (GLsizeiptr)clip_get_frame_size(state->base.workload->clip);
}

static void create_source_objects(void *user)
{
    map_memcpy_state *state = user;
    glGenFramebuffers(1, &state->framebuffer);
    glGenBuffers(RING_DEPTH, state->download_buffers);
    for (uint32_t i = 0; i < RING_DEPTH; i++) {
        glBindBuffer(GL_PIXEL_PACK_BUFFER, state->download_buffers[i]);
        glBufferData(GL_PIXEL_PACK_BUFFER, get_buffer_size(state), nullptr, GL_STREAM_READ);
    }
    glPixelStorei(GL_PACK_ROW_LENGTH, 0);
}

static void create_destination_objects(void *user)
{
    map_memcpy_state *state = user;
    glGenBuffers(1, &state->upload_buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, state->upload_buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, get_buffer_size(state), nullptr, GL_STREAM_DRAW);
    glBindTexture(GL_TEXTURE_2D, txf_gl_texture(state->target));
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

static bool open_method(method_state *base, txf_error *)
{
    const transfer_workload *workload = base->workload;
    if (txf_device_get_info(workload->from)->api != TXF_API_GL ||
        txf_device_get_info(workload->to)->api != TXF_API_GL)
        return false;
    ((map_memcpy_state *)base)->target = workload_create_target(workload);
    call_in_context(workload->from, create_source_objects, base);
    call_in_context(workload->to, create_destination_objects, base);
    return true;
}

static void download_texture(void *user)
{
    const map_memcpy_state *state = user;
    const video_clip *clip = state->base.workload->clip;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, state->framebuffer);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                           state->texture_to_send, 0);
    glBindBuffer(GL_PIXEL_PACK_BUFFER,
                 state->download_buffers[state->base.sent_count % RING_DEPTH]);
    glReadPixels(0, 0, (GLsizei)clip->width, (GLsizei)clip->height, GL_RGBA, GL_UNSIGNED_BYTE,
                 nullptr);
    glFlush();
}

static void send_frame(method_state *base, uint32_t frame_index)
{
    map_memcpy_state *state = (map_memcpy_state *)base;
    state->texture_to_send = txf_gl_texture(base->workload->images[frame_index]);
    call_in_context(base->workload->from, download_texture, base);
}

static void finish_gl_commands(void *)
{
    glFinish();
}

static void finish_sending(method_state *base)
{
    call_in_context(base->workload->from, finish_gl_commands, base);
}

static void finish_receiving(method_state *base)
{
    call_in_context(base->workload->to, finish_gl_commands, base);
}

static void upload_texture(void *user)
{
    const map_memcpy_state *state = user;
    const video_clip *clip = state->base.workload->clip;
    GLsizeiptr size = get_buffer_size(state);
    void *mapped_upload = glMapBufferRange(GL_PIXEL_UNPACK_BUFFER, 0, size,
                                           GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    memcpy(mapped_upload, state->mapped_download, (size_t)size);
    glUnmapBuffer(GL_PIXEL_UNPACK_BUFFER);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, (GLsizei)clip->width, (GLsizei)clip->height, GL_RGBA,
                    GL_UNSIGNED_BYTE, nullptr);
}

static void map_and_upload(void *user)
{
    map_memcpy_state *state = user;
    glBindBuffer(GL_PIXEL_PACK_BUFFER,
                 state->download_buffers[state->base.received_count % RING_DEPTH]);
    state->mapped_download =
        glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, get_buffer_size(state), GL_MAP_READ_BIT);
    call_in_context(state->base.workload->to, upload_texture, &state->base);
    glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
}

static void receive_frame(method_state *base)
{
    call_in_context(base->workload->from, map_and_upload, base);
}

static void read_back_frame(method_state *base, uint8_t *out_pixels)
{
    workload_download_image(base->workload, ((map_memcpy_state *)base)->target, out_pixels);
}

static void delete_source_objects(void *user)
{
    const map_memcpy_state *state = user;
    glDeleteBuffers(RING_DEPTH, state->download_buffers);
    glDeleteFramebuffers(1, &state->framebuffer);
}

static void delete_destination_objects(void *user)
{
    const map_memcpy_state *state = user;
    glDeleteBuffers(1, &state->upload_buffer);
}

static void close_method(method_state *base)
{
    call_in_context(base->workload->from, delete_source_objects, base);
    call_in_context(base->workload->to, delete_destination_objects, base);
    txf_image_destroy(((map_memcpy_state *)base)->target);
}

const transfer_method map_memcpy_method = {
    .name = "map-memcpy",
    .state_size = sizeof(map_memcpy_state),
    .open = open_method,
    .send = send_frame,
    .finish_sending = finish_sending,
    .receive = receive_frame,
    .finish_receiving = finish_receiving,
    .read_back = read_back_frame,
    .close = close_method,
};
