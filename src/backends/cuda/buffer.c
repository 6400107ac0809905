#include "backends/cuda/buffer.h"

static txf_result unregister_host_memory(void *address, txf_error *error)
{
    return CUDA_CALL(error, cudaHostUnregister, address);
}

static void unpin_memory(txf_buffer *memory)
{
    txf_cuda_run_in_context(memory->pin_owner, unregister_host_memory, memory->host_address,
                            nullptr);
}

static int get_ordinal(const txf_buffer *buffer)
{
    return ((cuda_device *)buffer->object.device)->context.device;
}

/* A process can register a range only once, so the registration lasts as long as the memory. */
static txf_result import_host_memory(txf_buffer *buffer, void **address, txf_error *error)
{
    txf_buffer *memory = buffer->origin;
    if (!memory->unpin) {
        CUDA_TRY(cudaHostRegister, memory->host_address, memory->size,
                 cudaHostRegisterPortable | cudaHostRegisterMapped);
        memory->unpin = unpin_memory;
        memory->pin_owner = get_ordinal(buffer);
    }
    return CUDA_CALL(error, cudaHostGetDevicePointer, address, memory->host_address, 0);
}

static txf_result import_external_memory(cuda_buffer *buffer, void **address, txf_error *error)
{
    txf_external_handle *handle = &buffer->base.handle;
    struct cudaExternalMemoryHandleDesc memory = {.type = cudaExternalMemoryHandleTypeOpaqueFd,
                                                  .handle.fd = handle->fd,
                                                  .size = handle->allocation_size};
    CUDA_TRY(cudaImportExternalMemory, &buffer->memory, &memory);
    handle->fd = TXF_NO_FD;
    struct cudaExternalMemoryBufferDesc range = {.size = buffer->base.size};
    CUDA_TRY(cudaExternalMemoryGetMappedBuffer, address, buffer->memory, &range);
    if (!buffer->base.has_semaphore)
        return TXF_OK;
    struct cudaExternalSemaphoreHandleDesc semaphore = {
        .type = cudaExternalSemaphoreHandleTypeOpaqueFd, .handle.fd = handle->semaphore_fd};
    CUDA_TRY(cudaImportExternalSemaphore, &buffer->semaphore, &semaphore);
    handle->semaphore_fd = TXF_NO_FD;
    return TXF_OK;
}

static txf_result enable_peer_access(int ordinal, int peer_ordinal, txf_error *error)
{
    int can_access = 0;
    if (ordinal == peer_ordinal)
        return TXF_OK;
    CUDA_TRY(cudaDeviceCanAccessPeer, &can_access, ordinal, peer_ordinal);
    if (!can_access)
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "cuda:%d has no peer access to cuda:%d",
                        ordinal, peer_ordinal);
    cudaError_t status = cudaDeviceEnablePeerAccess(peer_ordinal, 0);
    cudaGetLastError();
    return status == cudaErrorPeerAccessAlreadyEnabled
               ? TXF_OK
               : txf_cuda_check_result(status, "cudaDeviceEnablePeerAccess", error);
}

static txf_result acquire_memory(cuda_buffer *buffer, void **address, txf_error *error)
{
    txf_buffer *base = &buffer->base;
    switch (base->type) {
    case TXF_BUFFER_LOCAL:
        return CUDA_CALL(error, cudaMalloc, address, base->size);
    case TXF_BUFFER_MAPPED:
        CUDA_TRY(cudaHostAlloc, address, base->size, cudaHostAllocPortable | cudaHostAllocMapped);
        base->host_address = *address;
        return TXF_OK;
    case TXF_BUFFER_IMPORTED:
        return import_host_memory(base, address, error);
    case TXF_BUFFER_EXTERNAL:
        return import_external_memory(buffer, address, error);
    case TXF_BUFFER_REGISTERED:
        return CUDA_CALL(error, cudaGraphicsGLRegisterBuffer, &buffer->resource,
                         base->origin->handle.object_name, cudaGraphicsRegisterFlagsNone);
    case TXF_BUFFER_PEER:
        *address = base->origin->device_address;
        return enable_peer_access(get_ordinal(base), get_ordinal(base->origin), error);
    default:
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "CUDA cannot export memory");
    }
}

txf_result txf_cuda_buffer_create(txf_buffer *base, txf_error *error)
{
    void *address = nullptr;
    txf_result result = acquire_memory((cuda_buffer *)base, &address, error);
    base->device_address = address;
    return result;
}

void txf_cuda_buffer_destroy(txf_buffer *base)
{
    const cuda_buffer *buffer = (cuda_buffer *)base;
    if (base->type == TXF_BUFFER_LOCAL || base->type == TXF_BUFFER_EXTERNAL)
        cudaFree(base->device_address);
    if (base->type == TXF_BUFFER_MAPPED)
        cudaFreeHost(base->host_address);
    if (buffer->memory)
        cudaDestroyExternalMemory(buffer->memory);
    if (buffer->semaphore)
        cudaDestroyExternalSemaphore(buffer->semaphore);
    if (buffer->resource)
        cudaGraphicsUnregisterResource(buffer->resource);
    cudaGetLastError();
}

static txf_result map_registered_buffer(cuda_buffer *buffer, cudaStream_t stream, txf_error *error)
{
    void *address = nullptr;
    size_t size = 0;
    CUDA_TRY(cudaGraphicsMapResources, 1, &buffer->resource, stream);
    CUDA_TRY(cudaGraphicsResourceGetMappedPointer, &address, &size, buffer->resource);
    buffer->base.device_address = address;
    return TXF_OK;
}

void txf_cuda_acquire_buffer(txf_job *job, txf_buffer *base, bool wait)
{
    cuda_buffer *buffer = (cuda_buffer *)base;
    const struct cudaExternalSemaphoreWaitParams params = {};
    if (buffer->resource)
        map_registered_buffer(buffer, txf_cuda_get_stream(job), &job->error);
    if (wait)
        CUDA_CALL(&job->error, cudaWaitExternalSemaphoresAsync, &buffer->semaphore, &params, 1,
                  txf_cuda_get_stream(job));
}

void txf_cuda_release_buffer(txf_job *job, txf_buffer *base, bool signal)
{
    cuda_buffer *buffer = (cuda_buffer *)base;
    const struct cudaExternalSemaphoreSignalParams params = {};
    if (buffer->resource)
        CUDA_CALL(&job->error, cudaGraphicsUnmapResources, 1, &buffer->resource,
                  txf_cuda_get_stream(job));
    if (signal)
        CUDA_CALL(&job->error, cudaSignalExternalSemaphoresAsync, &buffer->semaphore, &params, 1,
                  txf_cuda_get_stream(job));
}
