/* The fake's implementation of the CUDA runtime API, and of backends/cuda/runtime/runtime.h. */
#include "fakes/cuda/fake_cuda.h"

#include "backends/cpu/kernels.h"
#include "backends/cuda/runtime/runtime.h"
#include "format/copy_rows.h"
#include "support/fault_injection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The parameters keep their names, to document CUDA's signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter): CUDA sets the signatures */

constexpr int MAX_ALLOCATION_COUNT = 4096;
/* The owner of an address is a GPU's ordinal, or one of these. */
constexpr int OWNER_PINNED_HOST = -1;
constexpr int OWNER_NONE = -2;

typedef struct allocation {
    uint8_t *start;
    size_t size;
    int owner;
} allocation;

struct cudaArray {
    struct cudaChannelFormatDesc channels;
    struct cudaExtent extent;
    size_t element_bytes;
    uint8_t *bytes;
};

fake_cuda_state fake_cuda = {.driver_version = CUDART_VERSION};
static allocation allocations[MAX_ALLOCATION_COUNT];
static int allocation_count;
static pthread_mutex_t allocations_mutex = PTHREAD_MUTEX_INITIALIZER;
static thread_local int current_gpu;
static thread_local cudaError_t last_error;
/* Only the addresses are used, as handles. */
static int contexts[FAKE_GPU_COUNT];

static cudaError_t set_last_error(cudaError_t status)
{
    return last_error = status;
}

#define RETURN_IF_FAULT_INJECTED                                                                   \
    if (SHOULD_INJECT(FAULT_OUT_OF_MEMORY))                                                        \
    return set_last_error(cudaErrorMemoryAllocation)

int get_fake_allocation_count(void)
{
    return allocation_count;
}

static cudaError_t add_allocation(void *start, size_t size, int owner)
{
    pthread_mutex_lock(&allocations_mutex);
    if (allocation_count == MAX_ALLOCATION_COUNT)
        abort();
    allocations[allocation_count++] = (allocation){start, size, owner};
    pthread_mutex_unlock(&allocations_mutex);
    return cudaSuccess;
}

/* Returns the owner of the allocation that contains `address`, and removes that allocation from
 * the table if `should_remove` is set. Aborts if `size` bytes from `address` overrun it. */
static int find_owner(const void *address, size_t size, bool should_remove)
{
    int owner = OWNER_NONE;
    pthread_mutex_lock(&allocations_mutex);
    for (int i = 0; i < allocation_count && owner == OWNER_NONE; i++) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)allocations[i].start;
        if (offset >= allocations[i].size)
            continue;
        if (size > allocations[i].size - offset)
            abort();
        owner = allocations[i].owner;
        if (should_remove)
            allocations[i] = allocations[--allocation_count];
    }
    pthread_mutex_unlock(&allocations_mutex);
    return owner;
}

static bool is_inaccessible(int owner)
{
    return owner >= 0 && owner != current_gpu &&
           !fake_cuda.is_peer_access_enabled[current_gpu][owner];
}

void *txf_cuda_save_context(void)
{
    return &contexts[current_gpu];
}

void txf_cuda_restore_context(void *context)
{
    current_gpu = (int)((int *)context - contexts);
}

