#include "gpu/buffer.h"

#include "gpu/backend.h"
#include "os/memory.h"
#include "util/arithmetic.h"

#include <stdlib.h>

static const txf_external_handle no_handle = {.fd = TXF_NO_FD, .semaphore_fd = TXF_NO_FD};

static void close_handle(const txf_external_handle *handle)
{
    txf_fd_close(handle->fd);
    txf_fd_close(handle->semaphore_fd);
}

static void destroy_device_buffer(txf_object *object)
{
    txf_buffer *buffer = (txf_buffer *)object;
    if (buffer->unpin)
        buffer->unpin(buffer);
    object->device->backend->buffer_destroy(buffer);
    close_handle(&buffer->handle);
    txf_buffer_release(&buffer->origin);
    free(buffer);
}

/* A successful import takes ownership of its descriptors. A failed duplication is checked here,
 * because some drivers accept an invalid descriptor. */
static txf_result duplicate_origin_handle(txf_buffer *buffer, txf_error *error)
{
    txf_external_handle *handle = &buffer->handle;
    *handle = buffer->origin->handle;
    handle->fd = txf_fd_duplicate(handle->fd);
    handle->semaphore_fd =
        buffer->has_semaphore ? txf_fd_duplicate(handle->semaphore_fd) : TXF_NO_FD;
    if (handle->fd == TXF_NO_FD || (buffer->has_semaphore && handle->semaphore_fd == TXF_NO_FD))
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY,
                        "cannot duplicate the file descriptor of shared GPU memory");
    return TXF_OK;
}

static txf_result create_device_buffer(txf_device *device, txf_buffer_type type, size_t size,
                                       txf_buffer *origin, txf_buffer **out_buffer,
                                       txf_error *error)
{
    txf_buffer *buffer = calloc(1, device->backend->buffer_size);
    if (!buffer)
        return TXF_OUT_OF_MEMORY(error);
    buffer->object = (txf_object){.device = device, .destroy = destroy_device_buffer};
    buffer->reference_count = 1;
    buffer->type = type;
    buffer->size = TXF_ROUND_UP(size, TXF_PAGE_ALIGNMENT);
    buffer->origin = origin ? txf_buffer_retain(origin) : nullptr;
    buffer->host_address = origin ? origin->host_address : nullptr;
    buffer->handle = no_handle;
    buffer->has_semaphore = device->caps.has_external_semaphores &&
                            (origin ? origin->has_semaphore : type == TXF_BUFFER_EXPORTED);
    txf_result result =
        origin && type == TXF_BUFFER_EXTERNAL ? duplicate_origin_handle(buffer, error) : TXF_OK;
    if (result == TXF_OK)
        result = device->backend->buffer_create(buffer, error);
    if (result != TXF_OK) {
        destroy_device_buffer(&buffer->object);
        return result;
    }
    if (type == TXF_BUFFER_EXTERNAL) /* The imported descriptors keep the memory alive. */
        txf_buffer_release(&buffer->origin);
    txf_device_retain(device);
    *out_buffer = buffer;
    return TXF_OK;
}

txf_result txf_buffer_create(txf_device *device, txf_buffer_type type, size_t size,
                             txf_buffer **buffer, txf_error *error)
{
    return create_device_buffer(device, type, size, nullptr, buffer, error);
}

static void set_read_only(txf_buffer *memory, bool is_read_only)
{
    if (txf_protect_memory(memory->host_address, memory->size, !is_read_only))
        memory->is_read_only = is_read_only;
}

txf_result txf_buffer_import(txf_device *device, txf_buffer_type type, txf_buffer *origin,
                             txf_buffer **buffer, txf_error *error)
{
    /* A hardware driver pins the pages for writing, even if its GPU only reads them. */
    bool needs_write_access = origin->is_read_only && !device->info.software;
    if (needs_write_access)
        set_read_only(origin, false);
    txf_result result = create_device_buffer(device, type, origin->size, origin, buffer, error);
    if (needs_write_access && result != TXF_OK)
        set_read_only(origin, true);
    return result;
}

txf_result txf_buffer_reserve(txf_device *device, size_t size, txf_buffer **buffer,
                              txf_error *error)
{
    if (*buffer && (*buffer)->size >= size)
        return TXF_OK;
    txf_buffer_release(buffer);
    return txf_buffer_create(device, TXF_BUFFER_LOCAL, size, buffer, error);
}

/* Takes ownership of the mapping and of `fd`, even on failure. */
static txf_result wrap_host_memory(void *address, size_t size, int fd, txf_buffer **out_memory,
                                   txf_error *error)
{
    txf_buffer *memory = calloc(1, sizeof *memory);
    if (!memory) {
        txf_unmap_memory(address, size);
        txf_fd_close(fd);
        return TXF_OUT_OF_MEMORY(error);
    }
    *memory = (txf_buffer){.reference_count = 1,
                           .type = TXF_BUFFER_MAPPED,
                           .size = size,
                           .host_address = address,
                           .handle = no_handle};
    memory->handle.type = fd == TXF_NO_FD ? TXF_HANDLE_NONE : TXF_HANDLE_SHARED_MEMORY;
    memory->handle.fd = fd;
    *out_memory = memory;
    return TXF_OK;
}

txf_result txf_host_memory_create(size_t size, bool is_shared, txf_buffer **memory,
                                  txf_error *error)
{
    size = TXF_ROUND_UP(size, TXF_PAGE_ALIGNMENT);
    int fd = TXF_NO_FD;
    void *address = is_shared ? txf_map_shared_memory(size, &fd) : txf_map_private_memory(size);
    if (!address)
        return TXF_FAIL(error, TXF_ERROR_NO_MEMORY, "failed to allocate %zu bytes of host memory%s",
                        size, is_shared ? ", or a file descriptor for it" : "");
    return wrap_host_memory(address, size, fd, memory, error);
}

#if TXF_HAS_FD_SHARING
txf_result txf_host_memory_map_fd(int fd, size_t size, bool is_writable, txf_buffer **memory,
                                  txf_error *error)
{
    size_t mapped_size = size;
    void *address = txf_map_memory_fd(fd, &mapped_size, is_writable);
    if (!address)
        return TXF_FAIL(error, TXF_ERROR_DRIVER,
                        "cannot map another process's memory: it must be sealed against shrinking "
                        "and hold at least %zu bytes",
                        size);
    TXF_TRY(wrap_host_memory(address, mapped_size, TXF_NO_FD, memory, error));
    (*memory)->is_read_only = !is_writable;
    return TXF_OK;
}
#endif

txf_buffer *txf_buffer_retain(txf_buffer *buffer)
{
    buffer->reference_count++;
    return buffer;
}

void txf_buffer_release(txf_buffer **reference)
{
    txf_buffer *buffer = *reference;
    *reference = nullptr;
    if (!buffer || --buffer->reference_count > 0)
        return;
    if (buffer->object.device) {
        txf_object_discard(&buffer->object);
        return;
    }
    if (buffer->unpin)
        buffer->unpin(buffer);
    txf_unmap_memory(buffer->host_address, buffer->size);
    close_handle(&buffer->handle);
    free(buffer);
}
