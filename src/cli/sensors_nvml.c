/* NVML is installed with NVIDIA's driver but its header is not, so its functions are
 * declared here. */
#include "cli/sensors.h"
#include "os/library.h"
#include "util/error.h"
#include "util/gpu_identity.h"

#ifdef _WIN32
constexpr char NVML_LIBRARY[] = "nvml.dll";
#else
constexpr char NVML_LIBRARY[] = "libnvidia-ml.so.1";
#endif

constexpr int NVML_SUCCESS = 0;
constexpr int NVML_TEMPERATURE_GPU = 0;

/* This has the layout of nvmlMemory_t. */
typedef struct nvml_memory {
    uint64_t total, free, used;
} nvml_memory;

typedef struct nvml_functions {
    int (*nvmlInit_v2)(void);
    int (*nvmlShutdown)(void);
    int (*nvmlDeviceGetHandleByUUID)(const char *uuid, void **device);
    int (*nvmlDeviceGetMemoryInfo)(void *device, nvml_memory *memory);
    int (*nvmlDeviceGetCurrPcieLinkGeneration)(void *device, unsigned *generation);
    int (*nvmlDeviceGetCurrPcieLinkWidth)(void *device, unsigned *lane_count);
    int (*nvmlDeviceGetTemperature)(void *device, int sensor, unsigned *celsius);
} nvml_functions;

static bool load_nvml(nvml_functions *nvml)
{
    void *library = txf_library_load(NVML_LIBRARY);
#define LOAD(name) (nvml->name = (typeof(nvml->name))txf_library_get_function(library, #name))
    return LOAD(nvmlInit_v2) && LOAD(nvmlShutdown) && LOAD(nvmlDeviceGetHandleByUUID) &&
           LOAD(nvmlDeviceGetMemoryInfo) && LOAD(nvmlDeviceGetCurrPcieLinkGeneration) &&
           LOAD(nvmlDeviceGetCurrPcieLinkWidth) && LOAD(nvmlDeviceGetTemperature);
#undef LOAD
}

void read_nvml_sensors(const txf_device_info *gpu, sensor_readings *readings)
{
    nvml_functions nvml;
    if (!txf_has_vendor(gpu, "NVIDIA") || !load_nvml(&nvml) || nvml.nvmlInit_v2() != NVML_SUCCESS)
        return;
    txf_uuid_text uuid = txf_format_uuid(gpu->uuid);
    char nvml_uuid[48] = "";
    txf_append_text(nvml_uuid, sizeof nvml_uuid, "GPU-%.8s-%.4s-%.4s-%.4s-%.12s", uuid.digits,
                    uuid.digits + 8, uuid.digits + 12, uuid.digits + 16, uuid.digits + 20);
    void *device = nullptr;
    if (nvml.nvmlDeviceGetHandleByUUID(nvml_uuid, &device) == NVML_SUCCESS) {
        nvml.nvmlDeviceGetCurrPcieLinkGeneration(device, &readings->pcie_generation);
        nvml.nvmlDeviceGetCurrPcieLinkWidth(device, &readings->pcie_lanes);
        nvml.nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &readings->temperature_c);
        nvml_memory memory;
        if (nvml.nvmlDeviceGetMemoryInfo(device, &memory) == NVML_SUCCESS) {
            readings->memory_total = memory.total;
            readings->memory_free = memory.free;
        }
    }
    nvml.nvmlShutdown();
}