cudaError_t txf_cuda_launch(int kernel, const txf_launch *launch, uint32_t groups_x,
                            uint32_t groups_y, cudaStream_t stream)
{
    RETURN_IF_FAULT_INJECTED;
    int owner = find_owner(launch->payload, 1, false);
    if (owner == OWNER_NONE || is_inaccessible(owner) ||
        find_owner(launch->pixels, 1, false) != current_gpu)
        return set_last_error(cudaErrorIllegalAddress);
    txf_cpu_run_kernel((txf_kernel)kernel, launch, groups_x, groups_y);
    if (owner >= 0 && fake_cuda.corrupts_peer_reads[current_gpu][owner])
        launch->pixels[0] ^= 0x10;
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t status = last_error;
    last_error = cudaSuccess;
    return status;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorIllegalAddress ? "an illegal memory access" : "fake CUDA error";
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = fake_cuda.driver_version;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = FAKE_GPU_COUNT;
    return fake_cuda.driver_version < CUDART_VERSION ? set_last_error(cudaErrorInsufficientDriver)
                                                     : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    *properties = (struct cudaDeviceProp){.name = "fake GPU", .major = 9, .pciBusID = device};
    snprintf(properties->uuid.bytes, sizeof properties->uuid.bytes, "fake GPU %c", 'A' + device);
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    current_gpu = device;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current_gpu;
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer)
{
    *can_access = !fake_cuda.is_peer_access_denied[device][peer];
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    if (fake_cuda.is_peer_access_enabled[current_gpu][peer])
        return set_last_error(cudaErrorPeerAccessAlreadyEnabled);
    fake_cuda.is_peer_access_enabled[current_gpu][peer] =
        !fake_cuda.is_peer_access_denied[current_gpu][peer];
    return fake_cuda.is_peer_access_enabled[current_gpu][peer]
               ? cudaSuccess
               : set_last_error(cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaMalloc(void **address, size_t size)
{
    *address = malloc(size);
    return *address ? add_allocation(*address, size, current_gpu)
                    : set_last_error(cudaErrorMemoryAllocation);
}

cudaError_t cudaMallocPitch(void **address, size_t *pitch, size_t width, size_t height)
{
    *pitch = (width + 511) / 512 * 512;
    return cudaMalloc(address, *pitch * height);
}

cudaError_t cudaFree(void *address)
{
    if (address && find_owner(address, 1, true) < 0)
        abort();
    free(address);
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *address, size_t size, unsigned flags)
{
    RETURN_IF_FAULT_INJECTED;
    return find_owner(address, 1, false) == OWNER_NONE
               ? add_allocation(address, size, OWNER_PINNED_HOST)
               : set_last_error(cudaErrorHostMemoryAlreadyRegistered);
}

cudaError_t cudaHostUnregister(void *address)
{
    if (find_owner(address, 1, true) != OWNER_PINNED_HOST)
        abort();
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **address, void *host, unsigned flags)
{
    RETURN_IF_FAULT_INJECTED;
    *address = host;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *address)
{
    int owner = find_owner(address, 1, false);
    *attributes = (struct cudaPointerAttributes){.type = owner < 0 ? cudaMemoryTypeUnregistered
                                                                   : cudaMemoryTypeDevice,
                                                 .device = owner,
                                                 .devicePointer = (void *)address};
    return cudaSuccess;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *handle, const struct cudaChannelFormatDesc *channels,
                              struct cudaExtent extent, unsigned flags)
{
    size_t element_bytes = (size_t)(channels->x + channels->y + channels->z + channels->w) / 8;
    *handle = malloc(sizeof **handle);
    if (!*handle)
        abort();
    **handle =
        (struct cudaArray){*channels, extent, element_bytes,
                           calloc(extent.width * extent.height * extent.depth, element_bytes)};
    return cudaSuccess;
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
    free(array->bytes);
    free(array);
    return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *channels, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array)
{
    *channels = array->channels;
    *extent = array->extent;
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    RETURN_IF_FAULT_INJECTED;
    int source_owner = find_owner(from, from_pitch * (height - 1) + width, false);
    if (width > to_pitch || width > from_pitch || is_inaccessible(source_owner) ||
        is_inaccessible(find_owner(to, to_pitch * (height - 1) + width, false)))
        return set_last_error(cudaErrorInvalidValue);
    txf_copy_rows(to, to_pitch, from, from_pitch, width, height, 0);
    if (source_owner >= 0 && fake_cuda.corrupts_peer_reads[current_gpu][source_owner])
        ((uint8_t *)to)[height / 2 * to_pitch + width / 2] ^= 0x10;
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

static struct cudaPitchedPtr get_pitched_pointer(cudaArray_t array, struct cudaPos position,
                                                 struct cudaPitchedPtr linear_memory)
{
    if (!array)
        return linear_memory;
    size_t pitch = array->extent.width * array->element_bytes;
    return (struct cudaPitchedPtr){.ptr = array->bytes +
                                          (position.z * array->extent.height + position.y) * pitch +
                                          position.x * array->element_bytes,
                                   .pitch = pitch};
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *params, cudaStream_t stream)
{
    struct cudaPitchedPtr to =
        get_pitched_pointer(params->dstArray, params->dstPos, params->dstPtr);
    struct cudaPitchedPtr from =
        get_pitched_pointer(params->srcArray, params->srcPos, params->srcPtr);
    cudaArray_t array = params->srcArray ? params->srcArray : params->dstArray;
    return cudaMemcpy2DAsync(to.ptr, to.pitch, from.ptr, from.pitch,
                             params->extent.width * (array ? array->element_bytes : 1),
                             params->extent.height, params->kind, stream);
}

cudaError_t cudaMemsetAsync(void *address, int value, size_t size, cudaStream_t stream)
{
    RETURN_IF_FAULT_INJECTED;
    memset(address, value, size);
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return fake_cuda.has_faulted || SHOULD_INJECT(FAULT_DEVICE_LOST)
               ? set_last_error(cudaErrorIllegalAddress)
               : cudaSuccess;
}

/* Streams and events have no state, because no work is ever pending. */
#define DEFINE_STUB(status, name, ...)                                                             \
    cudaError_t name(__VA_ARGS__)                                                                  \
    {                                                                                              \
        return status;                                                                             \
    }
DEFINE_STUB((*handle = (void *)contexts, cudaSuccess), cudaStreamCreateWithFlags,
            cudaStream_t *handle, unsigned flags)
DEFINE_STUB((*handle = (void *)contexts, cudaSuccess), cudaEventCreateWithFlags,
            cudaEvent_t *handle, unsigned flags)
DEFINE_STUB(cudaSuccess, cudaStreamDestroy, cudaStream_t stream)
DEFINE_STUB(cudaSuccess, cudaStreamSynchronize, cudaStream_t stream)
DEFINE_STUB(cudaSuccess, cudaEventRecord, cudaEvent_t event, cudaStream_t stream)
DEFINE_STUB(cudaSuccess, cudaEventDestroy, cudaEvent_t event)

/* The fake GPUs have no other API to share memory or semaphores with. */
#define DEFINE_UNSUPPORTED(...) DEFINE_STUB(set_last_error(cudaErrorNotSupported), __VA_ARGS__)
DEFINE_UNSUPPORTED(cudaHostAlloc, void **address, size_t size, unsigned flags)
DEFINE_UNSUPPORTED(cudaFreeHost, void *address)
DEFINE_UNSUPPORTED(cudaImportExternalMemory, cudaExternalMemory_t *handle,
                   const struct cudaExternalMemoryHandleDesc *desc)
DEFINE_UNSUPPORTED(cudaExternalMemoryGetMappedBuffer, void **address, cudaExternalMemory_t memory,
                   const struct cudaExternalMemoryBufferDesc *desc)
DEFINE_UNSUPPORTED(cudaDestroyExternalMemory, cudaExternalMemory_t memory)
DEFINE_UNSUPPORTED(cudaImportExternalSemaphore, cudaExternalSemaphore_t *handle,
                   const struct cudaExternalSemaphoreHandleDesc *desc)
DEFINE_UNSUPPORTED(cudaDestroyExternalSemaphore, cudaExternalSemaphore_t semaphore)
DEFINE_UNSUPPORTED(cudaWaitExternalSemaphoresAsync, const cudaExternalSemaphore_t *semaphores,
                   const struct cudaExternalSemaphoreWaitParams *params, unsigned count,
                   cudaStream_t stream)
DEFINE_UNSUPPORTED(cudaSignalExternalSemaphoresAsync, const cudaExternalSemaphore_t *semaphores,
                   const struct cudaExternalSemaphoreSignalParams *params, unsigned count,
                   cudaStream_t stream)
DEFINE_UNSUPPORTED(cudaGraphicsGLRegisterBuffer, struct cudaGraphicsResource **handle,
                   unsigned buffer, unsigned flags)
DEFINE_UNSUPPORTED(cudaGraphicsUnregisterResource, cudaGraphicsResource_t resource)
DEFINE_UNSUPPORTED(cudaGraphicsMapResources, int count, cudaGraphicsResource_t *resources,
                   cudaStream_t stream)
DEFINE_UNSUPPORTED(cudaGraphicsUnmapResources, int count, cudaGraphicsResource_t *resources,
                   cudaStream_t stream)
DEFINE_UNSUPPORTED(cudaGraphicsResourceGetMappedPointer, void **address, size_t *size,
                   cudaGraphicsResource_t resource)
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
