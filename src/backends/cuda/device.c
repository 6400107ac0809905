#include "backends/cuda/device.h"

#include "gpu/vendor.h"
#include "util/arithmetic.h"

#include <stdio.h>
#include <string.h>

/* This is Turing, as major * 10 + minor. */
constexpr int MIN_COMPUTE_CAPABILITY = 75;

static txf_result count_gpus(int *count, txf_error *error)
{
    int driver_version = 0;
    cudaDriverGetVersion(&driver_version);
    cudaError_t status = cudaGetDeviceCount(count);
    cudaGetLastError();
    if (driver_version == 0)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "no NVIDIA driver is installed");
    if (status == cudaErrorInsufficientDriver)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND,
                        "the NVIDIA driver is too old: it has CUDA %d.%d, and this build needs %d",
                        driver_version / 1000, driver_version % 1000 / 10, CUDART_VERSION / 1000);
    if (status != cudaSuccess || *count == 0)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "CUDA found no GPU: %s",
                        cudaGetErrorString(status));
    return TXF_OK;
}

static txf_result describe_device(int ordinal, txf_device_info *info, txf_error *error)
{
    struct cudaDeviceProp properties;
    int driver_version = 0;
    CUDA_TRY(cudaGetDeviceProperties, &properties, ordinal);
    CUDA_TRY(cudaDriverGetVersion, &driver_version);
    info->api = TXF_API_CUDA;
    info->max_size = TXF_MAX_SIZE;
    info->formats = TXF_ALL_FORMATS;
    info->memory_total = properties.totalGlobalMem;
    memcpy(info->uuid, properties.uuid.bytes, sizeof info->uuid);
    txf_set_vendor(info, "NVIDIA");
    snprintf(info->model, sizeof info->model, "%.127s", properties.name);
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d, compute capability %d.%d",
             driver_version / 1000, driver_version % 1000 / 10, properties.major, properties.minor);
    snprintf(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x.0",
             (uint16_t)properties.pciDomainID, (uint8_t)properties.pciBusID,
             (uint8_t)properties.pciDeviceID);
    if (10 * properties.major + properties.minor < MIN_COMPUTE_CAPABILITY)
        snprintf(info->problem, sizeof info->problem,
                 "%.127s has compute capability %d.%d, and texferry needs 7.5", properties.name,
                 properties.major, properties.minor);
    return TXF_OK;
}

txf_result txf_cuda_list_devices(txf_device_info *devices, size_t capacity, size_t *count,
                                 txf_error *error)
{
    int gpu_count = 0;
    TXF_TRY(count_gpus(&gpu_count, error));
    *count = (size_t)gpu_count;
    for (size_t i = 0; i < TXF_MIN(*count, capacity); i++)
        TXF_TRY(describe_device((int)i, &devices[i], error));
    return TXF_OK;
}

txf_result txf_cuda_init_device(cuda_device *device, txf_error *error)
{
    txf_device *base = &device->base;
    int gpu_count = 0;
    TXF_TRY(count_gpus(&gpu_count, error));
    if (device->context.device < 0 || device->context.device >= gpu_count)
        return TXF_FAIL(error, TXF_ERROR_NOT_FOUND, "there is no cuda:%d", device->context.device);
    TXF_TRY(describe_device(device->context.device, &base->info, error));
    if (base->info.problem[0])
        return TXF_FAIL(error, TXF_ERROR_UNSUPPORTED, "%s", base->info.problem);
    txf_device_set_caps(base, &(txf_caps){.has_host_import = true,
                                          .has_compute = true,
                                          .has_async_completion = true,
                                          .can_wait_on_any_thread = true,
                                          .has_external_memory = true,
                                          .has_external_semaphores = true,
                                          .has_peer_api = true});
    txf_mutex_init(&device->task_mutex);
    device->is_initialized = true;
    return TXF_OK;
}

static txf_result create_stream(void *user, txf_error *error)
{
    cuda_device *device = user;
    cudaStream_t stream = nullptr;
    CUDA_TRY(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
    device->context.stream = stream;
    device->owns_stream = true;
    return TXF_OK;
}

txf_result txf_cuda_open_device(txf_device *base, size_t index, txf_error *error)
{
    cuda_device *device = (cuda_device *)base;
    device->context.device = (int)index;
    TXF_TRY(txf_cuda_init_device(device, error));
    return txf_cuda_run_in_context(device->context.device, create_stream, device, error);
}

static txf_result destroy_stream(void *stream, txf_error *error)
{
    return CUDA_CALL(error, cudaStreamDestroy, stream);
}

void txf_cuda_close_device(txf_device *base)
{
    cuda_device *device = (cuda_device *)base;
    if (device->owns_stream)
        txf_cuda_run_in_context(device->context.device, destroy_stream, device->context.stream,
                                nullptr);
    if (device->is_initialized)
        txf_mutex_destroy(&device->task_mutex);
}
