/* Transfers of 8-bit RGB and RGBA formats use only calls that exist in OpenGL 2.1 and ES 2. */
#include "backends/gl/commands.h"

#include "backends/gl/buffer.h"
#include "backends/gl/formats.h"
#include "backends/gl/image.h"
#include "backends/gl/job.h"
#include "util/arithmetic.h"

/* GL passes some sizes as 32-bit signed integers. */
constexpr GLsizei MAX_BYTES_PER_CALL = 1 << 30;

/* The part of a transfer that one GL call performs. */
typedef struct transfer_slice {
    GLint x, y;
    GLsizei width, height;
    gl_format format;
    void *data;
    GLsizei unpadded_size; /* Its size in bytes, not counting the padding between rows. */
} transfer_slice;

/* The GL names and the function that differ between a download and an upload. */
typedef struct transfer_direction {
    GLenum buffer_target, row_length, block_width, block_height, block_size;
    void (*copy_slice)(const gl_device *device, const gl_image *image, const transfer_slice *slice);
} transfer_direction;

static void transfer_rows(const gl_device *device, const txf_transfer *transfer,
                          const transfer_direction *direction)
{
    const gl_functions *gl = &device->gl;
    const gl_buffer *buffer = (gl_buffer *)transfer->buffer;
    txf_format format = transfer->image->desc.format;
    const txf_format_info *info = txf_format_get_info(format);
    txf_rect rect = transfer->rect;
    txf_rect blocks = txf_format_to_blocks(format, rect);
    /* A software driver copies directly to or from an address, but draws to access a buffer. */
    bool uses_address = buffer->base.host_address && (!buffer->name || device->base.info.software);
    uintptr_t start =
        (uses_address ? (uintptr_t)buffer->base.host_address : buffer->offset) + transfer->offset;
    uint32_t rows_per_call = 1; /* ES 2 has no row length parameter. */
    if (gl_has_features(device, GL_HAS_PIXEL_BUFFERS)) {
        gl->BindBuffer(direction->buffer_target, uses_address ? 0 : buffer->name);
        gl->PixelStorei(direction->row_length,
                        (GLint)(transfer->pitch / info->packet_block_bytes * info->block_size));
        rows_per_call = (uint32_t)TXF_MIN(MAX_BYTES_PER_CALL / transfer->pitch, TXF_MAX_SIZE) *
                        info->block_size;
    }
    if (info->block_size != 1) { /* GL ignores the row length of compressed data without these. */
        gl->PixelStorei(direction->block_width, (GLint)info->block_size);
        gl->PixelStorei(direction->block_height, (GLint)info->block_size);
        gl->PixelStorei(direction->block_size, (GLint)info->packet_block_bytes);
    }
    transfer_slice slice = {
        .x = (GLint)rect.x, .width = (GLsizei)rect.width, .format = *txf_gl_get_format(format)};
    if (transfer->conversions & FLAG_SWAP_RED_BLUE)
        slice.format.pixel_format = GL_BGRA;
    for (uint32_t y = 0; y < rect.height; y += rows_per_call) {
        uint32_t height = TXF_MIN(rows_per_call, rect.height - y);
        slice.y = (GLint)(rect.y + y);
        slice.height = (GLsizei)height;
        slice.data = gl_offset_to_pointer(start + y / info->block_size * transfer->pitch);
        slice.unpadded_size = (GLsizei)(blocks.width * info->packet_block_bytes *
                                        TXF_DIVIDE_UP(height, info->block_size));
        direction->copy_slice(device, (gl_image *)transfer->image, &slice);
    }
}

static bool is_compressed(const gl_image *image)
{
    return txf_format_has_flag(image->base.desc.format, TXF_FORMAT_FLAG_COMPRESSED);
}

/* A framebuffer is the best-supported way to read 8-bit pixels, and the only way before GL 4.5. */
static bool needs_framebuffer(const gl_device *device, const txf_image *image)
{
    return txf_format_get_info(image->desc.format)->compatibility_class == TXF_FORMAT_RGBA8 ||
           !gl_has_features(device, GL_HAS_SUB_IMAGES);
}

