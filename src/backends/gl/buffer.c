/* The GL error queue belongs to the application, so failure is detected by querying the object. */
#include "backends/gl/buffer.h"

/* Returns a persistent, coherent mapping of `size` new bytes of host memory, or null. */
static void *allocate_mapped_storage(const gl_device *device, GLuint name, size_t size)
{
    constexpr GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    device->gl.BindBuffer(GL_PIXEL_PACK_BUFFER, name);
    device->gl.BufferStorage(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)size, nullptr,
                             access | GL_CLIENT_STORAGE_BIT);
    return device->gl.MapBufferRange(GL_PIXEL_PACK_BUFFER, 0, (GLsizeiptr)size, access);
}

static bool init_mapped_storage(const gl_device *device, gl_buffer *buffer)
{
    /* The extra page lets the contents start on a page boundary, so other drivers can import it. */
    uint8_t *mapping =
        allocate_mapped_storage(device, buffer->name, buffer->base.size + TXF_BINDING_ALIGNMENT);
    if (!mapping)
        return false;
    GLint alignment = 1;
    device->gl.GetIntegerv(GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT, &alignment);
    size_t padding = -(uintptr_t)mapping % TXF_BINDING_ALIGNMENT;
    buffer->offset = padding % (size_t)alignment == 0 ? padding : 0;
    buffer->base.host_address = mapping + buffer->offset;
    return true;
}

/* `buffer` must be bound to GL_PIXEL_PACK_BUFFER. GL takes ownership of the descriptors. */
static void import_external_handle(const gl_functions *gl, gl_buffer *buffer)
{
    txf_external_handle *handle = &buffer->base.handle;
    gl->CreateMemoryObjectsEXT(1, &buffer->memory);
    gl->ImportMemoryFdEXT(buffer->memory, handle->allocation_size, GL_HANDLE_TYPE_OPAQUE_FD_EXT,
                          handle->fd);
    handle->fd = TXF_NO_FD;
    gl->BufferStorageMemEXT(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)buffer->base.size, buffer->memory, 0);
    if (!buffer->base.has_semaphore)
        return;
    gl->GenSemaphoresEXT(1, &buffer->semaphore);
    gl->ImportSemaphoreFdEXT(buffer->semaphore, GL_HANDLE_TYPE_OPAQUE_FD_EXT, handle->semaphore_fd);
    handle->semaphore_fd = TXF_NO_FD;
}

static bool init_unmapped_storage(const gl_device *device, gl_buffer *buffer)
{
    const gl_functions *gl = &device->gl;
    GLsizeiptr size = (GLsizeiptr)buffer->base.size;
    if (buffer->base.type == TXF_BUFFER_IMPORTED) {
        gl->BindBuffer(GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD, buffer->name);
        gl->BufferData(GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD, size, buffer->base.host_address,
                       GL_STREAM_COPY);
        gl->BindBuffer(GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD, 0);
    }
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, buffer->name);
    if (buffer->base.type == TXF_BUFFER_LOCAL)
        gl->BufferStorage(GL_PIXEL_PACK_BUFFER, size, nullptr, 0);
    if (buffer->base.type == TXF_BUFFER_EXTERNAL)
        import_external_handle(gl, buffer);
    GLint64 allocated_size = 0;
    gl->GetBufferParameteri64v(GL_PIXEL_PACK_BUFFER, GL_BUFFER_SIZE, &allocated_size);
    return allocated_size == size;
}

txf_result txf_gl_buffer_create(txf_buffer *base, txf_error *error)
{
    gl_buffer *buffer = (gl_buffer *)base;
    const gl_device *device = (gl_device *)base->object.device;
    if (base->type == TXF_BUFFER_IMPORTED && !device->base.caps.has_compute)
        return TXF_OK; /* Transfers use the memory's address, and need no buffer object. */
    device->gl.GenBuffers(1, &buffer->name);
    if (base->type == TXF_BUFFER_LOCAL) {
        base->handle.type = TXF_HANDLE_OBJECT_NAME;
        base->handle.object_name = buffer->name;
    }
    bool has_storage = base->type == TXF_BUFFER_MAPPED ? init_mapped_storage(device, buffer)
                                                       : init_unmapped_storage(device, buffer);
    if (!has_storage)
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "%s failed to allocate a buffer of %zu bytes",
                        device->base.info.name, base->size);
    return TXF_OK;
}

void txf_gl_buffer_destroy(txf_buffer *base)
{
    const gl_buffer *buffer = (gl_buffer *)base;
    const gl_device *device = (gl_device *)base->object.device;
    if (!device->is_in_task || !buffer->name)
        return;
    device->gl.DeleteBuffers(1, &buffer->name);
    if (buffer->memory)
        device->gl.DeleteMemoryObjectsEXT(1, &buffer->memory);
    if (buffer->semaphore)
        device->gl.DeleteSemaphoresEXT(1, &buffer->semaphore);
}