/* On failure, sets `job->error` and returns false. */
static bool bind_read_framebuffer(txf_job *job, txf_image *image)
{
    bool has_read_target = gl_has_features((gl_device *)job->device, GL_HAS_READ_FRAMEBUFFER);
    GLenum target = has_read_target ? GL_READ_FRAMEBUFFER : GL_FRAMEBUFFER;
    return txf_gl_image_bind_framebuffer((gl_image *)image, target, &job->error) == TXF_OK;
}

static void download_slice(const gl_device *device, const gl_image *image,
                           const transfer_slice *slice)
{
    const gl_functions *gl = &device->gl;
    const gl_format *format = &slice->format;
    if (needs_framebuffer(device, &image->base))
        gl->ReadPixels(slice->x, slice->y, slice->width, slice->height, format->pixel_format,
                       format->pixel_type, slice->data);
    else if (is_compressed(image))
        gl->GetCompressedTextureSubImage(image->texture, image->level, slice->x, slice->y,
                                         image->layer, slice->width, slice->height, 1,
                                         MAX_BYTES_PER_CALL, slice->data);
    else
        gl->GetTextureSubImage(image->texture, image->level, slice->x, slice->y, image->layer,
                               slice->width, slice->height, 1, format->pixel_format,
                               format->pixel_type, MAX_BYTES_PER_CALL, slice->data);
}

static void upload_slice(const gl_device *device, const gl_image *image,
                         const transfer_slice *slice)
{
    const gl_functions *gl = &device->gl;
    const gl_format *format = &slice->format;
    bool is_array = image->target == GL_TEXTURE_2D_ARRAY;
    GLenum target = gl_image_get_face_target(image);
    if (is_compressed(image) && is_array)
        gl->CompressedTexSubImage3D(target, image->level, slice->x, slice->y, image->layer,
                                    slice->width, slice->height, 1, image->internal_format,
                                    slice->unpadded_size, slice->data);
    else if (is_compressed(image))
        gl->CompressedTexSubImage2D(target, image->level, slice->x, slice->y, slice->width,
                                    slice->height, image->internal_format, slice->unpadded_size,
                                    slice->data);
    else if (is_array)
        gl->TexSubImage3D(target, image->level, slice->x, slice->y, image->layer, slice->width,
                          slice->height, 1, format->pixel_format, format->pixel_type, slice->data);
    else
        gl->TexSubImage2D(target, image->level, slice->x, slice->y, slice->width, slice->height,
                          format->pixel_format, format->pixel_type, slice->data);
}

void txf_gl_download(txf_job *job, const txf_transfer *transfer)
{
    static const transfer_direction pack = {
        GL_PIXEL_PACK_BUFFER,           GL_PACK_ROW_LENGTH,
        GL_PACK_COMPRESSED_BLOCK_WIDTH, GL_PACK_COMPRESSED_BLOCK_HEIGHT,
        GL_PACK_COMPRESSED_BLOCK_SIZE,  download_slice};
    const gl_device *device = (gl_device *)job->device;
    txf_gl_job_insert_barrier(job);
    if (!needs_framebuffer(device, transfer->image) || bind_read_framebuffer(job, transfer->image))
        transfer_rows(device, transfer, &pack);
}

void txf_gl_upload(txf_job *job, const txf_transfer *transfer)
{
    static const transfer_direction unpack = {
        GL_PIXEL_UNPACK_BUFFER,           GL_UNPACK_ROW_LENGTH,
        GL_UNPACK_COMPRESSED_BLOCK_WIDTH, GL_UNPACK_COMPRESSED_BLOCK_HEIGHT,
        GL_UNPACK_COMPRESSED_BLOCK_SIZE,  upload_slice};
    const gl_device *device = (gl_device *)job->device;
    const gl_image *image = (gl_image *)transfer->image;
    txf_gl_job_insert_barrier(job);
    device->gl.BindTexture(image->target, image->texture);
    transfer_rows(device, transfer, &unpack);
}

static void copy_directly(const gl_functions *gl, const gl_image *to, GLint x, GLint y,
                          const gl_image *from, txf_rect rect)
{
    gl_sampler_state from_state = GL_COMPLETE_SAMPLER_STATE;
    gl_sampler_state to_state = GL_COMPLETE_SAMPLER_STATE;
    txf_gl_image_swap_sampler_state(from, &from_state);
    txf_gl_image_swap_sampler_state(to, &to_state);
    gl->CopyImageSubData(from->texture, from->target, from->level, (GLint)rect.x, (GLint)rect.y,
                         from->layer, to->texture, to->target, to->level, x, y, to->layer,
                         (GLsizei)rect.width, (GLsizei)rect.height, 1);
    txf_gl_image_swap_sampler_state(to, &to_state);
    txf_gl_image_swap_sampler_state(from, &from_state);
}

static void copy_from_framebuffer(const gl_functions *gl, const gl_image *to, GLint x, GLint y,
                                  txf_rect rect)
{
    gl->BindTexture(to->target, to->texture);
    if (to->target == GL_TEXTURE_2D_ARRAY)
        gl->CopyTexSubImage3D(to->target, to->level, x, y, to->layer, (GLint)rect.x, (GLint)rect.y,
                              (GLsizei)rect.width, (GLsizei)rect.height);
    else
        gl->CopyTexSubImage2D(gl_image_get_face_target(to), to->level, x, y, (GLint)rect.x,
                              (GLint)rect.y, (GLsizei)rect.width, (GLsizei)rect.height);
}

static void copy_through_buffer(txf_job *job, txf_transfer to, txf_transfer from)
{
    const gl_functions *gl = &((gl_device *)job->device)->gl;
    txf_format format = from.image->desc.format;
    gl_buffer buffer = {};
    to.buffer = from.buffer = &buffer.base;
    to.pitch = from.pitch = txf_format_get_row_bytes(format, from.rect.width);
    size_t size = from.pitch * txf_format_to_blocks(format, from.rect).height;
    gl->GenBuffers(1, &buffer.name);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, buffer.name);
    gl->BufferData(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)size, nullptr, GL_STREAM_COPY);
    txf_gl_download(job, &from);
    txf_gl_upload(job, &to);
    gl->DeleteBuffers(1, &buffer.name);
}

void txf_gl_blit(txf_job *job, txf_image *to, uint32_t x, uint32_t y, txf_image *from,
                 txf_rect rect)
{
    const gl_device *device = (gl_device *)job->device;
    const gl_image *destination = (gl_image *)to;
    const gl_image *source = (gl_image *)from;
    txf_gl_job_insert_barrier(job);
    /* GL cannot copy between DXT1 with and without alpha, although the blocks are identical. */
    if (is_compressed(source) && destination->internal_format != source->internal_format)
        copy_through_buffer(job,
                            (txf_transfer){.image = to, .rect = {x, y, rect.width, rect.height}},
                            (txf_transfer){.image = from, .rect = rect});
    else if (!needs_framebuffer(device, from))
        copy_directly(&device->gl, destination, (GLint)x, (GLint)y, source, rect);
    else if (bind_read_framebuffer(job, from))
        copy_from_framebuffer(&device->gl, destination, (GLint)x, (GLint)y, rect);
}

void txf_gl_clear(txf_job *job, txf_buffer_range range)
{
    const gl_functions *gl = &((gl_device *)job->device)->gl;
    const gl_buffer *buffer = (gl_buffer *)range.buffer;
    txf_gl_job_insert_barrier(job);
    gl->BindBuffer(GL_SHADER_STORAGE_BUFFER, buffer->name);
    gl->ClearBufferSubData(GL_SHADER_STORAGE_BUFFER, GL_R32UI,
                           (GLintptr)(buffer->offset + range.offset), (GLsizeiptr)range.size,
                           GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
}

void txf_gl_acquire_buffer(txf_job *job, txf_buffer *base, bool wait)
{
    const gl_functions *gl = &((gl_device *)job->device)->gl;
    const gl_buffer *buffer = (gl_buffer *)base;
    if (wait)
        gl->WaitSemaphoreEXT(buffer->semaphore, 1, &buffer->name, 0, nullptr, nullptr);
}

void txf_gl_release_buffer(txf_job *job, txf_buffer *base, bool signal)
{
    const gl_functions *gl = &((gl_device *)job->device)->gl;
    const gl_buffer *buffer = (gl_buffer *)base;
    txf_gl_job_insert_barrier(job);
    if (signal)
        gl->SignalSemaphoreEXT(buffer->semaphore, 1, &buffer->name, 0, nullptr, nullptr);
}
